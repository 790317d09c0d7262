#include "invoicing/documents/focus.h"

#include "accounts/pricing/lines.h"
#include "model/labels.h"
#include "model/wallet_transaction.h"

/* FOCUS allows only a code of ISO 4217, and this is its code for no currency. */
#define NO_CURRENCY "XXX"

enum {
    QUANTITY_PLACES = 9,
    COST_PLACES = QUANTITY_PLACES + PRICE_PLACES,
};

/* A new column goes at the end, for readers that count them. */
// clang-format off
#define FOCUS_COLUMNS(X)                                                                           \
    X(BilledCost, MONEY) X(BillingAccountId, TEXT) X(BillingAccountName, TEXT)                     \
    X(BillingCurrency, TEXT) X(BillingPeriodEnd, TIME) X(BillingPeriodStart, TIME)                 \
    X(ChargeCategory, TEXT) X(ChargeClass, TEXT) X(ChargeDescription, TEXT)                        \
    X(ChargeFrequency, TEXT) X(ChargePeriodEnd, TIME) X(ChargePeriodStart, TIME)                   \
    X(ConsumedQuantity, QUANTITY) X(ConsumedUnit, TEXT) X(ContractedCost, DECIMAL)                 \
    X(ContractedUnitPrice, PRICE) X(EffectiveCost, MONEY) X(InvoiceId, TEXT)                       \
    X(InvoiceIssuerName, TEXT) X(ListCost, DECIMAL) X(ListUnitPrice, PRICE)                        \
    X(PricingQuantity, DECIMAL) X(PricingUnit, TEXT) X(ProviderName, TEXT) X(PublisherName, TEXT)  \
    X(ResourceId, TEXT) X(ServiceCategory, TEXT) X(ServiceName, TEXT) X(SkuId, TEXT)               \
    X(SkuPriceId, TEXT) X(Tags, TEXT) X(PricingCategory, TEXT) X(SkuMeter, TEXT)                   \
    X(SkuPriceDetails, TEXT) X(ServiceSubcategory, TEXT) X(x_BillingUnit, TEXT)
#define AS_INDEX(name, type) name,
#define AS_COLUMN(name, type) {#name, COLUMN_##type},

enum { FOCUS_COLUMNS(AS_INDEX) COLUMN_TOTAL };
const Column focus_columns[] = { FOCUS_COLUMNS(AS_COLUMN) {0} };
// clang-format on

typedef struct {
    Cell cells[COLUMN_TOTAL];
} Row;

static Row row_of(const Presented *shown, const char *issuer, int64_t amount)
{
    const Document *document = &shown->document;
    bool is_unit = shown->currency.is_unit;
    Cell start = TIME_CELL(document->range.from_ms, zone_utc()),
         end = TIME_CELL(document->range.to_ms, zone_utc());
    Cell cost = MONEY_CELL(amount, &shown->currency),
         exact = DECIMAL_CELL(amount, shown->currency.minor_places);
    return (Row){{[BilledCost] = cost,
                  [EffectiveCost] = cost,
                  [ListCost] = exact,
                  [ContractedCost] = exact,
                  [BillingAccountId] = TEXT_CELL(document->tenant),
                  [BillingAccountName] =
                      TEXT_CELL(text_is_empty(document->tenant_name) ? document->tenant
                                                                     : document->tenant_name),
                  [BillingCurrency] = TEXT_CELL(is_unit ? NO_CURRENCY : document->currency),
                  [x_BillingUnit] = TEXT_CELL(is_unit ? document->currency : NULL),
                  [BillingPeriodStart] = start,
                  [BillingPeriodEnd] = end,
                  [ChargePeriodStart] = start,
                  [ChargePeriodEnd] = end,
                  [ChargeClass] = TEXT_CELL(document->revision > 0 ? "Correction" : NULL),

                  [InvoiceId] = TEXT_CELL(document->number),
                  [InvoiceIssuerName] = TEXT_CELL(issuer),
                  [ProviderName] = TEXT_CELL(issuer),
                  [PublisherName] = TEXT_CELL(issuer),
                  [ServiceCategory] = TEXT_CELL("Other"),
                  [ServiceSubcategory] = TEXT_CELL("Other (Other)"),
                  [ServiceName] = TEXT_CELL("Billing")}};
}

/* The list price of a line. It is the line's own, unless the tenant's prices differ from the list
 * prices at the month's end. */
static int64_t list_nanos(const FocusExport *export, const Document *document, const Line *line)
{
    const Meter *meter = line->meter;
    PriceClass price_class = (PriceClass)line->price_class;
    Schedule agreed = price_book_span(price_book_for(export->own_prices, line->labels, NULL), meter,
                                      line->sku, price_class, document->range.to_ms - 1)
                          .schedule;
    Schedule listed = price_book_span(price_book_for(export->list_prices, line->labels, NULL),
                                      meter, line->sku, price_class, document->range.to_ms - 1)
                          .schedule;
    if (listed.count == 0 || schedule_equal(agreed, listed))
        return line->price_nanos;
    /* One of the two may be per month, and the other per hour. */
    Wide own_unit = meter->hourly ? MONTH_HOURS : 1,
         listed_unit = listed.tiers->meter->hourly ? MONTH_HOURS : 1;
    int64_t above = (int64_t)MIN(line->above * own_unit / listed_unit, TIER_MAX);
    return (int64_t)MIN(divide_rounded(schedule_nanos_above(listed, above) * own_unit, listed_unit),
                        PRICE_MAX_NANOS);
}

/* Returns the cost, or else 0 if it is too large and the row keeps its billed amount. */
static Wide set_price(Row *row, int price_column, int cost_column, const Presented *shown,
                      int64_t nanos)
{
    nanos = totals_of(nanos, shown->document.tax_terms).subtotal;
    Wide cost;
    if (__builtin_mul_overflow(row->cells[PricingQuantity].number, (Wide)nanos, &cost))
        return 0;
    row->cells[price_column] = PRICE_CELL(nanos, &shown->currency);
    row->cells[cost_column] = DECIMAL_CELL(cost, COST_PLACES);
    return cost;
}

static ShortText tier_of(const Line *line)
{
    return decimal_format(line->above, power_of_ten(TIER_PLACES), 0);
}

/* It names the class, the tier and the price's labels, but no amount, so it is the same for all
 * tenants and months. */
static char *price_id(const char *sku_id, const Line *line)
{
    bool has_labels = !text_is_empty(line->labels);
    return g_strconcat(sku_id, "/", class_name(line->price_class), has_labels ? "/" : "",
                       has_labels ? line->labels : "", line->above ? "/above_" : NULL,
                       tier_of(line).text, NULL);
}

static char *price_details(const Line *line)
{
    json_auto_t *details = json_pack("{ss ss}", "x_PriceClass", class_name(line->price_class),
                                     "x_TierAbove", tier_of(line).text);
    return json_dumps(details, JSON_COMPACT);
}

typedef struct {
    const char *category, *subcategory, *name;
} Service;

static Service service_of(const Meter *meter)
{
    if (meter == &resource_meters[RESOURCE_STORAGE])
        return (Service){"Storage", "Other (Storage)", "Storage"};
    if (meter->is_timed)
        return (Service){"Compute", "Other (Compute)",
                         meter == &resource_meters[RESOURCE_CPU]   ? "CPU"
                         : meter == &resource_meters[RESOURCE_RAM] ? "RAM"
                                                                   : "GPU"};
    return text_equal(meter->unit, "tokens")
               ? (Service){"AI and Machine Learning", "Generative AI", "Inference"}
               : (Service){"Other", "Other (Other)", meter->name};
}

/* FOCUS writes "core-hour" as "Core-Hours". */
static ShortText timed_unit(const char *unit)
{
    ShortText text = text_excerpt(unit);
    for (char *next = text.text; *next; next++)
        if (next == text.text || next[-1] == '-')
            *next = g_ascii_toupper(*next);
    g_strlcat(text.text, g_str_has_suffix(unit, "s") ? "" : "s", sizeof text.text);
    return text;
}

/* Adds to *saved_nanos how much more the line would have cost at the list price. */
static bool export_usage(const FocusExport *export, const Presented *shown, Row row,
                         const Line *line, Wide *saved_nanos)
{
    const Meter *meter = line->meter;
    bool is_tokens = text_equal(meter->unit, "tokens");
    ShortText consumed_unit = timed_unit(meter->unit),
              pricing_unit = timed_unit(meter->priced_unit);
    Service service = service_of(meter_hourly(meter));
    g_autofree char *sku = g_strjoin("/", line_name(line), line->sku, NULL);
    g_autofree char *price = price_id(sku, line), *details = price_details(line);
    g_autofree char *own_unit =
        meter->steps_per_priced_unit == meter->steps_per_unit
            ? g_strdup(meter->unit)
            : g_strjoin(
                  " ",
                  decimal_format(meter->steps_per_priced_unit / meter->steps_per_unit, 1, 0).text,
                  is_tokens ? "Tokens" : meter->unit, NULL);
    row.cells[ServiceCategory] = TEXT_CELL(service.category);
    row.cells[ServiceSubcategory] = TEXT_CELL(service.subcategory);
    row.cells[ServiceName] = TEXT_CELL(service.name);
    row.cells[SkuId] = TEXT_CELL(sku);
    row.cells[SkuMeter] = TEXT_CELL(meter->name);
    row.cells[SkuPriceId] = TEXT_CELL(price);
    row.cells[SkuPriceDetails] = TEXT_CELL(details);
    /* "Committed" is for a discount that was bought, and a reserved session has only a price. */
    row.cells[PricingCategory] =
        TEXT_CELL(line->price_class == CLASS_SPOT ? "Dynamic" : "Standard");
    row.cells[ConsumedQuantity] =
        QUANTITY_CELL(line->kind == LINE_USAGE ? line->quantity : 0, meter);
    row.cells[ConsumedUnit] = TEXT_CELL(meter->is_timed ? consumed_unit.text
                                        : is_tokens     ? "Tokens"
                                                        : meter->unit);
    row.cells[PricingUnit] = TEXT_CELL(meter->is_timed ? pricing_unit.text : own_unit);
    row.cells[PricingQuantity] =
        DECIMAL_CELL(divide_rounded(line->quantity * power_of_ten(QUANTITY_PLACES),
                                    meter->steps_per_priced_unit),
                     QUANTITY_PLACES);
    Wide contracted =
        set_price(&row, ContractedUnitPrice, ContractedCost, shown, line->price_nanos);
    Wide listed =
        set_price(&row, ListUnitPrice, ListCost, shown, list_nanos(export, &shown->document, line));
    *saved_nanos += divide_rounded(listed - contracted, power_of_ten(QUANTITY_PLACES));
    return export->take_row(export->context, row.cells);
}

/* An adjustment in the tenant's favour is a credit, and so is the line that voids it. */
static const char *category_of(const Document *document, const Line *line)
{
    bool is_credit = line->kind == LINE_ADJUSTMENT &&
                     (document_is_void_note(document) ? line->amount > 0 : line->amount < 0);
    return is_credit ? "Credit" : line_kinds[line->kind].focus_category;
}

/* NULL if there are no labels. */
static char *tags_of(const char *labels)
{
    json_auto_t *tags = json_object();
    for (Label label; labels_next(&labels, &label);) {
        g_autofree char *name = label_name(label), *value = label_value(label);
        json_object_set_new(tags, name, json_string(value));
    }
    return json_object_size(tags) > 0 ? json_dumps(tags, JSON_COMPACT) : NULL;
}

static bool export_part(const FocusExport *export, const Presented *shown, const BreakdownRow *part,
                        int64_t amount, Wide *saved_nanos)
{
    const Line *line = &part->priced;
    g_autofree char *tags = tags_of(part->id.labels);
    g_autofree char *title = presented_line_title(line, english);
    Row row = row_of(shown, export->issuer, amount);
    row.cells[ChargeDescription] = TEXT_CELL(title);
    row.cells[Tags] = TEXT_CELL(tags);
    row.cells[ChargeCategory] = TEXT_CELL(category_of(&shown->document, line));
    row.cells[ChargeFrequency] = TEXT_CELL(line_kinds[line->kind].focus_frequency);
    return line_is_amount(line) ? export->take_row(export->context, row.cells)
                                : export_usage(export, shown, row, line, saved_nanos);
}

/* Its ListCost is the tax that the list prices would have led to. */
static bool export_tax(const FocusExport *export, const Presented *shown, Wide saved_nanos)
{
    g_autofree char *title = g_strconcat("Tax at ", presented_tax_rate(shown).text, NULL);
    Row row = row_of(shown, export->issuer, shown->document.tax);
    row.cells[ChargeDescription] = TEXT_CELL(title);
    row.cells[ChargeCategory] = TEXT_CELL("Tax");
    row.cells[ChargeFrequency] = TEXT_CELL("One-Time");
    Wide saved =
        divide_rounded(saved_nanos, power_of_ten(PRICE_PLACES - shown->currency.minor_places));
    Wide listed =
        shown->document.tax + divide_rounded(saved * shown->document.tax_terms.millionths, 1000000);
    row.cells[ListCost] = DECIMAL_CELL(listed, shown->currency.minor_places);
    return export->take_row(export->context, row.cells);
}

static bool export_grants(const FocusExport *export, const Presented *shown)
{
    for (guint i = 0; export->transactions && i < export->transactions->len; i++) {
        const WalletTransaction *draw = &g_array_index(export->transactions, WalletTransaction, i);
        if (!wallet_transaction_is(draw, TRANSACTION_DRAW) || !*draw->grant ||
            !text_equal(draw->document, shown->document.number))
            continue;
        g_autofree char *title = g_strconcat("Grant: ", draw->grant, NULL);
        Row row = row_of(shown, export->issuer, -draw->amount);
        row.cells[ChargeDescription] = TEXT_CELL(title);
        row.cells[ChargeCategory] = TEXT_CELL("Credit");
        row.cells[ChargeFrequency] = TEXT_CELL("One-Time");
        if (!export->take_row(export->context, row.cells))
            return false;
    }
    return true;
}

bool focus_export_document(const FocusExport *export, const Presented *shown,
                           const Breakdown *breakdown)
{
    const char *filter = export->filter ? export->filter : "";
    g_autoptr(GArray) parts = breakdown_rows(breakdown);
    g_autoptr(GArray) amounts = breakdown_without_tax(parts, &shown->document, shown->lines);
    Wide saved_nanos = 0;
    for (guint i = 0; i < parts->len; i++) {
        const BreakdownRow *part = &g_array_index(parts, BreakdownRow, i);
        if (part->priced.price_nanos >= 0 && labels_match(part->id.labels, filter) &&
            !export_part(export, shown, part, g_array_index(amounts, int64_t, i), &saved_nanos))
            return false;
    }
    if (*filter)
        return true;
    return (shown->document.tax == 0 || export_tax(export, shown, saved_nanos)) &&
           export_grants(export, shown);
}
