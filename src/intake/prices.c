#include "intake/prices.h"

#include "model/price.h"

#include <inttypes.h>

enum {
    METER,
    SKU,
    PRICE,
    FROM,
    TENANT,
    ABOVE,
    CURRENCY
};

static const TableColumn columns[] = {
    [METER] = {"meter", true},        [SKU] = {"sku", true},
    [PRICE] = {"price", true},        [FROM] = {"from", false},
    [TENANT] = {"tenant", false},     [ABOVE] = {"above", false},
    [CURRENCY] = {"currency", false}, {0},
};

static const Meter *read_meter(const Sheet *sheet, TableRow *row)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *name = g_strdelimit(g_strdup(row->cells[METER]), " -", '_');
    const Meter *meter = meter_find(name, sheet->feeds, &error);
    if (!meter)
        row_fault(row, METER, error->message);
    return meter;
}

static void take_price(TableRow *row, void *context)
{
    Sheet *sheet = context;
    const Currency *currency = &sheet->settings->currency;
    bool has_sign = currency->sign && strstr(row->cells[PRICE], currency->sign);
    Price price = {.meter = read_meter(sheet, row)};
    price.sku = sheet_intern(sheet, row_name(row, SKU));
    price.nanos = row_decimal_in(row, PRICE, has_sign ? currency->sign : currency->code,
                                 PRICE_PLACES, PRICE_MAX_NANOS);
    price.from_ms = row_has(row, FROM) ? row_instant_ms(row, FROM) : 0;
    price.tenant = sheet_intern(sheet, row_optional_name(row, TENANT));
    if (text_equal(price.tenant, "*"))
        price.tenant = "";
    /* Ignoring either of these columns would bill a price that the operator did not mean. */
    if (row_has(row, ABOVE) && row_decimal(row, ABOVE, 3, INT64_MAX) > 0)
        row_fault(row, ABOVE, "starts a tier, and this release bills flat prices only");
    if (row_has(row, CURRENCY) && g_ascii_strcasecmp(row->cells[CURRENCY], currency->code) != 0)
        row_fault(row, CURRENCY, "is not the store's currency");
    if (!price.meter || !row->sound)
        return;

    g_autofree char *sku = g_ascii_strdown(price.sku, -1);
    g_autofree char *key = g_strdup_printf("%s\n%s\n%s\n%" PRId64, price.meter->name, sku,
                                           price.tenant, price.from_ms);
    int64_t earlier_line;
    Price *earlier = sheet_find(sheet, key, &earlier_line);
    if (earlier) {
        if (earlier->nanos != price.nanos)
            sheet_remark(sheet, row, "its price replaces that of line %" PRId64, earlier_line);
        else
            sheet->repeats++;
        *earlier = price;
    } else {
        sheet_add(sheet, row, sheet_keep(sheet, key), &price);
    }
}

bool prices_read(Sheet *sheet, GError **error)
{
    return sheet_read(sheet, columns, sizeof(Price), take_price, error);
}
