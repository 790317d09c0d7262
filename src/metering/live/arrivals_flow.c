#include "metering/live/arrivals_flow.h"

/* The least and the greatest digest of a network. */
#define NETWORK_LEAST "0"
#define NETWORK_MOST "g"

void arrivals_visit_waiting(Store *store, const char *tenant, Range range, UsageVisitor visit,
                            void *data)
{
    store_visit_arrived_usage(store, tenant, SERIES_WAITING, FINE_WINDOW_MS, range, visit, data);
}

void arrivals_visit_corrections(const Context *context, const char *tenant, Range range,
                                UsageVisitor visit, void *data)
{
    arrivals_visit_waiting(context->store, tenant, range, visit, data);
    store_visit_arrived_usage(context->store, tenant, SERIES_SKEW, FINE_WINDOW_MS,
                              range_overlap(range, arrivals_kept(context, ARRIVALS_KEPT_MS)), visit,
                              data);
}

typedef struct {
    KeyUsageVisitor visit;
    void *data;
} KeyReading;

static void visit_key_sum(const Usage *sum, void *data)
{
    const KeyReading *reading = data;
    const char *space = strchr(sum->labels, ' ');
    g_autofree char *network = g_strndup(sum->labels, (gsize)(space - sum->labels));
    KeyUsage usage = {*sum, space + 1, network};
    usage.usage.labels = NULL;
    reading->visit(&usage, reading->data);
}

void arrivals_visit_key_usage(const Context *context, const char *tenant, Range range,
                              KeyUsageVisitor visit, void *data)
{
    store_visit_arrived_usage(context->store, tenant, SERIES_KEYS, FINE_WINDOW_MS,
                              range_overlap(range, arrivals_kept(context, KEY_USAGE_KEPT_MS)),
                              visit_key_sum, &(KeyReading){visit, data});
}

void arrivals_visit_labelled(Store *store, const char *tenant, const char *label, Range range,
                             UsageVisitor visit, void *data)
{
    Range days = range_whole_steps(range, DAY_MS);
    if (range_is_empty(days))
        days = (Range){range.to_ms, range.to_ms};
    store_visit_arrived_usage(store, tenant, label, FINE_WINDOW_MS,
                              (Range){range.from_ms, days.from_ms}, visit, data);
    store_visit_arrived_usage(store, tenant, label, DAY_MS, days, visit, data);
    store_visit_arrived_usage(store, tenant, label, FINE_WINDOW_MS,
                              (Range){days.to_ms, range.to_ms}, visit, data);
}

char *event_kind_name(EventKind kind)
{
    if (kind.api_key)
        return g_strconcat("api_key=", kind.api_key, NULL);
    g_autofree char *model = kind.model ? g_ascii_strdown(kind.model, -1) : NULL;
    return model ? g_strconcat("model=", model, NULL) : g_strdup("");
}

Range arrivals_used(const Context *context, const char *tenant, EventKind kind, int64_t until_ms)
{
    g_autofree char *name = event_kind_name(kind);
    bool is_any = !kind.network || text_equal(kind.network, ANY_NETWORK);
    const char *least = !kind.network ? "" : is_any ? NETWORK_LEAST : kind.network;
    const char *most = is_any ? NETWORK_MOST : kind.network;
    Range rest =
        range_overlap(arrivals_kept(context, ARRIVALS_KEPT_MS),
                      (Range){0, floor_to(MIN(until_ms, context->now_ms + HOUR_MS), HOUR_MS)});
    Range first = NO_TIME, last = NO_TIME;
    for (; range_is_empty(first) && !range_is_empty(rest); rest.from_ms += DAY_MS)
        first = store_hours_with_events(context->store, tenant, name, least, most, rest);
    while (range_is_empty(last) && !range_is_empty(rest)) {
        Range day = {floor_to(rest.to_ms - 1, DAY_MS), rest.to_ms};
        last = store_hours_with_events(context->store, tenant, name, least, most, day);
        rest.to_ms = day.from_ms;
    }
    return range_hull(first, last);
}

void arrivals_expire(const Context *context)
{
    store_expire_arrivals(context->store, arrivals_kept(context, KEY_USAGE_KEPT_MS).from_ms,
                          arrivals_kept(context, ARRIVALS_KEPT_MS).from_ms);
}
