#include "invoicing/documents/invoice_lists_call.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallet.h"
#include "accounts/receivables/wallets_sql.h"
#include "invoicing/documents/invoices_call.h"
#include "invoicing/documents/presented_flow.h"

/* After this many, reading all that was ever paid is quicker than a query for each tenant. */
enum {
    SINGLE_QUERIES_MAX = 120
};

typedef struct {
    Call *call;
    int64_t overdue_at_ms; /* 0 to list those that are not overdue too */
    int single_queries;
    GHashTable *paid_by_document; /* NULL until it is needed */
    GError *failure;
} Listing;

/* An array of Dues, for one tenant's documents of one month. */
static GArray *read_dues(Listing *listing, const GArray *month)
{
    Store *store = listing->call->context->store;
    if (++listing->single_queries <= SINGLE_QUERIES_MAX) {
        g_autoptr(GArray) transactions =
            store_list_wallet_transactions(store, g_array_index(month, Document, 0).tenant);
        return dues_of(month, transactions);
    }
    if (!listing->paid_by_document)
        listing->paid_by_document = store_sum_paid_by_document(store);
    g_autoptr(GArray) sums = g_array_new(false, false, sizeof(WalletTransaction));
    for (guint i = 0; i < month->len; i++) {
        const char *number = g_array_index(month, Document, i).number;
        const int64_t *paid = g_hash_table_lookup(listing->paid_by_document, number);
        if (paid)
            g_array_append_vals(sums, &(WalletTransaction){.amount = *paid, .document = number}, 1);
    }
    return dues_of(month, sums);
}

static bool is_wanted(const Listing *listing, const Document *document)
{
    const Call *call = listing->call;
    return (!listing->overdue_at_ms || document->due_ms <= listing->overdue_at_ms) &&
           !(document_is_issued(document) && call_is_on(call, "held")) &&
           (call_finds(call, document->number) || call_finds(call, document->tenant) ||
            call_finds(call, document->tenant_name));
}

static bool list_tenants_month(const GArray *month, void *data)
{
    Listing *listing = data;
    g_autoptr(GArray) dues = NULL;
    for (guint i = 0; i < month->len; i++) {
        const Document *document = &g_array_index(month, Document, i);
        if (!is_wanted(listing, document))
            continue;
        dues = dues ? dues : read_dues(listing, month);
        if (listing->overdue_at_ms && g_array_index(dues, Dues, i).due <= 0)
            continue;
        g_auto(Presented) shown = {0};
        if (!presented_in_month(listing->call->context, document, month, dues, &shown,
                                &listing->failure) ||
            !invoices_give_row(listing->call, &shown))
            return false;
    }
    return true;
}

static bool list_period(Listing *listing, const char *period)
{
    Store *store = listing->call->context->store;
    const char *tenant = call_text(listing->call, "tenant");
    if (!tenant)
        return store_visit_tenants_documents(store, period, list_tenants_month, listing);
    g_autoptr(GArray) documents = store_list_documents_in(store, tenant, period);
    return list_tenants_month(documents, listing);
}

static void list_periods(Listing *listing)
{
    Call *call = listing->call;
    bool backwards = call_is_on(call, "newest-first");
    const char *first = call_first_text(call);
    g_autofree char *period = g_strdup(backwards && !*first ? "9999" : first);
    while (period && list_period(listing, period)) {
        g_autofree char *done = period;
        period = store_next_document_period(call->context->store, done, backwards);
    }
}

static bool list_documents(Listing listing, GError **error)
{
    const Argument *period = call_argument(listing.call, "period");
    if (period)
        list_period(&listing, month_format(period->month).text);
    else
        list_periods(&listing);
    g_clear_pointer(&listing.paid_by_document, g_hash_table_unref);
    if (listing.failure)
        g_propagate_error(error, listing.failure);
    return !listing.failure;
}

bool invoices_list(Call *call, GError **error)
{
    return list_documents((Listing){call, call_is_on(call, "overdue") ? call->now_ms : 0}, error);
}

bool invoices_list_overdue(Call *call, GError **error)
{
    Listing listing = {call, call->now_ms};
    return call_instant(call, "at", call->context->settings.zone, &listing.overdue_at_ms, error) &&
           list_documents(listing, error);
}
