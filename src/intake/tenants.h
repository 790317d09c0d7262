/* Tenants files. */
#pragma once

#include "intake/sheet.h"
#include "model/tenant.h"

typedef enum {
    TENANT_ID,
    TENANT_NAME,
    TENANT_EMAIL,
    TENANT_PHONE,
    TENANT_TIMEZONE,
    TENANT_TAX_RATE,
    TENANT_DAILY_CARD_HOURS,
    TENANT_FIELDS,
} TenantField;

/* What a file says of a tenant. An empty cell states the default; a column that the file lacks
 * states nothing. */
typedef struct {
    Tenant tenant;
    bool stated[TENANT_FIELDS];
} TenantStatement;

/* The values are of TenantStatement, one for each tenant. */
bool tenants_read(Sheet *sheet, GError **error);

Tenant tenant_restated(Tenant tenant, const TenantStatement *statement);

/* A field's column, and its value as a file would give it. */
const char *tenant_field_name(TenantField field);
const char *tenant_field_text(const Tenant *tenant, TenantField field, ShortText *space);
