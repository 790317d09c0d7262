#include "model/words.h"
#include "ops/call.h"
#include "store/chains.h"

static const Column columns[] = {
    {"position", COLUMN_COUNT, .key_rank = 1},
    {"time", COLUMN_TIME},
    {"actor"},
    {"message"},
    {"code", .programs_only = true},
    {"arguments", .programs_only = true},
    {"hash", .programs_only = true},
    {0},
};

static bool list_entry(const AuditEntry *entry, void *data)
{
    Call *call = data;
    g_autofree char *message = words_render(english, entry->code, entry->arguments);
    return call_cells(call, COUNT_CELL(entry->position),
                      TIME_CELL(entry->time_ms, call->context->settings.zone),
                      TEXT_CELL(entry->actor), TEXT_CELL(message), TEXT_CELL(entry->code),
                      TEXT_CELL(entry->arguments), TEXT_CELL(digest_format(entry->hash).text));
}

static bool list_audit(Call *call, GError **error G_GNUC_UNUSED)
{
    store_visit_audit(call->context->store, call_first_number(call), list_entry, call);
    return true;
}

const Operation audit_list_operation = {
    .command = "audit list",
    .summary = "List who changed what, and what was refused",
    .method = "GET",
    .route = "/api/v1/audit",
    .roles = FOR_READERS,
    .columns = columns,
    .handle = list_audit,
};
