#include "accounts/receivables/status_report_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "platform/notify/notices_flow.h"

/* Returns the documents, which the facts borrow. */
static GArray *load_unpaid(Store *store, StatusFacts *facts)
{
    GArray *documents = store_list_documents_of(store, facts->tenant->id);
    g_autoptr(GArray) transactions = store_list_wallet_transactions(store, facts->tenant->id);
    status_facts_add_unpaid(facts, documents, transactions);
    return documents;
}

GArray *status_report_list(Context *context, StatusFacts facts)
{
    G_GNUC_UNUSED g_autoptr(GArray) documents = load_unpaid(context->store, &facts);
    return status_report_items(&facts);
}

void status_report_send(Context *context, StatusFacts facts, const ToldStatus *before,
                        const char *title, int64_t finding)
{
    G_GNUC_UNUSED g_autoptr(GArray) documents = load_unpaid(context->store, &facts);
    g_autofree char *arguments =
        status_report_change(&facts, before, finding ? "status.unusual_use" : "finding.by_hand");
    bool is_high = conditions_suspend(facts.conditions) || text_equal(title, NOTICE_UNFROZEN);
    notices_send_status(context, facts.tenant,
                        &(Notice){0, facts.tenant->id, context->now_ms, finding,
                                  is_high ? SEVERITY_HIGH : SEVERITY_MEDIUM, title, arguments});
}
