#include "accounts/pricing/rating_parts.h"

#include "accounts/pricing/tiers.h"

/* Keeps the product of two quantities within 128 bits. */
#define QUANTITY_MAX ((Wide)INT64_MAX)

bool rating_has_tiers(const Rating *rating)
{
    for (guint i = 0; i < rating->lots->len; i++)
        if (g_array_index(rating->lots, Lot, i).price.schedule.count > 1)
            return true;
    return false;
}

static Lot *find_lot(const Rating *month, const Lot *part)
{
    for (guint i = 0; i < month->lots->len; i++) {
        Lot *lot = &g_array_index(month->lots, Lot, i);
        if (lot->kind == part->kind && lot->meter == part->meter &&
            lot->price.schedule.tiers == part->price.schedule.tiers &&
            range_contains(lot->price.range, part->first_ms) &&
            sku_compare(lot->sku, part->sku) == 0)
            return lot;
    }
    return NULL;
}

/* Adds so much of a lot to the lines, from each of its tiers alike. */
static void add_share(GArray *lines, const Rating *rating, const Lot *lot, Wide quantity)
{
    Wide scale = MAX(quantity, lot->quantity) / QUANTITY_MAX + 1;
    for (guint i = 0; i < rating->portions->len; i++) {
        const Portion *portion = &g_array_index(rating->portions, Portion, i);
        if (&g_array_index(rating->lots, Lot, portion->lot) != lot)
            continue;
        Line line = g_array_index(rating->lines, Line, portion->line);
        line.quantity = scale * divide_rounded((portion->quantity / scale) * (quantity / scale),
                                               MAX(lot->quantity / scale, 1));
        line.amount = 0;
        lines_add(lines, line);
    }
}

int64_t rating_share_of_part(const Rating *month, const Rating *part, MonthTerms terms)
{
    g_autoptr(GArray) lines = g_array_new(false, false, sizeof(Line));
    for (guint i = 0; i < part->lots->len; i++) {
        const Lot *own = &g_array_index(part->lots, Lot, i);
        const Lot *whole = month ? find_lot(month, own) : NULL;
        add_share(lines, whole ? month : part, whole ? whole : own, own->quantity);
    }
    int64_t amount = 0;
    for (guint i = 0; i < lines->len; i++) {
        Line *line = &g_array_index(lines, Line, i);
        amount = lines_set_amount(line, terms.currency) ? MIN(amount + line->amount, MONEY_MAX)
                                                        : MONEY_MAX;
    }
    return rating_less_discount(MAX(amount, 0), &terms.contract);
}

void rating_subtract_part(Rating *month, const Rating *part)
{
    for (guint i = 0; i < part->lots->len; i++) {
        const Lot *own = &g_array_index(part->lots, Lot, i);
        Lot *whole = find_lot(month, own);
        if (whole)
            whole->quantity -= MIN(own->quantity, whole->quantity);
    }
}
