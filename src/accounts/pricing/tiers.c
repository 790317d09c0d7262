#include "accounts/pricing/tiers.h"

#include "accounts/pricing/lines.h"
#include "model/sku.h"

static bool is_subtracted(const Lot *lot)
{
    return line_kinds[lot->kind].is_subtracted;
}

static int64_t class_of(const Lot *lot)
{
    return lot->price.schedule.count > 0 ? lot->price.schedule.tiers->price_class : CLASS_ON_DEMAND;
}

static const char *labels_of(const Lot *lot)
{
    return lot->price.schedule.count > 0 ? price_labels(lot->price.schedule.tiers) : "";
}

static int compare_meter_and_sku(const Lot *left, const Lot *right)
{
    int order = strcmp(left->meter->name, right->meter->name);
    return order ? order : sku_compare(left->sku, right->sku);
}

static int compare_series(const Lot *left, const Lot *right)
{
    int order = compare_meter_and_sku(left, right);
    order = order ? order : compare_int64(class_of(left), class_of(right));
    return order ? order : strcmp(labels_of(left), labels_of(right));
}

/* The kind sorts before the cut, so that cutting a lot in two changes no line. */
static int compare_lots(gconstpointer left_slot, gconstpointer right_slot)
{
    const Lot *left = *(const Lot *const *)left_slot, *right = *(const Lot *const *)right_slot;
    int order = compare_series(left, right);
    order = order ? order : compare_int64(left->priced_from_ms, right->priced_from_ms);
    order = order ? order : compare_int64(left->kind, right->kind);
    return order ? order : compare_int64(left->from_ms, right->from_ms);
}

/* The lot's meter, in the unit that its price is per. */
static const Meter *priced_meter(const Lot *lot)
{
    Schedule schedule = lot->price.schedule;
    return schedule.count > 0 && schedule.tiers->meter->hourly ? schedule.tiers->meter : lot->meter;
}

static Wide threshold(const Lot *lot, size_t tier)
{
    return (Wide)lot->price.schedule.tiers[tier].above * priced_meter(lot)->steps_per_priced_unit /
           power_of_ten(TIER_PLACES);
}

typedef struct {
    const GArray *lots;
    GArray *lines, *portions;
    guint first_line; /* of the present meter and SKU; a lot can join no earlier line */
} Result;

static void take(const Result *result, const Lot *lot, size_t tier, Wide quantity)
{
    Price price = lot->price.schedule.count > 0 ? lot->price.schedule.tiers[tier]
                                                : (Price){.nanos = lot->price.nanos};
    guint index =
        lines_add_from(result->lines, result->first_line,
                       (Line){lot->kind, priced_meter(lot), .sku = lot->sku, price.nanos, quantity,
                              0, lot->first_ms, price.price_class, price.above});
    Line *line = &g_array_index(result->lines, Line, index);
    line->first_ms = MIN(line->first_ms, lot->first_ms);
    line->sku = strcmp(lot->sku, line->sku) < 0 ? lot->sku : line->sku;
    Portion portion = {(guint)(lot - (const Lot *)result->lots->data), index, quantity};
    g_array_append_val(result->portions, portion);
}

/* `before` is the series' quantity before this lot, and `total` that of the whole month. */
static void split(const Result *result, const Lot *lot, Wide before, Wide total)
{
    Schedule schedule = lot->price.schedule;
    bool is_volume = schedule.count > 0 && schedule.tiers->is_volume;
    int sign = is_subtracted(lot) ? -1 : 1;
    Wide from = sign > 0 ? before : before - lot->quantity, end = from + lot->quantity;
    for (size_t tier = 0; from < end;) {
        while (tier + 1 < schedule.count &&
               threshold(lot, tier + 1) < (is_volume ? total : from + 1))
            tier++;
        Wide until = tier + 1 < schedule.count ? MIN(end, threshold(lot, tier + 1)) : end;
        take(result, lot, tier, sign * (until - from));
        from = until;
    }
}

/* What the lot adds to its series, for volume tiers or for graduated ones. */
static Wide counted(const Lot *lot, bool in_volume)
{
    return !is_subtracted(lot) ? lot->quantity : in_volume ? 0 : -lot->quantity;
}

/* The lines of one meter and SKU are adjacent. All take the spelling that sorts first. */
static void spell_alike(GArray *lines)
{
    Line *all = (Line *)lines->data;
    for (guint first = 0, end = 0; first < lines->len; first = end) {
        const char *sku = all[first].sku;
        for (; end < lines->len && meter_hourly(all[end].meter) == meter_hourly(all[first].meter) &&
               sku_compare(all[end].sku, sku) == 0;
             end++)
            sku = strcmp(all[end].sku, sku) < 0 ? all[end].sku : sku;
        for (guint i = first; i < end; i++)
            all[i].sku = sku;
    }
}

void tiers_apply(const GArray *lots, GArray *lines, GArray *portions)
{
    g_autoptr(GPtrArray) order = g_ptr_array_sized_new(lots->len);
    for (guint i = 0; i < lots->len; i++)
        g_ptr_array_add(order, &g_array_index(lots, Lot, i));
    g_ptr_array_sort(order, compare_lots);
    Result result = {lots, g_array_set_size(lines, 0), g_array_set_size(portions, 0)};
    const Lot *const *sorted = (const Lot *const *)order->pdata;
    for (guint first = 0, end = 0; first < order->len; first = end) {
        if (first > 0 && compare_meter_and_sku(sorted[first - 1], sorted[first]) != 0)
            result.first_line = lines->len;
        Wide total = 0, before = 0;
        for (; end < order->len && compare_series(sorted[first], sorted[end]) == 0; end++)
            total += counted(sorted[end], true);
        for (guint i = first; i < end; before += counted(sorted[i++], false))
            split(&result, sorted[i], before, total);
    }
    spell_alike(lines);
}

/* A line names the labels of this many prices, and then ends with an ellipsis. */
enum {
    LABEL_SETS_NAMED_MAX = 4
};

void tiers_label_lines(const GArray *lots, GArray *lines, const GArray *portions,
                       GStringChunk *strings)
{
    struct {
        const char *last;
        int count;
    } *seen = g_malloc0_n(lines->len + 1, sizeof *seen);
    for (guint i = 0; i < portions->len; i++) {
        const Portion *portion = &g_array_index(portions, Portion, i);
        Line *line = &g_array_index(lines, Line, portion->line);
        const char *labels = labels_of(&g_array_index(lots, Lot, portion->lot));
        if (g_strcmp0(seen[portion->line].last, labels) == 0)
            continue;
        seen[portion->line].last = labels;
        int count = ++seen[portion->line].count;
        if (!*labels || count == 1) {
            line->labels = g_string_chunk_insert_const(strings, labels);
        } else if (*line->labels && count <= LABEL_SETS_NAMED_MAX + 1) {
            g_autofree char *joined =
                g_strconcat(line->labels, "; ", count > LABEL_SETS_NAMED_MAX ? "…" : labels, NULL);
            line->labels = g_string_chunk_insert_const(strings, joined);
        }
    }
    g_free(seen);
}
