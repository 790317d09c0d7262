#include "billing/rating.h"

Rating rating_new(const Tariff *tariff)
{
    return (Rating){g_array_new(false, false, sizeof(Line)), tariff->has_prices,
                    .strings = g_string_chunk_new(128)};
}

void rating_clear(Rating *rating)
{
    g_clear_pointer(&rating->lines, g_array_unref);
    g_clear_pointer(&rating->strings, g_string_chunk_free);
}

Line *lines_add(GArray *lines, Line line)
{
    for (guint i = 0; i < lines->len; i++) {
        Line *same = &g_array_index(lines, Line, i);
        if (same->meter == line.meter && same->price_nanos == line.price_nanos &&
            sku_compare(same->sku, line.sku) == 0) {
            same->quantity += line.quantity;
            same->amount += line.amount;
            return same;
        }
    }
    g_array_append_val(lines, line);
    return &g_array_index(lines, Line, lines->len - 1);
}

/* A SKU is shown in the spelling that sorts first, whichever came first. */
static void add_line(Rating *rating, Line part)
{
    guint count = rating->lines->len;
    Line *line = lines_add(rating->lines, part);
    line->first_ms = MIN(line->first_ms, part.first_ms);
    if (rating->lines->len > count || strcmp(part.sku, line->sku) < 0)
        line->sku = g_string_chunk_insert_const(rating->strings, part.sku);
}

void rating_add(Rating *rating, const Tariff *tariff, const Use *use, Range period)
{
    Range rest = range_overlap(use->span, period);
    if (use->amount == 0 || range_is_empty(rest))
        return;
    const char *sku = skus_find(tariff->skus, use->meter, use->model);
    while (!range_is_empty(rest)) {
        PriceSpan price = price_book_span(tariff->prices, use->meter, sku, rest.from_ms);
        int64_t length_ms = MIN(rest.to_ms, price.range.to_ms) - rest.from_ms;
        add_line(rating, (Line){use->meter, sku, price.nanos, (Wide)use->amount * length_ms, 0,
                                rest.from_ms});
        rest.from_ms += length_ms;
    }
}

static int compare_lines(gconstpointer left_item, gconstpointer right_item)
{
    const Line *left = left_item, *right = right_item;
    int order = strcmp(left->meter->name, right->meter->name);
    order = order ? order : sku_compare(left->sku, right->sku);
    return order ? order : compare_int64(left->first_ms, right->first_ms);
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

int64_t rating_finish(Rating *rating, const GArray *adjustments, const Currency *currency)
{
    g_array_sort(rating->lines, compare_lines);
    int64_t room = MONEY_MAX;
    for (guint i = 0; i < rating->lines->len; i++) {
        Line *line = &g_array_index(rating->lines, Line, i);
        rating->too_large |= line->price_nanos >= 0 && !price_line(line, currency, room);
        room -= line->amount;
    }
    int64_t subtotal = MONEY_MAX - room;
    for (guint i = 0; adjustments && i < adjustments->len; i++) {
        const Adjustment *adjustment = &g_array_index(adjustments, Adjustment, i);
        rating->too_large |= ABS(adjustment->amount) > room;
        if (rating->too_large)
            break;
        add_line(rating, (Line){&meter_adjustment, adjustment->reason, 0, 1, adjustment->amount});
        room -= ABS(adjustment->amount);
        subtotal += adjustment->amount;
    }
    return subtotal;
}
