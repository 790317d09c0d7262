#include "ops/operation.h"

#include "format/table_writer.h"

const Operation *const operations[] = {
    &init_operation,
    &settings_list_operation,
    &settings_set_operation,
    &overview_operation,
    &spending_operation,
    &tenants_load_operation,
    &tenants_list_operation,
    &tenants_access_operation,
    &meters_add_operation,
    &meters_list_operation,
    &prices_load_operation,
    &prices_list_operation,
    &prices_preview_operation,
    &contracts_load_operation,
    &contracts_list_operation,
    &aliases_load_operation,
    &aliases_list_operation,
    &owners_load_operation,
    &owners_list_operation,
    &import_jobs_operation,
    &import_sacct_operation,
    &import_tokens_operation,
    &import_events_operation,
    &leases_open_operation,
    &leases_close_operation,
    &leases_list_operation,
    &usage_operation,
    &events_list_operation,
    &events_sum_operation,
    &conflicts_list_operation,
    &counters_list_operation,
    &holds_list_operation,
    &sessions_list_operation,
    &sessions_evidence_operation,
    &sessions_assign_operation,
    &sessions_classify_operation,
    &mismatches_list_operation,
    &overdue_list_operation,
    &overdue_admit_operation,
    &reconcile_operation,
    &reconciliations_list_operation,
    &reconciliations_show_operation,
    &gaps_list_operation,
    &gaps_resolve_operation,
    &detect_operation,
    &backtest_operation,
    &findings_list_operation,
    &findings_show_operation,
    &findings_snapshot_operation,
    &findings_resolve_operation,
    &baselines_list_operation,
    &baselines_days_operation,
    &rules_list_operation,
    &rules_set_operation,
    &rules_remove_operation,
    &tenants_freeze_operation,
    &tenants_unfreeze_operation,
    &bursts_add_operation,
    &bursts_list_operation,
    &bursts_remove_operation,
    &notify_add_operation,
    &notify_list_operation,
    &notify_test_operation,
    &notify_remove_operation,
    &inbox_list_operation,
    &inbox_read_operation,
    &close_operation,
    &invoices_list_operation,
    &invoices_drafts_operation,
    &invoices_overdue_operation,
    &invoices_show_operation,
    &invoices_pdf_operation,
    &invoices_statement_operation,
    &invoices_approve_operation,
    &invoices_proof_operation,
    &adjustments_add_operation,
    &adjustments_list_operation,
    &wallets_list_operation,
    &wallets_top_up_operation,
    &wallets_grant_operation,
    &wallets_refund_operation,
    &payments_add_operation,
    &payments_list_operation,
    &hooks_add_operation,
    &hooks_list_operation,
    &hooks_test_operation,
    &hooks_remove_operation,
    &outbox_list_operation,
    &outbox_send_operation,
    &ledger_list_operation,
    &ledger_balances_operation,
    &export_focus_operation,
    &export_journal_operation,
    &audit_list_operation,
    &verify_operation,
    &proofs_verify_operation,
    &rebuild_operation,
    &backup_operation,
    &restore_operation,
    &seal_operation,
    &segments_list_operation,
    &expire_operation,
    &migrate_operation,
    &tokens_create_operation,
    &tokens_list_operation,
    &tokens_revoke_operation,
    &login_operation,
    &nodes_invite_operation,
    &nodes_add_operation,
    &nodes_list_operation,
    &nodes_gaps_operation,
    &nodes_resend_operation,
    &nodes_retire_operation,
    &keys_list_operation,
    &keys_revoke_operation,
    &batches_count_operation,
    NULL,
};

/* In the order of DateOrder, after the unstated one. */
static const char *const date_orders[] = {"dmy", "mdy", NULL};

static const Parameter of_files[] = {
    {"timezone", PARAMETER_ZONE, "zone of times that have no offset; else the store's"},
    {"encoding", PARAMETER_NAME, "for a file that is not in UTF-8, such as GB18030"},
    {"date-order", PARAMETER_CHOICE, "how to read a date such as 03/04/2026", date_orders},
    {0},
};

static const Parameter of_pages[] = {
    {"limit", PARAMETER_COUNT, "at most this many rows"},
    {"after", PARAMETER_TEXT, "go on from this cursor, which the page before gave",
     .placeholder = "CURSOR"},
    {0},
};

static const Parameter of_columns[] = {
    {"format", PARAMETER_CHOICE, "table is for people; csv and json are exact", format_names},
    {0},
};

static void append_all(GArray *all, const Parameter *parameters)
{
    for (; parameters && parameters->name; parameters++)
        g_array_append_vals(all, parameters, 1);
}

static void append_settings(GArray *all)
{
    static const char *const placeholders[] = {
        [SETTING_CURRENCY] = "CODE", [SETTING_ZONE] = "ZONE",      [SETTING_COUNT] = "N",
        [SETTING_LIMIT] = "N|none",  [SETTING_LANGUAGE] = "en|zh", [SETTING_TEXT] = "TEXT"};
    for (const Setting *setting = settings_table; setting < settings_table + SETTINGS_COUNT;
         setting++) {
        g_autofree char *flag = g_strdelimit(g_strdup(setting->name), "_", '-');
        Parameter parameter = {g_intern_string(flag),
                               setting->type == SETTING_SWITCH ? PARAMETER_SWITCH : PARAMETER_TEXT,
                               setting->help, .default_text = setting->default_text,
                               .placeholder = placeholders[setting->type]};
        g_array_append_val(all, parameter);
    }
}

static bool has_reason(const Parameter *parameters)
{
    for (; parameters && parameters->name; parameters++)
        if (text_equal(parameters->name, "reason"))
            return true;
    return false;
}

bool operation_takes_file(const Operation *operation)
{
    return operation->parameters && operation->parameters[0].type == PARAMETER_FILE;
}

GArray *operation_parameters(const Operation *operation)
{
    GArray *all = g_array_new(false, false, sizeof(Parameter));
    append_all(all, operation->parameters);
    if (operation->store_use == STORE_MADE)
        append_settings(all);
    if (operation->store_use == STORE_CHANGED && !has_reason(operation->parameters))
        append_all(all, (const Parameter[]){OPTIONAL_REASON, {0}});
    if (operation_takes_file(operation) && !operation->parameters[0].media_type)
        append_all(all, of_files);
    append_all(all, operation->columns && operation->store_use == STORE_READ ? of_pages : NULL);
    append_all(all, operation->columns ? of_columns : NULL);
    return all;
}
