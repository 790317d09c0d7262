#include "metering/live/backfills_flow.h"

#include "metering/live/backfills_sql.h"
#include "metering/live/meter.h"

struct Backfills {
    const Context *context;
    Tally *sums;
};

Backfills *backfills_new(const Context *context)
{
    Backfills *backfills = g_new(Backfills, 1);
    *backfills = (Backfills){context, tally_new((Windows){.kind = WINDOWS_FINE}, false)};
    return backfills;
}

void backfills_free(Backfills *backfills)
{
    tally_free(backfills->sums);
    g_free(backfills);
}

void backfills_add(Backfills *backfills, const AttributedRecord *attributed, bool subtracts)
{
    const Record *record = &attributed->record;
    Range kept = {backfills->context->now_ms - BACKFILL_KEPT_MS, NEVER_MS};
    AttributedRecord happened = *attributed;
    if (record_is_event(record))
        happened.record.span = (Range){event_happened_ms(record), event_happened_ms(record)};
    if (record_is_event(record) || record->type == RECORD_SAMPLE)
        meter_record(backfills->sums, &happened, (Metering){kept, subtracts});
    else if (record->span.to_ms > kept.from_ms)
        store_add_backfill(backfills->context->store,
                           &(Backfill){attributed->tenant, record->session, record->span.to_ms});
}

bool backfills_commit(Backfills *backfills, GError **error)
{
    const GPtrArray *rows = tally_rows(backfills->sums, error);
    for (guint i = 0; rows && i < rows->len; i++)
        store_add_backfilled_usage(backfills->context->store, rows->pdata[i]);
    return rows != NULL;
}

void backfills_add_late(Store *store, const BatchHeader *header)
{
    store_add_backfill(store, &(Backfill){"", header->node, header->covers.to_ms});
}

int64_t backfills_node_until_ms(Store *store, const char *node)
{
    return store_backfilled_until_ms(store, "", node);
}

void backfills_expire(const Context *context)
{
    store_expire_backfills(context->store, context->now_ms - BACKFILL_KEPT_MS);
}
