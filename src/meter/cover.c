#include "meter/cover.h"

#include "base/decimal.h"

static int compare_starts(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Range *)left)->from_ms, ((const Range *)right)->from_ms);
}

void cover_normalize(GArray *ranges)
{
    g_array_sort(ranges, compare_starts);
    Range *all = (Range *)ranges->data;
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        if (kept > 0 && all[i].from_ms <= all[kept - 1].to_ms)
            all[kept - 1] = range_hull(all[kept - 1], all[i]);
        else if (!range_is_empty(all[i]))
            all[kept++] = all[i];
    }
    g_array_set_size(ranges, kept);
}

static guint first_ending_after(const GArray *cover, int64_t instant_ms)
{
    guint low = 0, high = cover->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(cover, Range, middle).to_ms <= instant_ms)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GArray *cover_gaps(const GArray *cover, Range range)
{
    GArray *gaps = g_array_new(false, false, sizeof(Range));
    for (guint i = first_ending_after(cover, range.from_ms); !range_is_empty(range); i++) {
        Range covered =
            i < cover->len ? g_array_index(cover, Range, i) : (Range){NEVER_MS, NEVER_MS};
        Range gap = {range.from_ms, MIN(covered.from_ms, range.to_ms)};
        if (!range_is_empty(gap))
            g_array_append_val(gaps, gap);
        range.from_ms = covered.to_ms;
    }
    return gaps;
}
