/* An account: one tenant with its currency, months, prices, contracts and documents. */
#pragma once

#include "accounts/pricing/rating.h"
#include "model/tenant.h"
#include "platform/kernel/context.h"

typedef struct {
    Tenant tenant;
    const Currency *currency;
    Calendar calendar;
    Tariff tariff;
    GArray *contracts; /* of Contract, in order of period */
    GArray *documents; /* of Document, in order of period and revision */
} Account;

/* Its text lasts until the store's next transaction. An unknown tenant has the defaults. */
Account account_load(Context *context, const char *tenant);

/* With the terms of this epoch and those before. */
Account account_load_as_of(Context *context, const char *tenant, int64_t last_epoch);

/* For looking up a price. It leaves out the documents, so its cost does not grow with them. */
Account account_load_prices(Context *context, const char *tenant);

/* Replaces the account's prices. Takes an array of stored Price in the order of loading. */
void account_reprice(Context *context, Account *account, GArray *prices, int64_t last_epoch);

void account_clear(Account *account);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Account, account_clear)

MonthTerms account_month_terms(Context *context, const Account *account, Month month,
                               int64_t last_epoch);

/* As tariff_billed_part(), for a caller that has no account. */
Range account_billed_part(Context *context, const char *tenant, Range range);

/* The month's invoice, or NULL until it is issued and while it is void. */
const Document *account_invoice(const Account *account, Month month);

/* The tax terms of the month's invoice or, until it is issued, the tenant's present ones. */
Tax account_tax(const Context *context, const Account *account, Month month);

/* Take this lock before writing a tenant's documents or wallet transactions. It covers all months,
 * because a month takes its bounds from its invoiced neighbours. */
static inline void account_lock_months(Store *store, const char *tenant)
{
    store_lock(store, "months of %s", tenant);
}
