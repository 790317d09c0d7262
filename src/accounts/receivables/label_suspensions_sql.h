/* The suspensions of API keys and other labels that are in force. */
#pragma once

#include "accounts/receivables/label_suspension.h"
#include "platform/db/store.h"

/* Each is false if it changed nothing. The tenant, label, cause and finding identify a row. */
bool store_add_label_suspension(Store *store, const LabelSuspension *suspension);
bool store_drop_label_suspension(Store *store, const LabelSuspension *suspension);

/* Each gives an array of LabelSuspension, in order of tenant, label and cause. The first takes NULL
 * for every tenant's. */
GArray *store_list_label_suspensions(Store *store, const char *tenant);
GArray *store_list_suspensions_of_label(Store *store, const char *tenant, const char *name,
                                        const char *value);

/* The tenant's leaked keys stay frozen, but no longer suspend it. */
void store_confine_leaks_to_keys(Store *store, const char *tenant);
