#include "detection/detectors/counted_usage_flow.h"

#include <inttypes.h>

#include "detection/detectors/history.h"
#include "detection/detectors/shares.h"
#include "metering/live/arrivals_flow.h"
#include "metering/live/backfills_sql.h"
#include "model/finding.h"

typedef struct {
    GArray *sums;
    GStringChunk *strings;
} Reading;

static void add_sum(const Reading *reading, const KeyUsage *sum, bool is_backfill)
{
    CallerSum copy = {sum->usage.window.from_ms,
                      g_string_chunk_insert_const(reading->strings, sum->api_key),
                      g_string_chunk_insert_const(reading->strings, sum->network),
                      g_string_chunk_insert_const(reading->strings, sum->usage.sku),
                      sum->usage.meter,
                      is_backfill,
                      (int64_t)sum->usage.quantity};
    g_array_append_val(reading->sums, copy);
}

static void add_arrived(const KeyUsage *sum, void *reading)
{
    add_sum(reading, sum, false);
}

static void add_backfilled(const Usage *sum, void *reading)
{
    add_sum(reading, &(KeyUsage){*sum, "", ""}, true);
}

static GArray *read_sums(const Context *context, const char *tenant, int64_t instant_ms,
                         GStringChunk *strings)
{
    Reading reading = {g_array_new(false, false, sizeof(CallerSum)), strings};
    Range filling = history_filling_time(instant_ms);
    arrivals_visit_key_usage(context, tenant, filling, add_arrived, &reading);
    store_visit_backfilled_usage(context->store, tenant, filling, add_backfilled, &reading);
    return reading.sums;
}

GArray *counted_usage_read(const Context *context, const char *tenant, GStringChunk *strings)
{
    return read_sums(context, tenant, context->now_ms, strings);
}

static char *name_of(const CallerSum *sum)
{
    return g_strdup_printf("%" PRId64 " %" PRId64 " %s %s %s\n%s", sum->at_ms, sum->is_backfill,
                           sum->meter->key, sum->network, sum->sku, sum->api_key);
}

/* What this finding has not counted was not counted before it either, and has been moved already.
 */
static void add_moves(const Context *context, const Finding *finding, int64_t previous_ms,
                      Reading moves)
{
    g_autoptr(GArray) then = store_list_counted_usage(context->store, finding->id),
                      now = read_sums(context, finding->tenant, finding->counted_ms, moves.strings);
    g_auto(Shares) counted = shares_new();
    for (guint i = 0; i < then->len; i++) {
        g_autofree char *name = name_of(&g_array_index(then, CallerSum, i));
        shares_add(&counted, name, g_array_index(then, CallerSum, i).quantity);
    }
    for (guint i = 0; i < now->len; i++) {
        CallerSum to = g_array_index(now, CallerSum, i), from = to;
        g_autofree char *name = name_of(&to);
        to.quantity -= (int64_t)shares_of(&counted, name);
        if (to.quantity <= 0)
            continue;
        from.quantity = -to.quantity;
        from.at_ms = MAX(from.at_ms, previous_ms);
        to.at_ms = finding->counted_ms;
        g_array_append_val(moves.sums, from);
        g_array_append_val(moves.sums, to);
    }
}

static int compare_counted(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Finding *)left)->counted_ms, ((const Finding *)right)->counted_ms);
}

GArray *counted_usage_moves(const Context *context, const GArray *findings, GStringChunk *strings)
{
    g_autoptr(GArray) surges = g_array_new(false, false, sizeof(Finding));
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->id && history_filling_time(finding->counted_ms).from_ms >=
                               arrivals_kept(context, KEY_USAGE_KEPT_MS).from_ms)
            g_array_append_vals(surges, finding, 1);
    }
    g_array_sort(surges, compare_counted);
    Reading moves = {g_array_new(false, false, sizeof(CallerSum)), strings};
    for (guint i = 0; i < surges->len; i++)
        add_moves(context, &g_array_index(surges, Finding, i),
                  i > 0 ? g_array_index(surges, Finding, i - 1).counted_ms : 0, moves);
    return moves.sums;
}

void counted_usage_expire(const Context *context)
{
    store_expire_counted_usage(context->store, arrivals_kept(context, KEY_USAGE_KEPT_MS).from_ms);
}
