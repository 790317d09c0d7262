#include "accounts/pricing/lines.h"

#include "model/price.h"
#include "model/sku.h"
#include "model/tenant.h"

guint lines_add(GArray *lines, Line line)
{
    return lines_add_from(lines, 0, line);
}

static gboolean is_like(gconstpointer left_data, gconstpointer right_data)
{
    const Line *left = left_data, *right = right_data;
    return left->kind == right->kind && left->meter == right->meter &&
           left->price_nanos == right->price_nanos && sku_compare(left->sku, right->sku) == 0;
}

static guint likeness_hash(gconstpointer data)
{
    const Line *line = data;
    return sku_hash(line->sku) ^ g_direct_hash(line->meter) ^ g_int64_hash(&line->price_nanos);
}

static void join(Line *same, const Line *line)
{
    same->quantity += line->quantity;
    same->amount += line->amount;
    same->price_class = same->price_class == line->price_class ? line->price_class : 0;
    same->above = MIN(same->above, line->above);
}

guint lines_add_from(GArray *lines, guint first, Line line)
{
    for (guint i = first; i < lines->len; i++) {
        Line *same = &g_array_index(lines, Line, i);
        if (is_like(same, &line)) {
            join(same, &line);
            return i;
        }
    }
    g_array_append_val(lines, line);
    return lines->len - 1;
}

void lines_add_all(GArray *lines, const GArray *others, int sign)
{
    guint count = lines->len;
    g_array_set_size(lines, count + others->len); /* so that no line moves from here on */
    g_autoptr(GHashTable) known = g_hash_table_new(likeness_hash, is_like);
    for (guint i = count; i-- > 0;)
        g_hash_table_add(known, &g_array_index(lines, Line, i));
    for (guint i = 0; i < others->len; i++) {
        Line *line = &g_array_index(lines, Line, count);
        *line = g_array_index(others, Line, i);
        line->quantity *= sign;
        line->amount *= sign;
        Line *same = g_hash_table_lookup(known, line);
        if (same) {
            join(same, line);
        } else {
            g_hash_table_add(known, line);
            count++;
        }
    }
    g_array_set_size(lines, count);
}

Wide lines_price_divisor(const Line *line, const Currency *currency)
{
    return (Wide)line->meter->steps_per_priced_unit *
           power_of_ten(PRICE_PLACES - currency->minor_places);
}

bool lines_set_amount(Line *line, const Currency *currency)
{
    Wide product;
    line->amount = 0;
    if (__builtin_mul_overflow(line->quantity, (Wide)MAX(line->price_nanos, 0), &product))
        return false;
    Wide amount = divide_rounded(product, lines_price_divisor(line, currency));
    bool fits = amount <= MONEY_MAX && amount >= -MONEY_MAX;
    line->amount = fits ? (int64_t)amount : 0;
    return fits;
}

Totals totals_of(int64_t amount, Tax tax)
{
    int64_t whole = power_of_ten(TAX_RATE_PLACES) + (tax.is_included ? tax.millionths : 0);
    int64_t due = (int64_t)divide_rounded((Wide)amount * tax.millionths, whole);
    return tax.is_included ? (Totals){amount - due, due, amount}
                           : (Totals){amount, due, amount + due};
}

GArray *lines_without_tax(const Document *document, const GArray *lines)
{
    GArray *amounts = g_array_new(false, false, sizeof(int64_t));
    int64_t rest = document->subtotal;
    guint largest = 0;
    for (guint i = 0; i < lines->len; i++) {
        int64_t amount = g_array_index(lines, Line, i).amount;
        int64_t net = totals_of(amount, document->tax_terms).subtotal;
        g_array_append_val(amounts, net);
        rest -= net;
        largest = ABS(amount) > ABS(g_array_index(lines, Line, largest).amount) ? i : largest;
    }
    if (lines->len > 0)
        g_array_index(amounts, int64_t, largest) += rest;
    return amounts;
}

void lines_apportion(int64_t amount, const Wide *weights, size_t count, int64_t *shares)
{
    Wide total = 0, running = 0;
    for (size_t i = 0; i < count; i++)
        total += weights[i];
    int excess_bits = 0; /* so that the product below fits */
    while (total >> excess_bits > INT64_MAX)
        excess_bits++;
    int64_t given = 0;
    for (size_t i = 0; i < count; i++) {
        running += weights[i];
        int64_t so_far = total == 0 ? amount
                                    : (int64_t)divide_rounded(amount * (running >> excess_bits),
                                                              total >> excess_bits);
        shares[i] = so_far - given;
        given = so_far;
    }
}
