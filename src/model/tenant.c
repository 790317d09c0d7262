#include "model/tenant.h"

#define DESCRIBE(label, member, stored_column, field_kind, is_shown, ...)                          \
    {.name = (label), .kind = (field_kind), .offset = offsetof(Tenant, member), __VA_ARGS__},

const TenantField tenant_fields[TENANT_FIELD_COUNT] = {TENANT_FIELDS(DESCRIBE, TENANT_SKIP)};

/* This fails to compile if a member of Tenant has no row in the table. Each is 64 bits wide. */
#define ZERO(...) 0,
G_STATIC_ASSERT(sizeof(Tenant) == sizeof((int64_t[]){TENANT_FIELDS(ZERO, ZERO)}));

const char *tenant_field_text(const Tenant *tenant, const TenantField *field,
                              const Currency *currency, ShortText *space)
{
    if (tenant_field_is_text(field))
        return TENANT_TEXT_AT(tenant, field);
    int64_t number = TENANT_NUMBER_AT(tenant, field);
    if (field->kind == TENANT_SWITCH)
        return number ? "yes" : "no";
    int64_t divisor = field->kind == TENANT_RATE ? power_of_ten(TAX_RATE_PLACES) : 1;
    *space = field->kind == TENANT_MONEY ? money_format(currency, number)
                                         : decimal_format(number, divisor, 0);
    return number == LIMIT_OF_STORE ? "" : space->text;
}

Tenant tenant_default(const char *id)
{
    Tenant tenant = {0};
    for (int i = 0; i < TENANT_FIELD_COUNT; i++) {
        const TenantField *field = &tenant_fields[i];
        if (tenant_field_is_text(field))
            TENANT_TEXT_AT(&tenant, field) = "";
        else
            TENANT_NUMBER_AT(&tenant, field) = field->default_number;
    }
    tenant.id = id;
    return tenant;
}

int64_t tenant_exposure_limit(const Tenant *tenant, int64_t from_history)
{
    int64_t limit = tenant->exposure_limit ? tenant->exposure_limit : from_history;
    return tenant->own_exposure_limit ? MIN(tenant->own_exposure_limit, limit) : limit;
}

static int64_t month_start_ms(const Calendar *calendar, Month month)
{
    for (guint i = 0; calendar->invoiced && i < calendar->invoiced->len; i++) {
        const InvoicedMonth *invoiced = &g_array_index(calendar->invoiced, InvoicedMonth, i);
        if (invoiced->month == month)
            return invoiced->range.from_ms;
        if (invoiced->month == month - 1)
            return invoiced->range.to_ms;
    }
    return zone_midnight_ms(calendar->zone, month_first_day(month));
}

Range calendar_month(const Calendar *calendar, Month month)
{
    return (Range){month_start_ms(calendar, month), month_start_ms(calendar, month + 1)};
}

Month calendar_month_at(const Calendar *calendar, int64_t instant_ms)
{
    Month month = month_of_date(date_from_wall_ms(instant_ms));
    Range range = calendar_month(calendar, month);
    return month - (instant_ms < range.from_ms) + (instant_ms >= range.to_ms);
}

void calendar_clear(Calendar *calendar)
{
    g_clear_pointer(&calendar->invoiced, g_array_unref);
}
