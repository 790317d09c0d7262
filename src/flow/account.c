#include "flow/account.h"

#include "store/documents.h"
#include "store/evidence.h"
#include "store/tenants.h"

const Zone *context_zone(Context *context, const char *name)
{
    g_autoptr(GError) error = NULL;
    const Zone *zone = text_is_empty(name) ? context->settings.zone : zone_find(name, &error);
    if (zone)
        return zone;
    g_prefix_error(&error, "%s ", name);
    store_spoil(context->store, error);
    return context->settings.zone;
}

Account account_load(Context *context, const char *tenant)
{
    return account_load_as_of(context, tenant, ROUND_LATEST);
}

Account account_load_as_of(Context *context, const char *tenant, int64_t last_round)
{
    g_autoptr(GArray) prices = store_list_prices_for(context->store, tenant, last_round);
    g_autoptr(GArray) aliases = store_list_aliases(context->store, last_round);
    Account account = {.tenant = tenant_default(tenant),
                       .calendar.invoiced = g_array_new(false, false, sizeof(InvoicedMonth)),
                       .tariff = tariff_new(prices, aliases),
                       .documents = store_list_documents_of(context->store, tenant)};
    store_get_tenant(context->store, tenant, &account.tenant);
    account.calendar.zone = context_zone(context, account.tenant.timezone);
    for (guint i = 0; i < account.documents->len; i++) {
        const Document *document = &g_array_index(account.documents, Document, i);
        InvoicedMonth invoiced = {.range = document->range};
        if (document->revision == 0 && document_is_issued(document) &&
            month_parse(document->period, &invoiced.month, NULL))
            g_array_append_val(account.calendar.invoiced, invoiced);
    }
    return account;
}

void account_clear(Account *account)
{
    calendar_clear(&account->calendar);
    tariff_clear(&account->tariff);
    g_clear_pointer(&account->documents, g_array_unref);
}
