#include "metering/live/arrival_sums_flow.h"

#include "metering/live/arrivals_flow.h"
#include "metering/live/event_reading_flow.h"

/* Bounds the sums that are held in memory. */
enum {
    EVENTS_PER_STEP = 16384
};

const char *const budget_label_names[] = {LABEL_API_KEY, LABEL_PROJECT, LABEL_USER, NULL};

struct ArrivalSums {
    const Context *context;
    bool is_loaded;
    PricedLabels *priced; /* or NULL */
    /* Of one step, and NULL until it has an event. A row's session is the name of its series, or in
     * `hours` that of its kind of events. */
    Tally *fine_windows, *days, *hours;
    GHashTable *budgeted; /* whether a tenant has any label with a budget, or has a certain one */
    guint events;
    const char *const *only_labels; /* while their series are started; else NULL */
};

ArrivalSums *arrival_sums_new(const Context *context)
{
    ArrivalSums *sums = g_new(ArrivalSums, 1);
    *sums = (ArrivalSums){context};
    return sums;
}

static void forget_step(ArrivalSums *sums)
{
    g_clear_pointer(&sums->fine_windows, tally_free);
    g_clear_pointer(&sums->days, tally_free);
    g_clear_pointer(&sums->hours, tally_free);
    g_clear_pointer(&sums->budgeted, g_hash_table_unref);
    sums->events = 0;
}

void arrival_sums_free(ArrivalSums *sums)
{
    forget_step(sums);
    g_clear_pointer(&sums->priced, priced_labels_free);
    g_free(sums);
}

static void write_hour(Store *store, const Usage *row)
{
    store_add_hourly_events(store, &(HourlyEvents){row->tenant, row->session, row->labels,
                                                   row->window.from_ms, row->weight});
}

static void write_tally(Store *store, Tally *tally, void (*write)(Store *, const Usage *))
{
    const GPtrArray *rows = tally_rows(tally, NULL); /* A step is too small to fill a tally. */
    for (guint i = 0; i < rows->len; i++)
        write(store, rows->pdata[i]);
}

void arrival_sums_commit(ArrivalSums *sums)
{
    if (sums->events == 0)
        return;
    write_tally(sums->context->store, sums->fine_windows, store_add_arrived_usage);
    write_tally(sums->context->store, sums->days, store_add_arrived_usage);
    write_tally(sums->context->store, sums->hours, write_hour);
    forget_step(sums);
}

static void make_room(ArrivalSums *sums)
{
    if (sums->events == EVENTS_PER_STEP)
        arrival_sums_commit(sums);
    if (!sums->is_loaded)
        sums->priced = store_load_priced_labels(sums->context->store);
    sums->is_loaded = true;
    if (sums->events++ > 0)
        return;
    sums->fine_windows = tally_new((Windows){WINDOWS_FINE}, true);
    sums->days = tally_new((Windows){WINDOWS_UTC_DAY}, true);
    sums->hours = tally_new((Windows){WINDOWS_FINE}, true);
    sums->budgeted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static void add_to_series(Tally *tally, const char *series, AttributedRecord event, int64_t at_ms,
                          Metering metering)
{
    event.record.session = series;
    event.record.span = (Range){at_ms, at_ms};
    meter_record(tally, &event, metering);
}

/* With no label, whether the tenant has any. */
static bool is_budgeted(const ArrivalSums *sums, const char *tenant, const char *label)
{
    if (sums->only_labels)
        return !label || g_strv_contains(sums->only_labels, label);
    Store *store = sums->context->store;
    g_autofree char *both = label ? g_strconcat(tenant, "\n", label, NULL) : NULL;
    gpointer known;
    if (g_hash_table_lookup_extended(sums->budgeted, both ? both : tenant, NULL, &known))
        return known != NULL;
    bool is_found = label ? store_is_label_budgeted(store, tenant, label)
                          : store_has_budgeted_labels(store, tenant);
    g_hash_table_insert(sums->budgeted, g_strdup(both ? both : tenant),
                        is_found ? sums->budgeted : NULL);
    return is_found;
}

static void add_to_labels(const ArrivalSums *sums, const AttributedRecord *event, Metering metering)
{
    int64_t at_ms = event_happened_ms(&event->record);
    g_autofree char *labels = event_labels(&event->record);
    for (const char *const *name = budget_label_names; *name; name++) {
        g_autofree char *own = labels_select(labels, (const char *[]){*name, NULL});
        g_autofree char *label = *own ? g_steal_pointer(&own) : g_strconcat(*name, "=", NULL);
        if (!is_budgeted(sums, event->tenant, label))
            continue;
        add_to_series(sums->fine_windows, label, *event, at_ms, metering);
        add_to_series(sums->days, label, *event, at_ms, metering);
    }
}

static void add_priced(const ArrivalSums *sums, AttributedRecord event, Arriving arriving,
                       const PricedLabels *priced)
{
    const Record *record = &event.record;
    int64_t own_ms = record->span.from_ms, at_ms = event_happened_ms(record);
    bool has_budgets =
        store_has_any_budgeted_label(sums->context->store) && is_budgeted(sums, event.tenant, NULL);
    if (!arriving.is_waiting && at_ms == own_ms && !has_budgets)
        return;
    g_autofree char *labels =
        priced ? priced_labels_reduce(priced, record_labels(record), event_api_key(record), own_ms)
               : NULL;
    event.labels = labels;
    Range kept = arrivals_kept(sums->context, ARRIVALS_KEPT_MS);
    if (has_budgets)
        add_to_labels(sums, &event, (Metering){kept, arriving.subtracts});
    if (sums->only_labels)
        return;
    if (arriving.is_waiting)
        add_to_series(sums->fine_windows, SERIES_WAITING, event, own_ms,
                      (Metering){ALL_TIME, arriving.subtracts});
    if (at_ms != own_ms) {
        add_to_series(sums->fine_windows, SERIES_SKEW, event, own_ms,
                      (Metering){kept, !arriving.subtracts});
        add_to_series(sums->fine_windows, SERIES_SKEW, event, at_ms,
                      (Metering){kept, arriving.subtracts});
    }
}

static void count_in_hour(const ArrivalSums *sums, const AttributedRecord *event, EventKind kind,
                          bool subtracts)
{
    g_autofree char *name = event_kind_name(kind);
    int64_t hour_ms = floor_to(event_happened_ms(&event->record), HOUR_MS);
    tally_add(sums->hours,
              &(Usage){event->tenant, &meter_unknown_requests, "", name, .used = {hour_ms, hour_ms},
                       .weight = subtracts ? -1 : 1, .labels = kind.network});
}

void arrival_sums_add(ArrivalSums *sums, const AttributedRecord *event, Arriving arriving)
{
    const Record *record = &event->record;
    int64_t at_ms = event_happened_ms(record);
    bool is_kept = range_contains(arrivals_kept(sums->context, ARRIVALS_KEPT_MS),
                                  MAX(at_ms, record->span.from_ms));
    if (!is_kept && !arriving.is_waiting)
        return;
    make_room(sums);
    add_priced(sums, *event, arriving, sums->priced);
    if (!is_kept)
        return;

    const char *api_key = event_api_key(record), *network = event_network(record);
    g_autofree char *caller = g_strconcat(network, " ", api_key, NULL);
    AttributedRecord by_key = *event;
    by_key.labels = caller;
    add_to_series(sums->fine_windows, SERIES_KEYS, by_key, at_ms,
                  (Metering){arrivals_kept(sums->context, KEY_USAGE_KEPT_MS), arriving.subtracts});
    count_in_hour(sums, event, (EventKind){0}, arriving.subtracts);
    count_in_hour(sums, event, (EventKind){.model = record->sku}, arriving.subtracts);
    if (*api_key)
        count_in_hour(sums, event, (EventKind){.api_key = api_key, .network = network},
                      arriving.subtracts);
}

void arrival_sums_reprice(ArrivalSums *sums, const AttributedRecord *event, bool is_waiting,
                          const PricedLabels *before)
{
    make_room(sums);
    add_priced(sums, *event, (Arriving){is_waiting, .subtracts = true}, before);
    add_priced(sums, *event, (Arriving){is_waiting}, sums->priced);
}

typedef struct {
    ArrivalSums *sums;
    const char *tenant;
} Starting;

static void add_earlier_event(const Record *event, void *data)
{
    const Starting *starting = data;
    make_room(starting->sums);
    add_priced(starting->sums, (AttributedRecord){starting->tenant, *event}, (Arriving){0},
               starting->sums->priced);
}

void arrival_sums_start_label(const Context *context, const char *tenant, const char *label,
                              int64_t from_ms)
{
    Store *store = context->store;
    if (!store_add_budgeted_label(store, tenant, label))
        return;
    g_autofree char *api_key = labels_get(label, LABEL_API_KEY);
    g_autofree char *lacking = g_strndup(label, strcspn(label, "=") + 1);
    g_autoptr(ArrivalSums) sums = arrival_sums_new(context);
    const char *labels[] = {
        label, !*api_key && store_add_budgeted_label(store, tenant, lacking) ? lacking : NULL,
        NULL};
    sums->only_labels = labels;
    Starting starting = {sums, tenant};
    Range range = {from_ms, context->now_ms + FUTURE_MAX_MS + 1};
    events_visit_arrived(store, tenant, range, add_earlier_event, &starting);
    arrival_sums_commit(sums);
}
