/* Reads files of tenants, whose columns are the fields that model/tenant.h lists. */
#pragma once

#include "model/tenant.h"
#include "platform/kernel/sheet.h"

/* What a file says of a tenant. An empty cell resets its field to the default. A column that the
 * file lacks leaves its field as it is. */
typedef struct {
    Tenant tenant;
    bool stated[TENANT_FIELD_COUNT];
    const char *labels; /* this and the next are as in TableRow */
    bool has_all_labels;
    const char *billing_start; /* as in BillingStart; NULL if the file lacks the column */
} TenantDeclaration;

/* Fills the sheet with one TenantDeclaration for each tenant. */
MUST_USE bool tenant_file_read(Sheet *sheet, GError **error);

/* The tenant with the fields that the declaration states. */
Tenant tenant_restated(Tenant tenant, const TenantDeclaration *declaration);
