#include "flow/remarks.h"

#include "model/words.h"
#include "store/holds.h"
#include "store/leases.h"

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

static void remark_on_price(GPtrArray *remarks, PriceBook *prices, const Usage *use)
{
    PriceSpan price = price_book_span(prices, use->meter, use->sku, use->used.from_ms);
    /* Few operators price memory and activity. */
    if (price.nanos == PRICE_NOT_BILLED &&
        (use->meter == &meter_card_time || !use->meter->is_timed))
        remark(remarks, "close.unpriced_meter", words_arguments("meter", use->meter->name));
    if (price.is_for_any_sku && use->meter == &meter_card_time && sku_is_slice(use->sku))
        remark(remarks, "close.slice_priced_as_any", words_arguments("sku", use->sku));
}

static void remark_on_open_lease(const Record *charge, void *remarks)
{
    remark(remarks, "close.open_lease", words_arguments("id", charge->session));
}

static void remark_on_unmatched(GPtrArray *remarks, Store *store, const char *tenant, Range month)
{
    g_autoptr(GArray) holds = store_list_holds_of(store, tenant, month);
    Wide card_time = 0;
    for (guint i = 0; i < holds->len; i++) {
        const Hold *hold = &g_array_index(holds, Hold, i);
        Range span = range_overlap(hold->seen.span, month);
        if (hold->verdict.standing == STANDING_UNMATCHED)
            card_time += (Wide)hold->seen.millicards * (span.to_ms - span.from_ms);
    }
    Wide hundredths = divide_rounded(100 * card_time, meter_card_time.steps_per_priced_unit);
    if (hundredths > 0)
        remark(remarks, "close.unmatched",
               words_arguments("hours", decimal_format(hundredths, 100, 2).text));
}

GPtrArray *remarks_on_month(Context *context, const Account *account, Range month,
                            const GPtrArray *usage)
{
    GPtrArray *remarks = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < usage->len; i++)
        remark_on_price(remarks, account->prices, usage->pdata[i]);
    store_visit_charges(context->store, account->tenant.id, CHARGES_OPEN, month,
                        remark_on_open_lease, remarks);
    remark_on_unmatched(remarks, context->store, account->tenant.id, month);
    return remarks;
}
