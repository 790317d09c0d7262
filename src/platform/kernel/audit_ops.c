#include "model/words.h"
#include "platform/kernel/call.h"
#include "platform/kernel/chains_sql.h"

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"actor"},
    {"message", .is_slow = true},
    {"reason", .is_slow = true},
    {"before", .programs_only = true, .is_slow = true},
    {"after", .programs_only = true, .is_slow = true},
    {"code", .programs_only = true},
    {"arguments", .programs_only = true},
    {"hash", .programs_only = true, .is_slow = true},
    {0},
};

typedef struct {
    Call *call;
    Range range;
} Listing;

static bool give_entry(Call *call, const AuditEntry *entry)
{
    json_auto_t *arguments = json_loads(entry->arguments, 0, NULL);
    g_autofree char *message = words_render_in(call_words(call), entry->code, entry->arguments,
                                               &call->context->settings.store_currency);
    return call_cells(
        call, COUNT_CELL(entry->position), TIME_CELL(entry->time_ms, call->context->settings.zone),
        TEXT_CELL(entry->actor), TEXT_CELL(message), TEXT_CELL(words_argument(arguments, "reason")),
        TEXT_CELL(words_argument(arguments, "before")),
        TEXT_CELL(words_argument(arguments, "after")), TEXT_CELL(entry->code),
        TEXT_CELL(entry->arguments), TEXT_CELL(digest_format(entry->hash).text));
}

static bool is_of_chosen_tenant(const Call *call, const AuditEntry *entry)
{
    const char *tenant = call_text(call, "tenant");
    if (!tenant)
        return true;
    /* JSON writes an id as it is, unless it has a character to escape. */
    if (!strstr(entry->arguments, tenant) && !strchr(entry->arguments, '\\'))
        return false;
    json_auto_t *arguments = json_loads(entry->arguments, 0, NULL);
    return text_equal(words_argument(arguments, "tenant"), tenant);
}

static bool list_entry(const AuditEntry *entry, void *data)
{
    const Listing *listing = data;
    Call *call = listing->call;
    if (!range_contains(listing->range, entry->time_ms) ||
        !call_selects(call, "actor", entry->actor) ||
        !g_str_has_prefix(entry->code, call_text_or_empty(call, "code")) ||
        !is_of_chosen_tenant(call, entry))
        return true;
    const Cell brief[G_N_ELEMENTS(columns)] = {
        COUNT_CELL(entry->position),
        TIME_CELL(entry->time_ms, call->context->settings.zone),
        TEXT_CELL(entry->actor),
        NO_CELL,
        NO_CELL,
        NO_CELL,
        NO_CELL,
        TEXT_CELL(entry->code),
        TEXT_CELL(entry->arguments)};
    return call_passes_over(call, brief) ? call_needs_rows(call) : give_entry(call, entry);
}

static bool list_audit(Call *call, GError **error)
{
    Listing listing = {call};
    if (!call_range(call, call->context->settings.zone, &listing.range, error))
        return false;
    store_visit_audit(call->context->store, call_first_number(call),
                      call_is_on(call, "newest-first"), list_entry, &listing);
    return true;
}

static const Parameter parameters[] = {
    RANGE_FILTER,
    TENANT_FILTER,
    {"actor", PARAMETER_NAME, "only entries by this user or credential, such as user:root"},
    {"code", PARAMETER_NAME,
     "only entries whose code starts with this text, such as price or tenant"},
    NEWEST_FIRST,
    IN_LANGUAGE,
    {0},
};

const Operation audit_list_operation = {
    .command = "audit list",
    .summary = "List the audit log: who changed what, when and why, and what was refused",
    .method = "GET",
    .route = "/api/v1/audit",
    .roles = FOR_READERS,
    .parameters = parameters,
    .columns = columns,
    .handle = list_audit,
};
