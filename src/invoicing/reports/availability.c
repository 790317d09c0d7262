#include "invoicing/reports/availability.h"

#include "base/interval_set.h"
#include "metering/nodes/coverage.h"

Availability availability_of(const GArray *coverage, const GArray *failed, Range range)
{
    g_autoptr(GArray) reported = interval_set_new(), unreported = interval_set_new();
    for (guint i = 0; i < coverage->len; i++)
        interval_set_add(reported,
                         range_overlap(g_array_index(coverage, CoverageInterval, i).span, range));
    interval_set_normalize(reported);
    g_autoptr(GArray) gaps = coverage_gaps(coverage, range.to_ms);
    for (guint i = 0; i < gaps->len; i++)
        if (g_array_index(gaps, Gap, i).cause != GAP_SIGNED_OFF)
            interval_set_add(unreported, range_overlap(g_array_index(gaps, Gap, i).span, range));
    g_autoptr(GArray) available =
        failed ? interval_set_without(reported, failed) : g_array_ref(reported);
    return (Availability){interval_set_length_ms(available), interval_set_length_ms(unreported)};
}
