#include "accounts/pricing/prices_sql.h"
#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "invoicing/documents/breakdown_flow.h"
#include "invoicing/documents/focus.h"
#include "invoicing/documents/presented_flow.h"
#include "model/labels.h"
#include "model/price_dates.h"
#include "platform/kernel/grouping_call.h"
#include "platform/kernel/operation.h"

static bool give_row(void *call, const Cell *cells)
{
    return call_row(call, cells);
}

typedef struct {
    Call *call;
    const Grouping *grouping;
    GError *failure;
} Listing;

static bool give_document(const Document *document, void *data)
{
    Listing *listing = data;
    Call *call = listing->call;
    if (!document_is_issued(document) || !call_selects(call, "tenant", document->tenant) ||
        !call_selects(call, "period", document->period))
        return true;
    store_forget_text(call->context->store);
    g_auto(Presented) shown = {0};
    if (!presented_load(call->context, document, true, &shown, &listing->failure))
        return false;
    json_auto_t *details = json_loads(document->details, 0, NULL);
    const char *issuer = words_argument(details, "issuer_name");
    issuer = *issuer ? issuer : call->context->settings.issuer_name.text;
    g_auto(Account) account = account_load_as_of(call->context, document->tenant, document->epoch);
    g_autoptr(GArray) prices = store_list_prices_for(call->context->store, "", document->epoch);
    g_autoptr(GArray) resolved = prices_resolve(prices, &account.calendar);
    g_autoptr(PriceBook) list_prices = price_book_new(resolved, NULL);
    g_autoptr(GArray) transactions =
        call_is_on(call, "grants")
            ? store_list_wallet_transactions(call->context->store, document->tenant)
            : NULL;
    const Grouping *grouping = listing->grouping;
    /* The API key is among all the labels only if it is asked for. */
    bool is_by_all = !*grouping->names && !labels_have_name(grouping->filter, LABEL_API_KEY);
    g_autoptr(Breakdown) breakdown =
        breakdown_load_by_labels(call->context, &shown, is_by_all ? NULL : grouping->all_names);
    return focus_export_document(&(FocusExport){issuer, account.tariff.prices, list_prices,
                                                give_row, call, transactions, grouping->filter},
                                 &shown, breakdown);
}

static bool export_focus(Call *call, GError **error)
{
    if (!*call->context->settings.issuer_name.text)
        return fail(error, ERROR_CONFLICT,
                    "FOCUS must name the provider; run `settings set issuer_name NAME`");
    g_auto(Grouping) grouping;
    if (!grouping_read(call, &grouping, error))
        return false;
    Listing listing = {call, &grouping};
    store_visit_documents(call->context->store, give_document, &listing);
    if (listing.failure)
        g_propagate_error(error, listing.failure);
    return !listing.failure;
}

const Operation export_focus_operation = {
    .command = "export focus",
    .summary = "Export issued invoices and corrections as CSV in the FinOps format FOCUS 1.2",
    .method = "GET",
    .route = "/api/v1/exports/focus",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){
            TENANT_FILTER,
            {"period", PARAMETER_MONTH, "only this month, such as 2026-03"},
            {"grants", PARAMETER_SWITCH,
             "also give what grants paid, as credits that lower the billed cost"},
            {"by", PARAMETER_LONG_NAME, "the labels to give as tags; by default all but api_key",
             .placeholder = "NAME,..."},
            LABEL_FILTER,
            {0},
        },
    .columns = focus_columns,
    .shown = SHOWN_AS_CSV,
    .handle = export_focus,
};
