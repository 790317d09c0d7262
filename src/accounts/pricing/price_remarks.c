#include "accounts/pricing/price_remarks.h"

#include <inttypes.h>

#include "model/price_dates.h"
#include "model/sku.h"

enum {
    LEAP_FACTOR = 5,
    RIVALS_SOUGHT_MAX = 50,
};

static guint start_hash(gconstpointer item)
{
    const Price *price = item;
    return (sku_hash(price->sku) * 31 + g_str_hash(price->tenant)) * 31 + g_str_hash(price->plan) +
           g_str_hash(price_labels(price)) + g_int64_hash(&price->from_ms);
}

static gboolean start_equal(gconstpointer left, gconstpointer right)
{
    return price_has_same_scope(left, right) && price_compare_dates(left, right) == 0;
}

/* A set of the first tiers of the sheet's prices, in which a stored price finds the file's row with
 * its scope and start. */
static GHashTable *stated_prices(const Sheet *sheet)
{
    GHashTable *stated = g_hash_table_new(start_hash, start_equal);
    for (guint i = 0; i < sheet->values->len; i++)
        if (g_array_index(sheet->values, Price, i).above == 0)
            g_hash_table_add(stated, &g_array_index(sheet->values, Price, i));
    return stated;
}

/* Of the stored rows with one scope and start, keeps only the one that was loaded last. */
static GPtrArray *current_rows(const GArray *stored)
{
    g_autoptr(GArray) schedules = prices_sort_schedules(stored);
    const Schedule *sorted = (const Schedule *)schedules->data;
    GPtrArray *rows = g_ptr_array_new();
    for (guint i = 0; i < schedules->len; i++)
        if (i + 1 == schedules->len || !start_equal(sorted[i].tiers, sorted[i + 1].tiers))
            g_ptr_array_add(rows, (Price *)sorted[i].tiers);
    return rows;
}

static bool ends_before(const Price *price, const Price *later, const Zone *zone)
{
    int64_t end_ms = price->until_month
                         ? zone_midnight_ms(zone, month_first_day((Month)price->until_month))
                         : price_end_ms(price);
    return end_ms <= later->from_ms;
}

static ShortText amount_of(const Sheet *sheet, const Price *price)
{
    const Currency *currency = sheet_currency(sheet);
    return money_for_people(
        currency, decimal_format(price->nanos, power_of_ten(PRICE_PLACES), currency->minor_places));
}

static void remark_on_later(Sheet *sheet, const Price *stated, const Price *later)
{
    ShortText from = price_date_format(later->from_ms, later->from_month, sheet->settings->zone);
    ShortText amount = amount_of(sheet, later);
    g_autofree char *undo =
        later->change_id ? g_strdup_printf(", or run `changes undo %" PRId64 "`", later->change_id)
                         : g_strdup("");
    if (later->nanos == PRICE_END_ROW)
        faults_add(&sheet->remarks, stated->position, NULL,
                   "this price applies only before %s, when it was ended. To start it again, give "
                   "it that `from` or a later one%s",
                   from.text, undo);
    else if (stated->nanos == PRICE_END_ROW)
        faults_add(&sheet->remarks, stated->position, NULL,
                   "this end lasts only until %s, when a price of %s for %s starts", from.text,
                   amount.text, later->sku);
    else if (stated->from_ms == 0)
        faults_add(&sheet->remarks, stated->position, NULL,
                   "this price has no `from`, so it applies only before %s. From then, the dated "
                   "price of %s for %s still wins; to replace that price, give the same `from`%s",
                   from.text, amount.text, later->sku, undo);
    else
        faults_add(&sheet->remarks, stated->position, NULL,
                   "from %s, a price of %s for %s applies, which another load stored. If it is "
                   "wrong, load a row with that `from`%s",
                   from.text, amount.text, later->sku, undo);
}

/* A new price takes nothing over from the one before it. */
static void remark_on_dropped_terms(Sheet *sheet, const Price *row, Schedule old, Schedule new)
{
    if (old.tiers->minimum_seconds && !new.tiers->minimum_seconds)
        faults_add(
            &sheet->remarks, row->position, NULL,
            "the price before this one for %s has a minimum of %s seconds, and this one has none",
            row->sku, decimal_format(old.tiers->minimum_seconds, 1, 0).text);
    if (old.tiers->increment_seconds && !new.tiers->increment_seconds)
        faults_add(
            &sheet->remarks, row->position, NULL,
            "the price before this one for %s has steps of %s seconds, and this one has none",
            row->sku, decimal_format(old.tiers->increment_seconds, 1, 0).text);
    if (old.count > 1 && new.count == 1)
        faults_add(&sheet->remarks, row->position, NULL,
                   "the price before this one for %s has tiers, and this one has none", row->sku);
}

static void remark_on_predecessors(Sheet *sheet, GHashTable *stated, const GArray *stored,
                                   int64_t change_id)
{
    g_autoptr(GArray) schedules = prices_sort_schedules(stored);
    for (guint i = 1; change_id && i < schedules->len; i++) {
        Schedule old = g_array_index(schedules, Schedule, i - 1),
                 new = g_array_index(schedules, Schedule, i);
        const Price *before = old.tiers, *price = new.tiers;
        const Price *row = g_hash_table_lookup(stated, price);
        if (!row || price->change_id != change_id || !price_has_same_scope(before, price) ||
            price->nanos == PRICE_END_ROW)
            continue;
        if (before->change_id != change_id)
            remark_on_dropped_terms(sheet, row, old, new);
        if (before->meter != price->meter && before->nanos > 0) {
            faults_add(&sheet->remarks, row->position, NULL,
                       "the price before this one for %s is per %s, and this one is per %s",
                       price->sku, before->meter->priced_unit, price->meter->priced_unit);
            continue;
        }
        int64_t lower = MIN(before->nanos, price->nanos), higher = MAX(before->nanos, price->nanos);
        if (lower > 0 && higher / lower >= LEAP_FACTOR)
            faults_add(&sheet->remarks, row->position, NULL,
                       "the price of %s for %s follows one of %s", amount_of(sheet, price).text,
                       price->sku, amount_of(sheet, before).text);
    }
}

/* The names of a set of labels, each with its "=". The caller frees it. */
static char *names_of(const char *labels)
{
    GString *names = g_string_new(NULL);
    for (Label label; labels_next(&labels, &label);)
        g_string_append_len(names, label.text, (gssize)label.name_size + 1);
    return g_string_free(names, false);
}

/* Whether only their dates decide between two prices that some usage could both match. */
static bool are_rivals(const Price *left, const Price *right)
{
    const char *own = price_labels(left), *other = price_labels(right);
    Price relabelled = *right;
    relabelled.labels = own;
    if (!price_has_same_scope(left, &relabelled) || text_equal(own, other) ||
        labels_count(own) != labels_count(other) ||
        labels_have_name(own, LABEL_STATE) != labels_have_name(other, LABEL_STATE))
        return false;
    g_autofree char *both = labels_merge(own, other);
    return labels_match(both, own) && labels_match(both, other);
}

/* A site may have a price for each of thousands of users, so only the first row of the file with
 * each meter, SKU and set of names is compared. */
static void remark_on_rivals(Sheet *sheet, const GPtrArray *stored)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sheet->values->len && g_hash_table_size(seen) < RIVALS_SOUGHT_MAX; i++) {
        const Price *price = &g_array_index(sheet->values, Price, i);
        g_autofree char *names = names_of(price_labels(price));
        if (!*names || price->nanos == PRICE_END_ROW ||
            !g_hash_table_add(seen, g_strjoin("\n", price->meter->key, price->sku, names, NULL)))
            continue;
        for (guint j = 0; j < stored->len; j++)
            if (are_rivals(price, stored->pdata[j])) {
                faults_add(&sheet->remarks, price->position, NULL,
                           "usage that has both %s and %s gets whichever of their prices took "
                           "effect last. To settle that, load a row with all those labels",
                           price_labels(price), price_labels(stored->pdata[j]));
                break;
            }
    }
}

void price_remarks_add(Sheet *sheet, const GArray *stored, int64_t change_id)
{
    g_autoptr(GHashTable) stated = stated_prices(sheet);
    g_autoptr(GPtrArray) rows = current_rows(stored);
    remark_on_predecessors(sheet, stated, stored, change_id);
    remark_on_rivals(sheet, rows);
    for (guint i = 1; i < rows->len; i++) {
        const Price *price = g_hash_table_lookup(stated, rows->pdata[i - 1]);
        const Price *later = rows->pdata[i];
        if (price && price_has_same_scope(price, later) && !g_hash_table_contains(stated, later) &&
            !ends_before(price, later, sheet->settings->zone) &&
            (price->nanos != PRICE_END_ROW || later->nanos != PRICE_END_ROW))
            remark_on_later(sheet, price, later);
    }
}

void price_remarks_find_idle_ends(const Sheet *sheet, const GArray *stored, Faults *faults)
{
    g_autoptr(GHashTable) stated = stated_prices(sheet);
    g_autoptr(GArray) schedules = prices_sort_schedules(stored);
    const Price *last_price = NULL;
    for (guint i = 0; i < schedules->len; i++) {
        const Price *row = g_array_index(schedules, Schedule, i).tiers;
        const Price *end = g_hash_table_lookup(stated, row);
        if (row->nanos != PRICE_END_ROW)
            last_price = row;
        else if (end && end->nanos == PRICE_END_ROW &&
                 !(last_price && price_has_same_scope(last_price, row)))
            faults_add(
                faults, end->position, NULL,
                "no price of %s on %s for this tenant, plan, class and labels has started by %s, "
                "so "
                "there is none to end; see `prices list`",
                end->meter->name, end->sku,
                price_date_format(end->from_ms, end->from_month, sheet->settings->zone).text);
    }
}
