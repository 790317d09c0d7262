#include "metering/live/counting_flow.h"

#include "metering/evidence/changed_days_flow.h"
#include "metering/live/arrival_sums_flow.h"
#include "metering/live/backfills_flow.h"
#include "metering/live/labelled_sums_flow.h"
#include "metering/live/meter.h"
#include "metering/live/usage_sql.h"
#include "model/document.h"
#include "platform/db/dry_run.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/notify/lookalikes_flow.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

struct Counting {
    Context *context;
    Tally *days, *fine_windows, *session_days;
    Tally *too_old;            /* what would have changed the totals of expired time */
    ChangedDays *changed_days; /* or NULL */
    Backfills *backfills;      /* or NULL */
    LabelledSums *labelled;
    ArrivalSums *arrivals;
    bool is_unloading;
    GHashTable *tenants;
    NewTenants new_tenants;
};

Counting *counting_new(Context *context, const char *cause)
{
    Counting *counting = g_new(Counting, 1);
    *counting = (Counting){
        .context = context,
        .days = tally_new((Windows){.kind = WINDOWS_UTC_DAY}, false),
        .fine_windows = tally_new((Windows){.kind = WINDOWS_FINE}, false),
        .session_days = tally_new((Windows){.kind = WINDOWS_UTC_DAY}, true),
        .too_old = tally_new((Windows){WINDOWS_NONE}, false),
        .changed_days = cause ? changed_days_new(context->store, cause) : NULL,
        .labelled = labelled_sums_new(context->store),
        .arrivals = arrival_sums_new(context),
        .tenants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    if (cause && !text_equal(cause, CAUSE_LATE_DATA) && !text_equal(cause, CAUSE_LEASE))
        counting_mark_as_backfill(counting);
    return counting;
}

void counting_mark_as_backfill(Counting *counting)
{
    counting->backfills = backfills_new(counting->context);
}

void counting_mark_as_live(Counting *counting)
{
    g_clear_pointer(&counting->backfills, backfills_free);
}

void counting_mark_as_unloading(Counting *counting)
{
    counting->is_unloading = true;
}

void counting_free(Counting *counting)
{
    labelled_sums_free(counting->labelled);
    arrival_sums_free(counting->arrivals);
    tally_free(counting->days);
    tally_free(counting->too_old);
    tally_free(counting->fine_windows);
    tally_free(counting->session_days);
    g_clear_pointer(&counting->changed_days, changed_days_free);
    g_clear_pointer(&counting->backfills, backfills_free);
    g_hash_table_unref(counting->tenants);
    g_free(counting);
}

Tally *counting_days(Counting *counting)
{
    return counting->days;
}

NewTenants counting_new_tenants(const Counting *counting)
{
    return counting->new_tenants;
}

static void ensure_tenant(Counting *counting, const char *tenant)
{
    if (g_hash_table_contains(counting->tenants, tenant))
        return;
    g_hash_table_add(counting->tenants, g_strdup(tenant));
    if (store_ensure_tenant(counting->context->store, tenant)) {
        change_note_new_tenant(counting->context, tenant);
        lookalikes_check_new_tenant(counting->context, tenant);
        if (text_equal(tenant, UNATTRIBUTED))
            return;
        NewTenants *created = &counting->new_tenants;
        if (created->count < NEW_TENANTS_NAMED_MAX)
            g_strlcpy(created->ids[created->count], tenant, sizeof *created->ids);
        created->count++;
    }
}

/* What limits and detection need to know of a record, as soon as it has arrived. */
static void note_arrival(Counting *counting, const AttributedRecord *attributed, Arriving arriving)
{
    const Record *record = &attributed->record;
    if (record->span.to_ms < record->span.from_ms)
        return;
    ensure_tenant(counting, attributed->tenant);
    store_touch(counting->context->store, attributed->tenant, record_covers(record));
    if (counting->backfills && (!arriving.subtracts || counting->is_unloading))
        backfills_add(counting->backfills, attributed, arriving.subtracts);
    if (record_is_event(record))
        arrival_sums_add(counting->arrivals, attributed, arriving);
}

static void count(Counting *counting, const AttributedRecord *attributed, bool subtracts)
{
    const Record *record = &attributed->record;
    if (record->span.to_ms < record->span.from_ms)
        return;
    change_reach(counting->context, record_covers(record));
    if (counting->changed_days)
        changed_days_add(counting->changed_days, attributed->tenant, record);
    int64_t from_ms = store_totals_until_ms(counting->context->store);
    if (from_ms && counting->changed_days && record->type == RECORD_LEASE)
        meter_record(counting->too_old, attributed, (Metering){{0, from_ms}, subtracts});
    if (attributed->is_open) /* It grows by itself, so it is counted when it is read. */
        return;
    Metering metering = {{from_ms, NEVER_MS}, subtracts};
    meter_record(counting->days, attributed, metering);
    if (record->type == RECORD_SAMPLE || record_is_event(record))
        meter_record(counting->fine_windows, attributed, metering);
    if (record_is_event(record))
        labelled_sums_add(counting->labelled, attributed, metering);
    if (record->type == RECORD_SAMPLE)
        meter_record(counting->session_days, attributed, metering);
}

void counting_add(Counting *counting, const AttributedRecord *attributed)
{
    note_arrival(counting, attributed, (Arriving){0});
    count(counting, attributed, false);
}

void counting_subtract(Counting *counting, const AttributedRecord *attributed)
{
    note_arrival(counting, attributed, (Arriving){.subtracts = true});
    count(counting, attributed, true);
}

void counting_add_waiting(Counting *counting, const AttributedRecord *event)
{
    note_arrival(counting, event, (Arriving){.is_waiting = true});
}

void counting_subtract_waiting(Counting *counting, const AttributedRecord *event)
{
    note_arrival(counting, event, (Arriving){.is_waiting = true, .subtracts = true});
}

void counting_apply_waiting(Counting *counting, const AttributedRecord *event)
{
    counting_subtract_waiting(counting, event);
    arrival_sums_add(counting->arrivals, event, (Arriving){0});
    count(counting, event, false);
}

bool counting_takes_sums(const Counting *counting, Range span)
{
    return !counting->backfills && span.from_ms >= store_totals_until_ms(counting->context->store);
}

void counting_add_samples(Counting *counting, const Allocation *attributed,
                          const Record *allocation, const Record *end)
{
    if (allocation + 1 == end || allocation[1].type != RECORD_SAMPLE)
        return;
    AttributedRecord sample = meter_attributed_sample(&allocation[1].sample, attributed);
    sample.record.span = allocation->span;
    ensure_tenant(counting, sample.tenant);
    if (counting->changed_days)
        changed_days_add(counting->changed_days, sample.tenant, &sample.record);
    for (Range part = {.to_ms = allocation->span.from_ms}; part.to_ms < allocation->span.to_ms;) {
        part = (Range){part.to_ms, MIN(floor_to(part.to_ms, FINE_WINDOW_MS) + FINE_WINDOW_MS,
                                       allocation->span.to_ms)};
        SampleSums sums = meter_sum_samples(allocation, end, part);
        meter_sums(counting->days, attributed, part, &sums);
        meter_sums(counting->fine_windows, attributed, part, &sums);
    }
}

static bool write_tally(Store *store, Tally *tally, void (*add)(Store *, const Usage *),
                        GError **error)
{
    const GPtrArray *rows = tally_rows(tally, error);
    for (guint i = 0; rows && i < rows->len; i++)
        add(store, rows->pdata[i]);
    return rows != NULL;
}

static bool review_changes_to_final_months(Counting *counting, GError **error)
{
    const GPtrArray *rows = tally_rows(counting->too_old, error);
    for (guint i = 0; rows && i < rows->len; i++)
        if (((Usage *)rows->pdata[i])->quantity != 0)
            raise_review(counting->context, "review.final", "tenant",
                         ((Usage *)rows->pdata[i])->tenant);
    return rows != NULL;
}

bool counting_commit(Counting *counting, GError **error)
{
    Store *store = counting->context->store;
    if (!review_changes_to_final_months(counting, error))
        return false;
    if (counting->changed_days)
        changed_days_commit(counting->changed_days);
    arrival_sums_commit(counting->arrivals);
    return (!counting->backfills || backfills_commit(counting->backfills, error)) &&
           labelled_sums_commit(counting->labelled, error) &&
           write_tally(store, counting->days, store_add_window_usage, error) &&
           write_tally(store, counting->fine_windows, store_add_window_usage, error) &&
           write_tally(store, counting->session_days, store_add_session_usage, error);
}
