/* An operation is declared once. Its command, route, parsing, help, completion, OpenAPI entry and
 * access checks all derive from the declaration. */
#pragma once

#include "format/cell.h"
#include "platform/kernel/caller.h"
#include "platform/kernel/parameter.h"

typedef struct Call Call;

#define DEFAULT_ADDRESS "127.0.0.1:8480"
#define EVENTS_ROUTE "/api/v1/events"
#define ACCESS_ROUTE "/api/v1/tenants/{tenant}/access"

#define FOR_ADMINS (1U << ROLE_ADMIN)
#define FOR_WRITERS (FOR_ADMINS | 1U << ROLE_INGEST)
#define FOR_EVENT_SENDERS (FOR_WRITERS | 1U << ROLE_EVENTS)
#define FOR_LEASE_SENDERS (FOR_WRITERS | 1U << ROLE_LEASES)
#define FOR_PAYMENT_SENDERS (FOR_ADMINS | 1U << ROLE_PAYMENTS)
#define FOR_READERS (FOR_ADMINS | 1U << ROLE_VIEWER)
/* A tenant's credential may only pass its own tenant as the parameter `tenant`. */
#define FOR_READERS_AND_THE_TENANT (FOR_READERS | 1U << ROLE_TENANT)

typedef enum {
    STORE_READ,    /* the handler runs inside one snapshot */
    STORE_CHANGED, /* the handler calls flows, which make their own transactions */
    STORE_MADE,    /* the handler gets no context; each setting is a parameter */
    STORE_UNOPENED,
} StoreUse;

/* What a person sees of the rows. CSV and JSON always give them all. */
typedef enum {
    SHOWN_AS_TABLE,
    SHOWN_BARE,       /* the first cell alone */
    SHOWN_AS_MESSAGE, /* nothing, since a message says it */
    SHOWN_AS_CSV,     /* and so do programs, unless they ask for another format */
} Shown;

typedef enum {
    URGENCY_USUAL,
    URGENCY_INGEST, /* it brings in usage, and waits behind no other kind */
    URGENCY_LOW,    /* a server may repeat a recent first page */
} Urgency;

/* Of an operation that changes the store. A dry run only takes back what was written to the store,
 * so an operation with any other effect, such as sending a message, must have none. */
typedef enum {
    DRY_RUN_BEFORE_ASKING, /* it takes `dry-run`, and a terminal or the console may ask first */
    DRY_RUN_ON_REQUEST,    /* it never asks, since it takes long or its effect is its purpose */
    DRY_RUN_NONE,          /* it changes no usage, terms or money */
} DryRunUse;

typedef struct {
    const char *command;        /* one word or two */
    const char *former_command; /* a released name that still works, but is not listed; or NULL */
    const char *summary;
    const char *method, *route; /* NULL for the command line only; {name} is a parameter */
    unsigned roles;
    /* It shows a caller that is limited to a project nothing else, usually by filtering with
     * call_labels(). Every other operation refuses such a caller. */
    bool honours_project;
    StoreUse store_use;
    DryRunUse dry_run;
    bool is_guarded; /* a large change of an invoiced month waits for approval */
    bool (*needs_guard)(const Call *call); /* if only some of its calls are guarded */
    bool has_no_page;            /* it is for the command line and programs, not for the console */
    const Parameter *parameters; /* may be NULL */
    const Column *columns;       /* may be NULL */
    /* Appends columns that depend on the arguments to an array of Column. Their names must last as
     * long as the call's `strings`. May be NULL. */
    bool (*add_columns)(Call *call, GArray *columns, GError **error);
    const char *media_type; /* of what it writes, if that is not rows */
    const char *extras;     /* members of its JSON beside "data", as "name:type name:type" */
    Shown shown;
    Urgency urgency;
    /* Reads input from the network into call->fetched, outside any transaction. It runs once,
     * however often a dry run repeats the handler. May be NULL. */
    bool (*fetch)(Call *call, GError **error);
    bool (*handle)(Call *call, GError **error);
} Operation;

/* An array of Parameter: the declared ones, then the common ones that apply, such as `reason` for
 * a change, `encoding` for a file, and `limit` for a list. */
GArray *operation_parameters(const Operation *operation);

bool operation_takes_file(const Operation *operation);
bool operation_has_dry_run(const Operation *operation);
bool operation_may_ask(const Operation *operation);

/* Whether its JSON result has the member "state", with one of these values. */
bool operation_has_state(const Operation *operation);
#define STATE_DONE "done"
#define STATE_NEEDS_ATTENTION "needs_attention"

/* What a dry run gives, in place of the operation's columns and extras. */
extern const Column dry_run_columns[];
#define DRY_RUN_EXTRAS                                                                             \
    "suspended:array suspended_labels:array cautions:object "                                      \
    "needs_confirmation:boolean command_messages:array"

#define TENANT_FILTER                                                                              \
    {                                                                                              \
        "tenant", PARAMETER_TENANT, "only this tenant"                                             \
    }
// clang-format off
#define FILE_PARAMETER(columns_text, ...)                                                          \
    {"file", PARAMETER_FILE, "a table with the columns " columns_text, .required = true,           \
     .positional = true, __VA_ARGS__}
#define OPTIONAL_REASON {"reason", PARAMETER_NAME, "why you are doing this, for the audit log", .placeholder = "TEXT"}
#define REQUIRED_REASON(help)                                                                      \
    {"reason", PARAMETER_NAME, help, .placeholder = "TEXT", .required = true}
#define LABEL_PARAMETER(help) {"label", PARAMETER_TEXT, help, .placeholder = "NAME=VALUE", .may_repeat = true}
#define LABEL_FILTER LABEL_PARAMETER("only what has this label, or with NAME= what lacks it; repeat it to ask for several")
#define NEWEST_FIRST {"newest-first", PARAMETER_SWITCH, "list the newest first"}
#define SEARCH(what) {"search", PARAMETER_NAME, "only rows with this text in their " what, .placeholder = "TEXT"}
#define IN_LANGUAGE {"language", PARAMETER_LANGUAGE, "the language of the text (default: English)", .placeholder = "en|zh"}
#define POSTED_FILTER(period_help)                                                                 \
    {"period", PARAMETER_MONTH, period_help},                                                      \
    {"from", PARAMETER_TIME, "only what is dated at or after this date or time, in the store's time zone"}, \
    {"to", PARAMETER_TIME, "only what is dated before this date or time"}
#define RANGE_FILTER                                                                               \
    {"from", PARAMETER_TIME, "only what lasts beyond this date or time"},                                 \
    {"to", PARAMETER_TIME, "only what starts before this date or time"}
// clang-format on
