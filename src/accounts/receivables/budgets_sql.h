/* The budgets of API keys, projects and users. */
#pragma once

#include "accounts/receivables/budget.h"
#include "platform/db/store.h"

/* The tenant, the label, the window and who set it identify a row. */
void store_put_budget(Store *store, const Budget *budget);
void store_drop_budget(Store *store, const Budget *budget);

/* Each gives an array of Budget, in order of label, window and who set it. */
GArray *store_list_budgets(Store *store, const char *tenant);
GArray *store_list_budgets_of_label(Store *store, const char *tenant, const char *name,
                                    const char *value);

/* An array of text, in order. */
GArray *store_list_tenants_with_budgets(Store *store);
