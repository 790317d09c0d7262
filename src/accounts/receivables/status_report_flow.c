#include "accounts/receivables/status_report_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/key_report.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/notices_flow.h"

/* Returns the documents, which the facts borrow. */
static GArray *complete_facts(Store *store, StatusFacts *facts)
{
    GArray *documents = store_list_documents_of(store, facts->tenant->id);
    g_autoptr(GArray) transactions = store_list_wallet_transactions(store, facts->tenant->id);
    status_facts_add_unpaid(facts, documents, transactions);
    facts->freeze_awaits_answer = facts->conditions->since_ms[CONDITION_FROZEN] &&
                                  store_freeze_awaits_answer(store, facts->tenant->id, "");
    return documents;
}

/* A leak that suspends the tenant comes first. A key that the tenant froze itself needs no banner,
 * and nor does a leak once the tenant has been resumed: `api-keys list` has those. */
static void add_frozen_keys(Context *context, const StatusFacts *facts, GArray *items)
{
    g_autoptr(GArray) all = store_list_label_suspensions(context->store, facts->tenant->id);
    for (guint i = 0; i < all->len; i++) {
        const LabelSuspension *freeze = &g_array_index(all, LabelSuspension, i);
        if ((i > 0 && label_suspensions_share_label(freeze - 1, freeze)) ||
            !(freeze->suspends_tenant || freeze->cause == SUSPENDED_BY_OPERATOR))
            continue;
        bool awaits_answer =
            store_freeze_awaits_answer(context->store, freeze->tenant, freeze->value);
        StatusItem item = {"key_frozen", .deadline_ms = NEVER_MS,
                           .arguments = key_report_arguments(facts->tenant, facts->currency, freeze,
                                                             KEY_FROZEN, awaits_answer)};
        g_array_insert_val(items, freeze->suspends_tenant ? 0 : items->len, item);
    }
}

GArray *status_report_list(Context *context, StatusFacts facts)
{
    G_GNUC_UNUSED g_autoptr(GArray) documents = complete_facts(context->store, &facts);
    GArray *items = status_report_items(&facts);
    add_frozen_keys(context, &facts, items);
    return items;
}

void status_report_send(Context *context, StatusFacts facts, const ToldStatus *before,
                        const char *title, int64_t finding)
{
    G_GNUC_UNUSED g_autoptr(GArray) documents = complete_facts(context->store, &facts);
    g_autofree char *arguments =
        status_report_change(&facts, before, finding ? "status.unusual_use" : "finding.by_hand");
    bool is_high = conditions_suspend(facts.conditions) || text_equal(title, NOTICE_UNFROZEN);
    notices_send_status(context, facts.tenant,
                        &(Notice){0, facts.tenant->id, context->now_ms, finding,
                                  is_high ? SEVERITY_HIGH : SEVERITY_MEDIUM, title, arguments});
}
