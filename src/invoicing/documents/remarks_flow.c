#include "invoicing/documents/remarks_flow.h"

#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "model/document.h"
#include "model/priced_sku.h"
#include "model/words.h"

/* Frees the arguments. */
static void remark(GPtrArray *remarks, const char *code, char *arguments)
{
    char *sentence = words_render(english, code, arguments);
    g_free(arguments);
    if (g_ptr_array_find_with_equal_func(remarks, sentence, g_str_equal, NULL))
        g_free(sentence);
    else
        g_ptr_array_add(remarks, sentence);
}

static void remark_on_line(GPtrArray *remarks, const Tariff *tariff, const Line *line)
{
    PriceBook *prices = price_book_for(tariff->prices, line->labels, NULL);
    if (line->kind != LINE_USAGE)
        return;
    const Meter *meter = meter_hourly(line->meter);
    bool is_unbilled = line->price_nanos == PRICE_NOT_BILLED;
    if (is_unbilled && meter == &meter_unknown_requests)
        remark(remarks, "close.unknown_requests", words_arguments("sku", line->sku));
    /* Few operators price memory and activity. */
    else if (is_unbilled && (meter == &meter_gpu_time || !meter->is_timed))
        remark(remarks, "close.unpriced_meter", words_arguments("meter", meter->name));
    if (meter == &meter_gpu_time && sku_is_slice(line->sku) &&
        price_book_span(prices, meter, line->sku, (PriceClass)line->price_class, line->first_ms)
            .is_for_any_sku)
        remark(remarks, "close.slice_priced_as_any", words_arguments("sku", line->sku));
    const char *other = meter == &meter_gpu_time
                            ? priced_sku_lookalike(tariff->skus, prices, line->sku,
                                                   (PriceClass)line->price_class, line->first_ms)
                            : NULL;
    if (other)
        remark(remarks, "close.lookalike_priced_as_any",
               words_arguments("sku", line->sku, "other", other));
}

static void remark_on_open_lease(const LeaseSegment *lease_segment, void *remarks)
{
    remark(remarks, "close.open_lease", words_arguments("id", lease_segment->session));
}

static void remark_on_unmatched(GPtrArray *remarks, Store *store, const char *tenant, Range month)
{
    g_autoptr(GArray) allocations = store_list_allocations_of(store, tenant, month);
    Wide gpu_time = 0;
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        Range span = range_overlap(allocation->seen.span, month);
        if (allocation->attribution.match_status == MATCH_UNMATCHED)
            gpu_time += (Wide)allocation->seen.milligpus *
                        split_length_ms(attribution_part(allocation->attribution), span);
    }
    Wide hundredths = divide_rounded(100 * gpu_time, meter_gpu_time.steps_per_priced_unit);
    if (hundredths > 0)
        remark(remarks, "close.unmatched",
               words_arguments("hours", decimal_format(hundredths, 100, 2).text));
}

GPtrArray *remarks_on_month(Context *context, const Account *account, Range month,
                            const GArray *lines)
{
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < lines->len; i++)
        remark_on_line(remarks, &account->tariff, &g_array_index(lines, Line, i));
    store_visit_lease_segments(context->store, account->tenant.id, LEASE_SEGMENTS_OPEN, month,
                               remark_on_open_lease, remarks);
    remark_on_unmatched(remarks, context->store, account->tenant.id, month);
    return remarks;
}
