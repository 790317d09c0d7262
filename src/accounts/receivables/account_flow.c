#include "accounts/receivables/account_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "accounts/receivables/adjustments_sql.h"
#include "accounts/receivables/documents_sql.h"
#include "model/price_dates.h"
#include "platform/kernel/billing_starts_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenant_labels_sql.h"
#include "platform/tenants/tenants_sql.h"

Account account_load(Context *context, const char *tenant)
{
    return account_load_as_of(context, tenant, EPOCH_LATEST);
}

/* A month that the first release invoiced keeps that release's SKUs, until its invoice is void. A
 * void note has the epoch of the last document that it takes back. */
static void keep_first_rules(Store *store, Account *account, int64_t last_epoch)
{
    for (guint i = 0; i < account->documents->len; i++) {
        const Document *invoice = &g_array_index(account->documents, Document, i);
        if (invoice->revision > 0 || !document_is_issued(invoice) ||
            invoice->epoch > store_first_release_epoch(store))
            continue;
        bool is_void = false;
        for (const Document *later = invoice;
             later < &g_array_index(account->documents, Document, account->documents->len) &&
             text_equal(later->period, invoice->period);
             later++)
            is_void |= document_is_void_note(later) && later->epoch < last_epoch;
        if (!is_void)
            skus_keep_first_rules(account->tariff.skus, invoice->range);
    }
}

void account_reprice(Context *context, Account *account, GArray *prices, int64_t last_epoch)
{
    g_autoptr(GArray) aliases = store_list_aliases(context->store, last_epoch);
    g_autoptr(GArray) plans = g_array_new(false, false, sizeof(PlanStart));
    for (guint i = 0; i < account->contracts->len; i++) {
        const Contract *contract = &g_array_index(account->contracts, Contract, i);
        Month month;
        if (month_parse(contract->period, &month, NULL))
            g_array_append_vals(
                plans,
                &(PlanStart){calendar_month(&account->calendar, month).from_ms, contract->plan}, 1);
    }
    tariff_clear(&account->tariff);
    g_autoptr(GArray) resolved = prices_resolve(prices, &account->calendar);
    account->tariff = tariff_new(resolved, plans, aliases);
    if (price_book_labels(account->tariff.prices))
        price_book_set_tenant_labels(
            account->tariff.prices,
            store_get_tenant_labels(context->store, account->tenant.id, last_epoch).labels);
    account->tariff.billed_from_ms =
        billing_start_ms(store_get_billing_start(context->store, account->tenant.id, last_epoch),
                         &account->calendar);
    keep_first_rules(context->store, account, last_epoch);
}

/* The account takes over `documents`. */
static Account load(Context *context, const char *tenant, int64_t last_epoch, GArray *documents)
{
    Account account = {.tenant = tenant_default(tenant),
                       .currency = tenant_currency(context, tenant),
                       .calendar.invoiced = g_array_new(false, false, sizeof(InvoicedMonth)),
                       .contracts = store_list_contracts(context->store, tenant, last_epoch),
                       .documents = documents};
    store_get_tenant(context->store, tenant, &account.tenant);
    account.calendar.zone = context_zone(context, account.tenant.timezone);
    for (guint i = 0; i < account.documents->len; i++) {
        const Document *document = &g_array_index(account.documents, Document, i);
        InvoicedMonth invoiced = {.range = document->range, .timezone = document->timezone};
        if (document->revision == 0 && document_is_issued(document) &&
            month_parse(document->period, &invoiced.month, NULL))
            g_array_append_val(account.calendar.invoiced, invoiced);
    }
    g_autoptr(GArray) prices = store_list_prices_for(context->store, tenant, last_epoch);
    account_reprice(context, &account, prices, last_epoch);
    return account;
}

Account account_load_as_of(Context *context, const char *tenant, int64_t last_epoch)
{
    return load(context, tenant, last_epoch, store_list_documents_of(context->store, tenant));
}

Account account_load_prices(Context *context, const char *tenant)
{
    return load(context, tenant, EPOCH_LATEST, g_array_new(false, false, sizeof(Document)));
}

void account_clear(Account *account)
{
    calendar_clear(&account->calendar);
    tariff_clear(&account->tariff);
    g_clear_pointer(&account->contracts, g_array_unref);
    g_clear_pointer(&account->documents, g_array_unref);
}

MonthTerms account_month_terms(Context *context, const Account *account, Month month,
                               int64_t last_epoch)
{
    ShortText period = month_format(month);
    return (MonthTerms){
        account->currency, contract_of(account->contracts, period.text),
        store_list_adjustments_of(context->store, account->tenant.id, period.text, last_epoch)};
}

Range account_billed_part(Context *context, const char *tenant, Range range)
{
    if (text_equal(store_get_billing_start(context->store, tenant, EPOCH_LATEST),
                   BILLING_START_NONE))
        return range;
    g_auto(Account) account = account_load(context, tenant);
    return tariff_billed_part(&account.tariff, range);
}

const Document *account_invoice(const Account *account, Month month)
{
    return document_find_invoice(account->documents, month_format(month).text);
}

Tax account_tax(const Context *context, const Account *account, Month month)
{
    const Document *invoice = account_invoice(account, month);
    return invoice ? invoice->tax_terms
                   : (Tax){account->tenant.tax_millionths, context->settings.prices_include_tax};
}
