#include "accounts/pricing/price_file.h"

#include <inttypes.h>

#include "model/sku.h"
#include "model/words.h"

enum {
    METER,
    SKU,
    PRICE,
    FROM,
    UNTIL,
    FROM_MONTH,
    UNTIL_MONTH,
    TENANT,
    PLAN,
    CLASS,
    ABOVE,
    TIER_MODE,
    MINIMUM,
    INCREMENT,
    CURRENCY,
    PER
};

const char *const tier_mode_names[] = {"graduated", "volume", NULL};

static const TableColumn columns[] = {
    [METER] = {"meter", true},
    [SKU] = {"sku", true},
    [PRICE] = {"price", true},
    [FROM] = {"from"},
    [UNTIL] = {"until"},
    [FROM_MONTH] = {"from_month"},
    [UNTIL_MONTH] = {"until_month"},
    [TENANT] = {"tenant"},
    [PLAN] = {"plan"},
    [CLASS] = {"class"},
    [ABOVE] = {"above"},
    [TIER_MODE] = {"tier_mode"},
    [MINIMUM] = {"minimum_seconds"},
    [INCREMENT] = {"increment_seconds"},
    [CURRENCY] = {"currency"},
    [PER] = {"per"},
    {0},
};

/* A cell left empty. A tier mode, minimum or increment on one tier applies to all its schedule. */
#define UNSTATED INT64_C(-1)

/* The meter that the console and invoices call so in Chinese, or NULL. */
static const Meter *meter_in_chinese(const char *name, const GArray *feeds)
{
    g_autofree char *key = column_key(name);
    if (text_equal(key, words_find(chinese, "unit.GPU-hour")))
        return &meter_gpu_time;
    g_autoptr(GArray) offered = meters_offered(feeds);
    for (guint i = 0; i < offered->len; i++) {
        const Meter *meter = g_array_index(offered, MeterFeed, i).meter;
        g_autofree char *code = g_strconcat("line.", meter->name, NULL);
        const char *line = words_find(chinese, code);
        g_autofree char *label = line ? column_key(line) : NULL;
        if (label && g_str_has_prefix(label, key) &&
            text_equal(label + strlen(key), meter_is_resource(meter) ? "" : ":{sku}"))
            return meter;
    }
    return NULL;
}

static const Meter *read_meter(const Sheet *sheet, TableRow *row)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strdelimit(g_strdup(row->cells[METER]), " -", '_');
    const Meter *meter = meter_find(name, sheet->feeds, &error);
    meter = meter ? meter : meter_in_chinese(row->cells[METER], sheet->feeds);
    if (!meter)
        row_fault(row, METER, error->message);
    return meter;
}

static const char *read_name_or_all(Sheet *sheet, TableRow *row, int column)
{
    return text_equal(row->cells[column], "*")
               ? ""
               : sheet_intern(sheet, row_optional_name(row, column));
}

static int64_t read_rounding_seconds(TableRow *row, int column, const Meter *meter)
{
    int64_t seconds =
        row_has(row, column) ? row_decimal(row, column, 0, ROUNDING_MAX_SECONDS) : UNSTATED;
    if (seconds > 0 && meter && meter != &meter_gpu_time)
        row_fault(row, column, "is for card_time alone; leave it empty for other meters");
    return seconds;
}

/* A cell may give a month or a time. `prices list` gives both, and then the month counts. */
static void read_date(TableRow *row, int column, int month_column, int64_t *instant_ms,
                      int64_t *month)
{
    *month = row_month(row, row_has(row, month_column) ? month_column : column);
    if (!*month && row_has(row, month_column))
        row_fault(row, month_column, "is not a month; write it as YYYY-MM, such as 2026-03");
    *instant_ms = !*month && row_has(row, column) ? row_instant_ms(row, column) : 0;
}

static int64_t month_start_ms(const Sheet *sheet, int64_t month)
{
    return zone_midnight_ms(sheet->settings->zone, month_first_day((Month)month));
}

static void read_dates(const Sheet *sheet, TableRow *row, Price *price)
{
    if (g_ascii_strcasecmp(row->cells[FROM], "always") != 0)
        read_date(row, FROM, FROM_MONTH, &price->from_ms, &price->from_month);
    read_date(row, UNTIL, UNTIL_MONTH, &price->until_ms, &price->until_month);
    if (price->from_month)
        price->from_ms = month_start_ms(sheet, price->from_month);
    int64_t end_ms =
        price->until_month ? month_start_ms(sheet, price->until_month) : price_end_ms(price);
    if (row->sound && end_ms <= price->from_ms)
        row_fault(row, row_has(row, UNTIL_MONTH) ? UNTIL_MONTH : UNTIL,
                  "is not after `from`; give the first day or month that no longer has this price");
}

static void check_end_row(TableRow *row, const Price *price)
{
    static const int unused[] = {UNTIL, UNTIL_MONTH, ABOVE, TIER_MODE, MINIMUM, INCREMENT};
    if (!price->from_ms && row->sound)
        row_fault(row, PRICE, "needs a `from`: the time or month at which the prices end");
    for (size_t i = 0; i < G_N_ELEMENTS(unused); i++)
        if (row_has(row, unused[i]))
            row_fault(row, unused[i],
                      "has no meaning where the price is `end`, which ends all tiers at `from`; "
                      "empty the cell");
}

/* Whether the text only repeats the meter's own unit, as in "GPU-hour", "per hour" or "元/小时". */
static bool is_unit_of(const Meter *meter, const char *written, const char *currency_code)
{
    static const char *const months[] = {"month", "months", "monthly", "mo", "月", NULL};
    static const char *const core_hours[] = {"core-hours", "CPU-hour", "vCPU-hour",
                                             "核时",       "核/小时",  NULL};
    static const char *const hours[] = {"hour", "hours", "hourly", "hr", "h", "小时", "时", NULL};
    static const char *const gpu_hours[] = {"GPU-hours", "GPU/hour", "card-hour",
                                            "卡时",      "卡/小时",  NULL};
    static const char *const millions[] = {"million",    "1M",   "1M tokens", "MTok",
                                           "1000000",    "百万", "百万token", "百万tokens",
                                           "百万 Token", NULL};
    if (text_equal(written, meter->priced_unit))
        return true;
    g_autofree char *text = text_narrow(written);
    g_auto(GStrv) parts = g_regex_split_simple("(?:^| )per |每| ?/ ?", text, G_REGEX_CASELESS, 0);
    bool has_lead = parts[1] && (!*parts[0] || currency_is_named(currency_code, parts[0]));
    g_autofree char *unit = g_strjoinv("/", parts + has_lead);
    g_autofree char *in_chinese = g_strconcat("unit.", meter->priced_unit, NULL);
    g_autofree char *with_slash = g_strdelimit(g_strdup(meter->priced_unit), "-", '/');
    return text_choose(unit, (const char *const[]){meter->priced_unit, with_slash,
                                                   words_find(chinese, in_chinese), NULL}) >= 0 ||
           (meter->is_timed && text_choose(unit, meter->hourly ? months : hours) >= 0) ||
           (meter == &resource_meters[RESOURCE_CPU] && text_choose(unit, core_hours) >= 0) ||
           (text_equal(meter->priced_unit, meter_gpu_time.priced_unit) &&
            text_choose(unit, gpu_hours) >= 0) ||
           (text_equal(meter->priced_unit, token_meters->priced_unit) &&
            text_choose(unit, millions) >= 0);
}

/* A unit may be in the column `per`, and in brackets in the price's heading. Returns the meter, or
 * its twin if they say per month. */
static const Meter *read_unit(const Sheet *sheet, TableRow *row, const Meter *meter)
{
    const char *code = sheet_currency(sheet)->code, *bracketed = row->units[PRICE];
    const char *stated = row_has(row, PER) ? row->cells[PER] : bracketed;
    if (stated && meter->is_timed && is_unit_of(meter_monthly(meter), stated, code))
        meter = meter_monthly(meter);
    if (row_has(row, PER) && !is_unit_of(meter, row->cells[PER], code)) {
        g_autofree char *cause =
            g_strdup_printf("is not this meter's unit; give the price per %s%s", meter->priced_unit,
                            meter->is_timed ? ", or per month" : "");
        row_fault(row, PER, cause);
    }
    if (bracketed && !currency_is_named(code, bracketed) && !is_unit_of(meter, bracketed, code)) {
        g_autofree char *cause = g_strdup_printf(
            "is under the heading \"%s\", whose unit is not this meter's; give the price in %s "
            "per %s, and name the column `price`",
            text_excerpt(row->headings[PRICE]).text, code, meter->priced_unit);
        row_fault(row, PRICE, cause);
    }
    return meter;
}

static void check_sku(TableRow *row, const Price *price)
{
    const char *only = price->meter->sku;
    if (!only || text_equal(price->sku, ANY_SKU) || sku_compare(price->sku, only) == 0)
        return;
    g_autofree char *cause = g_strdup_printf("is not a SKU of %s, whose only SKU is %s; write *",
                                             price->meter->name, only);
    row_fault(row, SKU, cause);
}

static const char *read_labels(Sheet *sheet, const TableRow *row)
{
    g_autofree char *labels = labels_merge(row->labels->str, "");
    return sheet_intern(sheet, labels);
}

static Price read_price(Sheet *sheet, TableRow *row)
{
    Price price = {.position = row->line, .meter = read_meter(sheet, row)};
    price.labels = read_labels(sheet, row);
    price.sku = sheet_intern(sheet, row_name(row, SKU));
    bool is_end = g_ascii_strcasecmp(row->cells[PRICE], "end") == 0;
    price.nanos =
        is_end ? PRICE_END_ROW : sheet_money(sheet, row, PRICE, PRICE_PLACES, PRICE_MAX_NANOS);
    read_dates(sheet, row, &price);
    if (is_end)
        check_end_row(row, &price);
    price.tenant = read_name_or_all(sheet, row, TENANT);
    price.plan = read_name_or_all(sheet, row, PLAN);
    if (*price.tenant && *price.plan)
        row_fault(row, PLAN,
                  "is given together with a tenant, but a price is for one or the other; empty one "
                  "of the two cells");
    price.price_class = row_has(row, CLASS) ? row_choice(row, CLASS, class_names) : CLASS_ON_DEMAND;
    if (price.price_class != CLASS_ON_DEMAND && price.meter && !price.meter->is_timed)
        row_fault(row, CLASS,
                  "is a class of sessions, but this meter counts events; leave the class empty");
    price.above = row_has(row, ABOVE) ? row_decimal(row, ABOVE, TIER_PLACES, TIER_MAX) : 0;
    price.is_volume =
        row_has(row, TIER_MODE) ? row_choice(row, TIER_MODE, tier_mode_names) : UNSTATED;
    price.minimum_seconds = read_rounding_seconds(row, MINIMUM, price.meter);
    price.increment_seconds = read_rounding_seconds(row, INCREMENT, price.meter);
    if (row_has(row, CURRENCY) &&
        !currency_is_named(sheet_currency(sheet)->code, row->cells[CURRENCY])) {
        g_autofree char *cause = g_strdup_printf(
            "is not the store's currency; give the price in %s", sheet_currency(sheet)->code);
        row_fault(row, CURRENCY, cause);
    }
    if (!price.meter)
        return price;
    check_sku(row, &price);
    price.meter = read_unit(sheet, row, price.meter);
    return price;
}

static char *schedule_key(const Price *price)
{
    g_autofree char *sku = g_ascii_strdown(price->sku, -1);
    return g_strdup_printf("%s\n%s\n%s\n%s\n%s\n%" PRId64 "\n%" PRId64, price->meter->name, sku,
                           price->tenant, price->plan, price->labels, price->price_class,
                           price->from_ms);
}

static void take_price(TableRow *row, void *context)
{
    Sheet *sheet = context;
    Price price = read_price(sheet, row);
    if (!price.meter || !row->sound)
        return;
    g_autofree char *schedule = schedule_key(&price);
    g_autofree char *key = g_strdup_printf("%s\n%" PRId64, schedule, price.above);
    int64_t earlier_line;
    Price *earlier = sheet_find(sheet, key, &earlier_line);
    if (!earlier) {
        sheet_add(sheet, row, sheet_keep(sheet, key), &price);
        return;
    }
    if (!schedule_equal((Schedule){earlier, 1}, (Schedule){&price, 1}) ||
        !price_has_same_dates(earlier, &price))
        sheet_remark(sheet, row, "this price replaces the one on line %" PRId64, earlier_line);
    else
        sheet->repeats++;
    *earlier = price;
}

static int compare_tiers(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Price *)left)->above, ((const Price *)right)->above);
}

static void apply_to_all_tiers(GArray *tiers, size_t offset, int column, Faults *faults)
{
    int64_t stated = UNSTATED;
    for (guint i = 0; i < tiers->len; i++) {
        const Price *tier = &g_array_index(tiers, Price, i);
        int64_t own = G_STRUCT_MEMBER(int64_t, tier, offset);
        if (own != UNSTATED && stated != UNSTATED && own != stated)
            faults_add(faults, tier->position, columns[column].name,
                       "the value differs from that of another tier of this price; give it on one "
                       "tier, or the same on all");
        stated = MAX(stated, own);
    }
    for (guint i = 0; i < tiers->len; i++)
        G_STRUCT_MEMBER(int64_t, &g_array_index(tiers, Price, i), offset) = MAX(stated, 0);
}

/* Like a tier mode, an end needs to be given on only one tier. */
static void share_dates(GArray *tiers, Faults *faults)
{
    Price *rows = (Price *)tiers->data;
    Price dated = rows[0];
    for (guint i = 0; i < tiers->len; i++)
        if (rows[i].until_ms || rows[i].until_month)
            dated = rows[i];
    for (guint i = 0; i < tiers->len; i++) {
        if (!rows[i].until_ms && !rows[i].until_month) {
            rows[i].until_ms = dated.until_ms;
            rows[i].until_month = dated.until_month;
        }
        if (!price_has_same_dates(&rows[i], &dated))
            faults_add(faults, rows[i].position, NULL,
                       "the dates differ from those of another tier of this price; give the same "
                       "`from` on all tiers, and `until` on one or the same on all");
    }
}

static void complete_schedule(GArray *tiers, Faults *faults)
{
    g_array_sort(tiers, compare_tiers);
    const Price *lowest = &g_array_index(tiers, Price, 0);
    if (lowest->above > 0)
        faults_add(faults, lowest->position, columns[ABOVE].name,
                   "these tiers leave a hole from 0 to %s; a file must give all tiers of a price, "
                   "with the same "
                   "date, and the first needs an `above` of 0",
                   decimal_format(lowest->above, power_of_ten(TIER_PLACES), 0).text);
    if (lowest->nanos == PRICE_END_ROW && tiers->len > 1)
        faults_add(faults, lowest->position, columns[PRICE].name,
                   "this row ends a price whose tiers the file gives from the same time; keep "
                   "either the end or the tiers");
    for (guint i = 1; i < tiers->len; i++)
        if (g_array_index(tiers, Price, i).meter != lowest->meter)
            faults_add(
                faults, g_array_index(tiers, Price, i).position, columns[PER].name,
                "the unit differs from that of another tier of this price; give the same on all");
    share_dates(tiers, faults);
    apply_to_all_tiers(tiers, offsetof(Price, is_volume), TIER_MODE, faults);
    apply_to_all_tiers(tiers, offsetof(Price, minimum_seconds), MINIMUM, faults);
    apply_to_all_tiers(tiers, offsetof(Price, increment_seconds), INCREMENT, faults);
}

static bool gather_schedules(Sheet *sheet, GError **error)
{
    g_autoptr(GPtrArray) schedules = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GHashTable) by_schedule =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < sheet->values->len; i++) {
        const Price *price = &g_array_index(sheet->values, Price, i);
        g_autofree char *key = schedule_key(price);
        GArray *tiers = g_hash_table_lookup(by_schedule, key);
        if (!tiers) {
            g_ptr_array_add(schedules, tiers = g_array_new(false, false, sizeof(Price)));
            g_hash_table_insert(by_schedule, g_steal_pointer(&key), tiers);
        }
        g_array_append_vals(tiers, price, 1);
    }
    Faults faults = FAULTS_OF(sheet->file->name);
    g_array_set_size(sheet->values, 0);
    for (guint i = 0; i < schedules->len; i++) {
        GArray *tiers = schedules->pdata[i];
        complete_schedule(tiers, &faults);
        g_array_append_vals(sheet->values, tiers->data, tiers->len);
    }
    bool is_sound = faults_none(&faults, ERROR_INPUT, error);
    faults_clear(&faults);
    return is_sound;
}

bool price_file_read(Sheet *sheet, GError **error)
{
    static const char *const label_names[] = {
        LABEL_PROJECT, LABEL_USER, LABEL_PARTITION, LABEL_QOS, LABEL_STATE, LABEL_API_KEY, NULL};
    sheet->kind = TABLE_PRICES;
    sheet->label_names = label_names;
    return sheet_read(sheet, columns, sizeof(Price), take_price, error) &&
           gather_schedules(sheet, error);
}
