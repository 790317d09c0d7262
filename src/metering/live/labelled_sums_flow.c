#include "metering/live/labelled_sums_flow.h"

#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/stored_evidence_flow.h"
#include "metering/live/arrival_sums_flow.h"
#include "metering/live/event_part.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/facts_flow.h"
#include "metering/live/usage_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"

/* Bounds the sums that are held in memory while stored events are read. */
enum {
    EVENTS_PER_STEP = 65536
};

struct LabelledSums {
    Store *store;
    bool is_loaded;
    PricedLabels *priced;       /* or NULL */
    Tally *days, *fine_windows; /* NULL until they are needed */
};

LabelledSums *labelled_sums_new(Store *store)
{
    LabelledSums *sums = g_new(LabelledSums, 1);
    *sums = (LabelledSums){store};
    return sums;
}

static void forget_tallies(LabelledSums *sums)
{
    g_clear_pointer(&sums->days, tally_free);
    g_clear_pointer(&sums->fine_windows, tally_free);
}

void labelled_sums_free(LabelledSums *sums)
{
    forget_tallies(sums);
    g_clear_pointer(&sums->priced, priced_labels_free);
    g_free(sums);
}

void labelled_sums_add(LabelledSums *sums, const AttributedRecord *event, Metering metering)
{
    const Record *record = &event->record;
    if (!*record_labels(record) && !*event_api_key(record))
        return;
    if (!sums->is_loaded)
        sums->priced = store_load_priced_labels(sums->store);
    sums->is_loaded = true;
    g_autofree char *labels =
        sums->priced ? priced_labels_reduce(sums->priced, record_labels(record),
                                            event_api_key(record), record->span.from_ms)
                     : NULL;
    if (text_is_empty(labels))
        return;
    if (!sums->days) {
        sums->days = tally_new((Windows){WINDOWS_UTC_DAY}, false);
        sums->fine_windows = tally_new((Windows){WINDOWS_FINE}, false);
    }
    AttributedRecord labelled = *event;
    labelled.labels = labels;
    meter_record(sums->days, &labelled, metering);
    meter_record(sums->fine_windows, &labelled, metering);
}

static bool write_tally(Store *store, Tally *tally, GError **error)
{
    const GPtrArray *rows = tally_rows(tally, error);
    for (guint i = 0; rows && i < rows->len; i++)
        store_add_labelled_usage(store, rows->pdata[i]);
    return rows != NULL;
}

bool labelled_sums_commit(LabelledSums *sums, GError **error)
{
    bool is_written = !sums->days || (write_tally(sums->store, sums->days, error) &&
                                      write_tally(sums->store, sums->fine_windows, error));
    forget_tallies(sums);
    return is_written;
}

typedef struct {
    Store *store;
    const PricedLabels *known; /* or NULL */
    Range range;               /* in which any label is new */

    LabelledSums *sums;
    ArrivalSums *arrivals;
    Facts *facts;
    guint events;
    GError *error;
} Following;

static void take_label(const char *label, int64_t from_ms, void *data)
{
    Following *following = data;
    int64_t known_ms = following->known ? priced_labels_from_ms(following->known, label) : NEVER_MS;
    if (from_ms >= known_ms)
        return;
    store_put_priced_label(following->store, label, from_ms);
    following->range = range_hull(following->range, (Range){from_ms, known_ms});
}

static void add_event(Following *following, const Record *event, bool is_waiting)
{
    if (!range_contains(following->range, event->span.from_ms))
        return;
    EventPayer payer = facts_event_payer(following->facts, event);
    FOR_EACH_PAYER (each, ((Payers){payer.tenant, payer.split})) {
        AttributedRecord paid = {each.tenant, *event};
        if (!event_keep_part(&paid.record, each.part))
            continue;
        if (!is_waiting)
            labelled_sums_add(following->sums, &paid, (Metering){ALL_TIME});
        arrival_sums_reprice(following->arrivals, &paid, is_waiting, following->known);
    }
}

static void add_waiting_event(const Record *event, void *following)
{
    add_event(following, event, true);
}

static bool add_batch(const Evidence *evidence, void *data)
{
    Following *following = data;
    g_auto(Batch) batch = {0};
    if (!evidence_decode_standing(following->store, evidence, &batch))
        return false;
    for (guint i = 0; i < batch.records->len; i++)
        add_event(following, &g_array_index(batch.records, Record, i), false);
    following->events += batch.records->len;
    if (following->events < EVENTS_PER_STEP)
        return true;
    following->events = 0;
    return labelled_sums_commit(following->sums, &following->error);
}

bool labelled_sums_follow_prices(const Context *context, const GArray *prices, GError **error)
{
    Store *store = context->store;
    g_autoptr(PricedLabels) wanted = priced_labels_new();
    for (guint i = 0; i < prices->len; i++) {
        const Price *price = &g_array_index(prices, Price, i);
        /* A month starts up to 26 hours earlier for a tenant than in the store's zone. */
        if (!price->meter->is_timed && price->nanos != PRICE_END_ROW)
            priced_labels_add(wanted, price_labels(price),
                              MAX(0, floor_to(price->from_ms - 2 * DAY_MS, DAY_MS)));
    }
    g_autoptr(PricedLabels) known = store_load_priced_labels(store);
    g_autoptr(LabelledSums) sums = labelled_sums_new(store);
    g_autoptr(Facts) facts = facts_new(store);
    g_autoptr(ArrivalSums) arrivals = arrival_sums_new(context);
    Following following = {store, known, NO_TIME, sums, arrivals, facts};
    priced_labels_visit(wanted, take_label, &following);
    following.range =
        range_overlap(following.range, (Range){store_totals_until_ms(store), NEVER_MS});
    if (range_is_empty(following.range))
        return true;
    store_drop_labelled_usage(store, following.range);
    store_scan_time(store, BATCH_REQUESTS, following.range, EPOCH_LATEST, add_batch, &following);
    events_visit_waiting(store, add_waiting_event, &following);
    arrival_sums_commit(arrivals);
    if (!following.error)
        return labelled_sums_commit(sums, error);
    g_propagate_error(error, following.error);
    return false;
}
