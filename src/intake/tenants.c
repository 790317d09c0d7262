#include "intake/tenants.h"

enum {
    DAILY_CARD_HOURS_MAX = 1000000000
};

static const TableColumn columns[] = {
    [TENANT_ID] = {"tenant", true},
    [TENANT_NAME] = {"name", false},
    [TENANT_EMAIL] = {"email", false},
    [TENANT_PHONE] = {"phone", false},
    [TENANT_TIMEZONE] = {"timezone", false},
    [TENANT_TAX_RATE] = {"tax_rate", false},
    [TENANT_DAILY_CARD_HOURS] = {"daily_card_hours", false},
    {0},
};

static const char *read_timezone(TableRow *row)
{
    if (!row_has(row, TENANT_TIMEZONE))
        return "";
    g_autoptr(GError) error = NULL;
    const Zone *zone = zone_find(row->cells[TENANT_TIMEZONE], &error);
    if (!zone)
        row_fault(row, TENANT_TIMEZONE, error->message);
    return zone ? zone_name(zone) : "";
}

static int64_t read_tax_millionths(TableRow *row)
{
    if (!row_has(row, TENANT_TAX_RATE))
        return 0;
    int places = strchr(row->cells[TENANT_TAX_RATE], '%') ? TAX_RATE_PLACES - 2 : TAX_RATE_PLACES;
    int64_t millionths = row_decimal_in(row, TENANT_TAX_RATE, "%", places, INT64_MAX);
    if (millionths >= power_of_ten(TAX_RATE_PLACES))
        row_fault(row, TENANT_TAX_RATE, "is 100% or more; write twenty percent as 0.2 or 20%");
    return millionths;
}

static bool tenants_equal(const Tenant *left, const Tenant *right)
{
    ShortText left_space, right_space;
    for (TenantField field = 0; field < TENANT_FIELDS; field++)
        if (!text_equal(tenant_field_text(left, field, &left_space),
                        tenant_field_text(right, field, &right_space)))
            return false;
    return true;
}

static void take_tenant(TableRow *row, void *context)
{
    Sheet *sheet = context;
    Tenant tenant = tenant_default(sheet_keep(sheet, row_name(row, TENANT_ID)));
    tenant.name = sheet_keep(sheet, row_optional_name(row, TENANT_NAME));
    tenant.email = sheet_keep(sheet, row_optional_name(row, TENANT_EMAIL));
    tenant.phone = sheet_keep(sheet, row_optional_name(row, TENANT_PHONE));
    tenant.timezone = read_timezone(row);
    tenant.tax_millionths = read_tax_millionths(row);
    if (row_has(row, TENANT_DAILY_CARD_HOURS))
        tenant.daily_card_hours =
            row_decimal(row, TENANT_DAILY_CARD_HOURS, 0, DAILY_CARD_HOURS_MAX);
    if (!row->sound)
        return;

    TenantStatement statement = {.tenant = tenant};
    memcpy(statement.stated, row->in_file, sizeof statement.stated);
    int64_t earlier_line;
    const TenantStatement *earlier = sheet_find(sheet, tenant.id, &earlier_line);
    if (!earlier)
        sheet_add(sheet, row, tenant.id, &statement);
    else if (tenants_equal(&earlier->tenant, &tenant))
        sheet->repeats++;
    else
        sheet_fault_repeat(row, TENANT_ID, earlier_line);
}

bool tenants_read(Sheet *sheet, GError **error)
{
    return sheet_read(sheet, columns, sizeof(TenantStatement), take_tenant, error);
}

Tenant tenant_restated(Tenant tenant, const TenantStatement *statement)
{
    const Tenant *stated = &statement->tenant;
    if (statement->stated[TENANT_NAME])
        tenant.name = stated->name;
    if (statement->stated[TENANT_EMAIL])
        tenant.email = stated->email;
    if (statement->stated[TENANT_PHONE])
        tenant.phone = stated->phone;
    if (statement->stated[TENANT_TIMEZONE]) {
        tenant.timezone_revision += !text_equal(tenant.timezone, stated->timezone);
        tenant.timezone = stated->timezone;
    }
    if (statement->stated[TENANT_TAX_RATE])
        tenant.tax_millionths = stated->tax_millionths;
    if (statement->stated[TENANT_DAILY_CARD_HOURS])
        tenant.daily_card_hours = stated->daily_card_hours;
    return tenant;
}

const char *tenant_field_name(TenantField field)
{
    return columns[field].name;
}

const char *tenant_field_text(const Tenant *tenant, TenantField field, ShortText *space)
{
    const char *texts[] = {tenant->id, tenant->name, tenant->email, tenant->phone,
                           tenant->timezone};
    if (field <= TENANT_TIMEZONE)
        return texts[field];
    if (field == TENANT_TAX_RATE)
        *space = decimal_format(tenant->tax_millionths, power_of_ten(TAX_RATE_PLACES), 0);
    else if (tenant->daily_card_hours != LIMIT_OF_STORE)
        *space = decimal_format(tenant->daily_card_hours, 1, 0);
    else
        return "";
    return space->text;
}
