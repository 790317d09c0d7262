#include "accounts/pricing/rounding.h"

#include "model/sku.h"

struct Rounding {
    Range period;
    GHashTable *sessions; /* of SessionTime */
};

Range rounding_range(Range period)
{
    return (Range){period.from_ms - DAY_MS, period.to_ms + HOUR_MS};
}

static guint session_time_hash(gconstpointer key)
{
    return g_str_hash(((const SessionTime *)key)->session);
}

static gboolean session_time_equal(gconstpointer left_key, gconstpointer right_key)
{
    const SessionTime *left = left_key, *right = right_key;
    return text_equal(left->session, right->session) && sku_compare(left->sku, right->sku) == 0;
}

Rounding *rounding_new(Range period)
{
    Rounding *rounding = g_new(Rounding, 1);
    *rounding = (Rounding){
        period, g_hash_table_new_full(session_time_hash, session_time_equal, g_free, NULL)};
    return rounding;
}

void rounding_free(Rounding *rounding)
{
    g_hash_table_unref(rounding->sessions);
    g_free(rounding);
}

void rounding_add(Rounding *rounding, const Use *use, const char *sku, const char *model,
                  PriceBook *prices)
{
    Range span = range_overlap(use->span, rounding_range(rounding->period));
    if (range_is_empty(span))
        return;
    SessionTime *session_time =
        g_hash_table_lookup(rounding->sessions, &(SessionTime){use->session, sku});
    if (!session_time) {
        size_t size = strlen(use->session) + 1;
        session_time = g_malloc(sizeof *session_time + size);
        *session_time = (SessionTime){memcpy(session_time + 1, use->session, size),
                                      sku,
                                      model,
                                      NO_TIME,
                                      .part = use->part,
                                      .prices = prices};
        g_hash_table_add(rounding->sessions, session_time);
    }
    if (strcmp(model, session_time->model) < 0)
        session_time->model = model;
    session_time->seen = range_hull(session_time->seen, span);
    session_time->leased_from_ms = MAX(session_time->leased_from_ms, use->leased_from_ms);
    session_time->gpu_time += use_quantity(use, span);
    session_time->unsplit_gpu_time += (Wide)use->amount * (span.to_ms - span.from_ms);
    session_time->part = session_time->part == use->part ? use->part : NULL;
}

void rounding_visit_ended(const Rounding *rounding,
                          void (*visit)(const SessionTime *session_time, void *context),
                          void *context)
{
    GHashTableIter all;
    g_hash_table_iter_init(&all, rounding->sessions);
    for (gpointer key; g_hash_table_iter_next(&all, &key, NULL);) {
        const SessionTime *session_time = key;
        bool has_start = session_time->leased_from_ms > 0 ||
                         session_time->seen.from_ms > rounding_range(rounding->period).from_ms;
        if (has_start && range_contains(rounding->period, session_time->seen.to_ms - 1))
            visit(session_time, context);
    }
}

Wide rounding_added_gpu_time(const SessionTime *session_time, const Price *price)
{
    Range seen = session_time->seen;
    int64_t start_ms = session_time->leased_from_ms > 0
                           ? MIN(session_time->leased_from_ms, seen.from_ms)
                           : seen.from_ms;
    int64_t length_ms = seen.to_ms - start_ms;
    int64_t step_ms = MAX(price->increment_seconds * SECOND_MS, 1);
    int64_t billed_ms =
        MAX(floor_to(length_ms + step_ms - 1, step_ms), price->minimum_seconds * SECOND_MS);
    Wide gpu_time = session_time->part ? session_time->unsplit_gpu_time : session_time->gpu_time;
    return split_count(
        session_time->part, 0,
        divide_rounded(gpu_time * (billed_ms - length_ms), seen.to_ms - seen.from_ms));
}
