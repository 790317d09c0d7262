/* The list below is the only place that names every operation. OPERATION(x) stands for the
 * `x_operation` of an _ops file. The list is expanded three times: into declarations, into the
 * API's table, and into the table of the help, which also has the headings. */
#include "server/admin/registry.h"

// clang-format off
#define REGISTRY(GROUP, OPERATION)                                                                 \
    GROUP("Set up the store")                                                                      \
        OPERATION(init) OPERATION(settings_list) OPERATION(settings_set) \
        OPERATION(checklist)                           \
    GROUP("Tenants and who pays")                                                                  \
        OPERATION(tenants_load) OPERATION(tenants_list) OPERATION(owners_load)                     \
        OPERATION(owners_list)                                                                     \
    GROUP("Prices")                                                                                \
        OPERATION(prices_load) OPERATION(prices_list) OPERATION(prices_end)                        \
        OPERATION(prices_preview)                                                                  \
        OPERATION(contracts_load) OPERATION(contracts_list) OPERATION(aliases_load)                \
        OPERATION(aliases_list) OPERATION(meters_add) OPERATION(meters_list)                       \
    GROUP("Bring in usage")                                                                        \
        OPERATION(import_jobs) OPERATION(import_sacct) OPERATION(import_prometheus) OPERATION(import_tokens)                    \
        OPERATION(import_events) OPERATION(leases_open) OPERATION(leases_close)                    \
        OPERATION(leases_list) OPERATION(refusals_list)                                            \
    GROUP("Nodes and their agents")                                                                \
        OPERATION(nodes_invite) OPERATION(nodes_add) OPERATION(nodes_list) OPERATION(nodes_gaps)   \
        OPERATION(nodes_resend) OPERATION(nodes_retire) OPERATION(signing_keys_list)               \
        OPERATION(signing_keys_revoke) OPERATION(batches_count)                                    \
    GROUP("See usage and cost")                                                                    \
        OPERATION(overview) OPERATION(gpus_count) OPERATION(gpus_list) OPERATION(daily_spending) \
        OPERATION(spending) OPERATION(usage) OPERATION(costs) OPERATION(labels_list) OPERATION(sessions_list)          \
        OPERATION(sessions_evidence) OPERATION(allocations_list) OPERATION(events_list)            \
        OPERATION(events_sum)                                                                      \
    GROUP("Close a month and invoice")                                                             \
        OPERATION(close) OPERATION(invoices_drafts) OPERATION(invoices_list)                       \
        OPERATION(invoices_show) OPERATION(invoices_pdf) OPERATION(invoices_breakdown)             \
        OPERATION(invoices_statement)                                                              \
    GROUP("Correct a bill")                                                                        \
        OPERATION(sessions_assign) OPERATION(sessions_classify) OPERATION(adjustments_add)         \
        OPERATION(adjustments_list) OPERATION(late_data_list) OPERATION(late_data_admit)           \
        OPERATION(gaps_list) OPERATION(gaps_resolve) OPERATION(reconcile)                          \
        OPERATION(reconciliations_list) OPERATION(reconciliations_show)                            \
        OPERATION(reconciliations_documents)                                                       \
        OPERATION(invoices_approve) OPERATION(invoices_void)                                       \
    GROUP("Take something back")                                                                   \
        OPERATION(changes_list) OPERATION(changes_undo) \
        OPERATION(changes_approve) OPERATION(events_retract)                  \
    GROUP("Wallets, payments and accounting")                                                      \
        OPERATION(wallets_list) OPERATION(wallets_top_up) OPERATION(wallets_grant)                 \
        OPERATION(wallets_refund) OPERATION(payments_add) OPERATION(payments_list)                 \
        OPERATION(invoices_overdue) OPERATION(ledger_list) OPERATION(ledger_balances)              \
        OPERATION(export_focus) OPERATION(export_journal)                                          \
    GROUP("Reports")                                                                               \
        OPERATION(reports_revenue) OPERATION(reports_receivables) OPERATION(reports_liability)     \
        OPERATION(reports_utilisation) OPERATION(reports_idle) OPERATION(reports_margin)           \
        OPERATION(gpu_costs_load) OPERATION(gpu_costs_list)                                                \
    GROUP("Find abnormal usage")                                                                   \
        OPERATION(findings_list) OPERATION(findings_show) OPERATION(findings_snapshot)             \
        OPERATION(findings_resolve) OPERATION(findings_reopen) OPERATION(detect)                   \
        OPERATION(backtest) OPERATION(baselines_list) OPERATION(baselines_days)                    \
        OPERATION(mismatches_list) OPERATION(conflicts_list) OPERATION(counters_list)              \
    GROUP("Leaks, API keys and budgets")                                                           \
        OPERATION(questions_list) OPERATION(questions_answer) OPERATION(exposure_show)             \
        OPERATION(exposure_lower) OPERATION(exposure_reset)                                        \
        OPERATION(findings_cost) OPERATION(findings_credit)                                        \
        OPERATION(budgets_list) OPERATION(budgets_set) OPERATION(budgets_remove)                   \
        OPERATION(api_keys_list) OPERATION(api_keys_freeze) OPERATION(api_keys_unfreeze)           \
    GROUP("Rules")                                                                                 \
        OPERATION(rules_list) OPERATION(rules_add) OPERATION(rules_change) OPERATION(rules_set)    \
        OPERATION(rules_remove)                                                                    \
    GROUP("Stop and resume tenants")                                                               \
        OPERATION(tenants_access) OPERATION(tenants_freeze) OPERATION(tenants_unfreeze)            \
        OPERATION(tenants_status)                                                                  \
        OPERATION(bursts_add) OPERATION(bursts_list) OPERATION(bursts_remove)                      \
        OPERATION(hooks_add) OPERATION(hooks_list) OPERATION(hooks_test) OPERATION(hooks_remove)   \
    GROUP("Notifications")                                                                         \
        OPERATION(notify_add) OPERATION(notify_list) OPERATION(notify_test)                        \
        OPERATION(notify_remove) OPERATION(inbox_list) OPERATION(inbox_read)                       \
        OPERATION(inbox_count)                                                                     \
        OPERATION(outbox_list) OPERATION(outbox_send) OPERATION(outbox_retry)                      \
    GROUP("Proofs and audit")                                                                      \
        OPERATION(invoices_proof) OPERATION(proofs_verify) OPERATION(verify)                       \
        OPERATION(audit_list)                                                                      \
    GROUP("Maintain the store")                                                                    \
        OPERATION(backup) OPERATION(restore) OPERATION(archive) OPERATION(segments_list)           \
        OPERATION(expire) OPERATION(rebuild) OPERATION(migrate)                                    \
    GROUP("Access to the console and the API")                                                     \
        OPERATION(login) OPERATION(credentials_create) OPERATION(credentials_list)                 \
        OPERATION(credentials_revoke)

#define SKIP(text)
#define DECLARE(name) extern const Operation name##_operation;
#define ADDRESS(name) &name##_operation,
#define HEADING_ROW(text) {.heading = (text)},
#define OPERATION_ROW(name) {.operation = &name##_operation},

REGISTRY(SKIP, DECLARE)
const Operation *const operations[] = {REGISTRY(SKIP, ADDRESS) NULL};
const RegistryRow registry_rows[] = {REGISTRY(HEADING_ROW, OPERATION_ROW) {0}};
// clang-format on
