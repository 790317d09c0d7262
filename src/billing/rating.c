#include "billing/rating.h"

#include "model/sku.h"

/* Leaves room to add up a document's lines, its tax and its notes in 64 bits. */
#define SUBTOTAL_MAX INT64_C(1000000000000000000)

void lines_add(GArray *lines, Line line)
{
    for (guint i = 0; i < lines->len; i++) {
        Line *same = &g_array_index(lines, Line, i);
        if (same->meter == line.meter && same->price_nanos == line.price_nanos &&
            sku_compare(same->sku, line.sku) == 0) {
            same->quantity += line.quantity;
            same->amount += line.amount;
            return;
        }
    }
    g_array_append_val(lines, line);
}

/* The one rounding of a line. False if the amount would pass `room`. */
static bool price_line(Line *line, const Currency *currency, int64_t room)
{
    Wide product;
    if (__builtin_mul_overflow(line->quantity, (Wide)line->price_nanos, &product))
        return false;
    Wide amount = divide_rounded(product, (Wide)line->meter->steps_per_priced_unit *
                                              power_of_ten(PRICE_PLACES - currency->minor_places));
    if (amount > room)
        return false;
    line->amount = (int64_t)amount;
    return true;
}

Rating rate_usage(const GPtrArray *usage, PriceBook *prices, const Currency *currency)
{
    Rating rating = {.lines = g_array_new(false, false, sizeof(Line))};
    for (guint i = 0; i < usage->len; i++) {
        const Usage *use = usage->pdata[i];
        if (use->quantity == 0)
            continue;
        int64_t nanos = price_book_span(prices, use->meter, use->sku, use->used.from_ms).nanos;
        if (nanos == PRICE_MISSING && !rating.unpriced)
            rating.unpriced = use;
        lines_add(rating.lines, (Line){use->meter, use->sku, nanos, use->quantity, 0});
    }
    int64_t room = SUBTOTAL_MAX;
    for (guint i = 0; i < rating.lines->len; i++) {
        Line *line = &g_array_index(rating.lines, Line, i);
        if (line->price_nanos >= 0 && !price_line(line, currency, room))
            rating.too_large = true;
        room -= line->amount;
    }
    return rating;
}

void rating_clear(Rating *rating)
{
    g_clear_pointer(&rating->lines, g_array_unref);
}
