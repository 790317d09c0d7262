#include <inttypes.h>

#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/quarantine_flow.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "model/name.h"
#include "platform/kernel/call.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"

static const Column columns[] = {
    {"start", COLUMN_TIME},
    {"end", COLUMN_TIME},
    {"arrived", COLUMN_TIME},
    {"late_seconds", COLUMN_DECIMAL},
    {"from"},
    {"kind"},
    {"owner"},
    {"records", COLUMN_COUNT},
    {"reason", .is_message = true},
    {0},
};

typedef struct {
    Call *call;
    int64_t closed_until_ms;
} Listing;

static bool list_batch(const Evidence *evidence, void *data)
{
    const Listing *listing = data;
    Context *context = listing->call->context;
    g_auto(Batch) batch;
    if (!evidence_decode_standing(context->store, evidence, &batch))
        return false;
    const Zone *zone = context->settings.zone;
    bool is_agents = batch.header.kind == BATCH_READINGS;
    int64_t late_ms = evidence->arrived_ms - evidence->covers.to_ms;
    g_autofree char *reason =
        evidence->epoch == EPOCH_QUARANTINED
            ? g_strdup("quarantined: it is too old to be told from a repeat; see `late-data admit`")
            : g_strdup_printf("arrived %s minutes after its end, past the tolerance%s",
                              decimal_group(decimal_format(late_ms / MINUTE_MS, 1, 0)).text,
                              evidence->covers.from_ms < listing->closed_until_ms
                                  ? "; it may correct an invoice"
                                  : "");
    const Record *records = (const Record *)batch.records->data;
    for (guint first = 0, end = 0; first < batch.records->len; first = end) {
        while (end < batch.records->len && records[end].owner == records[first].owner)
            end++;
        call_cells(listing->call, TIME_CELL(evidence->covers.from_ms, zone),
                   TIME_CELL(evidence->covers.to_ms, zone), TIME_CELL(evidence->arrived_ms, zone),
                   DECIMAL_CELL(late_ms, 3),
                   TEXT_CELL(is_agents ? batch.header.node : batch.header.sender),
                   TEXT_CELL(is_agents ? "readings" : "events"),
                   TEXT_CELL(tenant_of_owner(records[first].owner)), COUNT_CELL(end - first),
                   TEXT_CELL(reason));
    }
    return false;
}

static bool list_late_data(Call *call, GError **error)
{
    Store *store = call->context->store;
    Range range;
    if (!call_range(call, call->context->settings.zone, &range, error))
        return false;
    Listing listing = {call, store_closed_until_ms(store)};
    g_autoptr(GArray) ids = store_list_waiting(store, range);
    if (ids->len > 0)
        call_say(call, "This data is stored. It will count once `reconcile`, or the server's "
                       "hourly reconciliation, applies it.");
    g_autoptr(GArray) quarantined = store_list_quarantined(store, range);
    g_array_append_vals(ids, quarantined->data, quarantined->len);
    for (guint i = 0; i < ids->len; i++)
        store_scan_batch(store, g_array_index(ids, BatchId, i), list_batch, &listing);
    return true;
}

const Operation late_data_list_operation = {
    .command = "late-data list",
    .former_command = "overdue list",
    .summary = "List the data that arrived too late for live usage, and waits for reconciliation "
               "or is quarantined",
    .method = "GET",
    .route = "/api/v1/overdue",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){RANGE_FILTER, {0}},
    .columns = columns,
    .handle = list_late_data,
};

static bool admit(Call *call, GError **error)
{
    Admitting admitting = {0};
    if (!call_range(call, call->context->settings.zone, &admitting.range, error) ||
        !quarantine_admit(call->context, &admitting, error))
        return false;
    call_say(call, "Batches that the next `reconcile` will count: %" PRId64 ".",
             admitting.admitted);
    if (admitting.final > 0)
        call_warn(call,
                  "Batches that stay quarantined, because their month is final: %" PRId64
                  ". To bill for them, use `adjustments add` in a later month.",
                  admitting.final);
    return call_cells(call, COUNT_CELL(admitting.admitted), COUNT_CELL(admitting.final));
}

const Operation late_data_admit_operation = {
    .command = "late-data admit",
    .former_command = "overdue admit",
    .summary = "Admit quarantined data for billing, once you know that it is not a repeat",
    .method = "POST",
    .route = "/api/v1/overdue/admissions",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = (const Parameter[]){RANGE_FILTER,
                                      REQUIRED_REASON("how you know that the data is not a repeat"),
                                      {0}},
    .columns = (const Column[]){{"admitted", COLUMN_COUNT}, {"set_aside", COLUMN_COUNT}, {0}},
    .shown = SHOWN_AS_MESSAGE,
    .handle = admit,
};
