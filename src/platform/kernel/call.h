/* One use of an operation, from a command line or an HTTP request.
 *
 * The driver, which is the command line or the API, creates the call, sets its arguments and
 * runs it. The operation's handler reads the arguments, and gives back rows and messages. It
 * need not know which driver called it. */
#pragma once

#include "format/input_file.h"
#include "format/page.h"
#include "format/table_writer.h"
#include "model/tenant.h"
#include "model/words.h"
#include "platform/kernel/caller.h"
#include "platform/kernel/context.h"
#include "platform/kernel/operation.h"

/* The work that a handler's change makes necessary. It is done once the handler has succeeded. */
typedef struct {
    Range changed;           /* the time whose bills may differ; its closed months are corrected */
    bool rechecks_blocks;    /* a finding that put an invoice on hold may no longer apply */
    bool issues_released;    /* months that were on hold for a finding are billed again */
    int64_t imported_change; /* the id of an import, whose usage may be history; or 0 */
    bool reconciles_if_due;  /* detection may have called for a reconciliation */
    bool checks_label; /* usage may miss the `project` or `label` that it names for a tenant */
} FollowUp;

/* What an operation's `fetch` has read. The call frees it. */
typedef struct {
    void *data;
    GDestroyNotify free;
} Fetched;

/* The columns that a grouping has added, which are the last ones. */
typedef struct {
    guint count;  /* 0 until a row is given */
    guint filled; /* a bit for each in which some row has a value */
} LabelColumns;

struct Call {
    const Operation *operation;
    GArray *arguments; /* of Argument, one for each parameter */

    /* Set by the driver. */
    Format format; /* unless an argument says otherwise */
    const char *location, *actor;
    const Caller *caller; /* NULL on the command line */
    const char *origin;   /* the address by which a request came, such as https://host */
    const char *editor;   /* see Context; may be NULL */
    int64_t based_on;     /* the audit position of the caller's page, or 0; see stale_edit_flow.h */
    bool only_adds;       /* it is refused if it would replace anything */
    const Language *language; /* that a request chose for its messages; NULL if it chose none */
    int64_t now_ms;
    Context *context; /* NULL if the operation opens no store */
    InputFile file;   /* its name and content, borrowed */
    Progress progress;
    FILE *out;

    Fetched fetched;
    Fetched *shared; /* what the access checks of one group work out only once; else NULL */

    /* The results, besides the rows. */
    json_t *extras; /* members of the JSON result beside "data" */
    /* Figures that look like a mistake, by name. Whoever can be asked is asked first. */
    json_t *cautions;
    GPtrArray *messages;
    bool needs_person;    /* gives the exit status 3, and implies the next */
    bool needs_attention; /* gives that state: not all was done, or something looks wrong */
    bool has_reconciled;
    FollowUp follow_up;
    int64_t audit_position; /* of the snapshot that it read; 0 if the caller may not know it */

    const Column *translated_columns; /* of the rows, if some cells need translating */
    Shown shown;
    GArray *columns;       /* the operation's, with those that it adds; or NULL */
    GStringChunk *strings; /* set together with `columns` */
    LabelColumns label_columns;
    TableWriter *writer;
    Page *page;
};

Call *call_new(const Operation *operation);
/* Takes a call that has not run. The copy borrows all that the driver has set. */
Call *call_copy(const Call *call);

void call_free(Call *call);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Call, call_free)

/* For drivers. */
MUST_USE bool call_set(Call *call, const char *name, const char *text, GError **error);
MUST_USE bool call_is_complete(Call *call, GError **error); /* also fills in the defaults */
MUST_USE bool call_fetch(Call *call, GError **error);       /* before any run; safe to repeat */
MUST_USE bool call_run(Call *call, bool (*follow_up)(Call *call, GError **error), GError **error);

/* Steps of call_run(), for code that gives other results in place of the handler's. */
void call_prepare_context(const Call *call);
MUST_USE bool call_start_rows(Call *call, const Column *columns, Shown shown, GError **error);
void call_end_rows(Call *call);
MUST_USE bool call_log_reason(Call *call, GError **error); /* in an entry that names the command */

/* A parameter's name for a message: "--tenant" on the command line, and "tenant" in the API or
 * where the parameter has no flag. */
ShortText call_label(const Call *call, const char *name);

/* Says that the error which has just been set is about this parameter, so that a form can show it
 * beside that field. Gives false: `return fail(...) || call_blame(call, "amount")`. */
bool call_blame(const Call *call, const char *name);
const char *call_wrong_parameter(const Call *call); /* or NULL */

/* For handlers. Both give NULL if the argument was not given. */
const Argument *call_argument(const Call *call, const char *name);
const char *call_text(const Call *call, const char *name);

/* Leaves *instant_ms as it is if the argument was not given. The range is from `from` to `to`. */
MUST_USE bool call_instant(const Call *call, const char *name, const Zone *zone,
                           int64_t *instant_ms, GError **error);
MUST_USE bool call_range(const Call *call, const Zone *zone, Range *range, GError **error);

MUST_USE bool call_money(const Call *call, const char *name, const Currency *currency,
                         int64_t *amount, GError **error);

/* The labels of the argument `label`, as model/labels.h writes them, and the project to which
 * whoever is asking is limited. Free them afterwards. */
MUST_USE char *call_labels(const Call *call, GError **error);

bool call_is_on(const Call *call, const char *name);
const char *call_text_or_empty(const Call *call, const char *name);

static inline bool call_is_of_tenant(const Call *call)
{
    return call->caller && call->caller->tenant;
}

/* The project to which the caller is limited, or NULL. */
static inline const char *call_project(const Call *call)
{
    return call->caller ? call->caller->project : NULL;
}

/* The argument `secret`, or the content of `secret-file`, or empty text. The caller frees it. */
MUST_USE char *call_read_secret(const Call *call, GError **error);

/* Whether a row with this value passes the filter of that name. */
bool call_selects(const Call *call, const char *name, const char *value);

/* Whether the text contains the argument `search`, in any letter case. */
bool call_finds(const Call *call, const char *text);

/* The argument `language`, or else the request's language, or NULL. With none, the catalogue is
 * the English one. */
const Language *call_language(const Call *call);
const Phrase *call_words(const Call *call);

/* An English message in that language, or as it is if there is none. The caller frees it. */
char *call_translate(const Call *call, const char *english_text);

/* Takes a cell for each column, and rows in key order. False once the page needs no more. */
bool call_row(Call *call, const Cell *cells);
#define call_cells(call, ...) call_row((call), (const Cell[]){__VA_ARGS__})

/* For a list with slow columns, before it works them out; see page_passes_over(). If a row is
 * passed over, call_needs_rows() says whether to go on. */
bool call_passes_over(Call *call, const Cell *cells);
bool call_needs_rows(const Call *call);

/* Whether a row meets the conditions of `where`, so that a total can leave out those that do not.
 */
bool call_matches(const Call *call, const Cell *cells);

/* The first key that the page needs, so that a handler can seek to it. */
const char *call_first_text(const Call *call);
int64_t call_first_number(const Call *call);

/* Adds a message for the user. It goes to standard error, or to the JSON member "messages".
 * model/messages.h says how it gets its code and its Chinese. */
void call_say(Call *call, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for a message that the user should act on. It leaves the exit status as it is. */
#define call_warn(call, ...) ((call)->needs_attention = true, call_say((call), __VA_ARGS__))

/* The call's file, with what its arguments say about how to read it. A handler finds this in
 * `file` already. */
InputFile call_described_file(const Call *call);

/* Whether a large change of an invoiced month by this call must wait for approval. */
static inline bool call_is_guarded(const Call *call)
{
    const Operation *operation = call->operation;
    return operation->is_guarded && (!operation->needs_guard || operation->needs_guard(call));
}
