/* An operation is declared once. Its command, route, parsing, help, completion, OpenAPI entry and
 * access checks all derive from the declaration. */
#pragma once

#include "flow/access.h"
#include "format/cell.h"
#include "ops/parameter.h"

typedef struct Call Call;

#define DEFAULT_ADDRESS "127.0.0.1:8480"
#define EVENTS_ROUTE "/api/v1/events"
#define ACCESS_ROUTE "/api/v1/tenants/{tenant}/access"

#define FOR_ADMINS (1U << ROLE_ADMIN)
#define FOR_WRITERS (FOR_ADMINS | 1U << ROLE_INGEST)
#define FOR_READERS (FOR_ADMINS | 1U << ROLE_VIEWER)
/* A tenant's token is held to its own value of the parameter `tenant`. */
#define FOR_READERS_AND_THE_TENANT (FOR_READERS | 1U << ROLE_TENANT)

typedef enum {
    STORE_READ,    /* the handler runs inside one snapshot */
    STORE_CHANGED, /* the handler calls flows, which make their own transactions */
    STORE_MADE,    /* the handler gets no context; each setting is a parameter */
    STORE_UNOPENED,
} StoreUse;

/* What a person sees of the rows. CSV and JSON always give them all. */
typedef enum {
    SHOWN_AS_TABLE,
    SHOWN_BARE,    /* the first cell alone */
    SHOWN_AS_NOTE, /* nothing, since a message says it */
    SHOWN_AS_CSV,  /* and so do programs, unless they ask for another format */
} Shown;

typedef enum {
    URGENCY_USUAL,
    URGENCY_INGEST, /* it brings in usage, and waits behind no other kind */
    URGENCY_LOW,    /* a server may repeat a recent first page */
} Urgency;

typedef struct {
    const char *command; /* one word or two */
    const char *summary;
    const char *method, *route; /* NULL for the command line only; {name} is a parameter */
    unsigned roles;
    StoreUse store_use;
    const Parameter *parameters; /* may be NULL */
    const Column *columns;       /* may be NULL */
    const char *media_type;      /* of what it writes, if that is not rows */
    const char *extras;          /* members of its JSON beside "data", as "name:type name:type" */
    Shown shown;
    Urgency urgency;
    bool (*handle)(Call *call, GError **error);
} Operation;

/* In the order of the help. Ends with NULL. */
extern const Operation *const operations[];

/* An array of Parameter: the declared ones, and those that a change, a table, or columns
 * bring. */
GArray *operation_parameters(const Operation *operation);

bool operation_takes_file(const Operation *operation);

/* For the files that declare operations. */
extern const Operation init_operation, tenants_load_operation, tenants_list_operation,
    prices_load_operation, prices_list_operation, aliases_load_operation, aliases_list_operation,
    owners_load_operation, owners_list_operation, import_jobs_operation, import_sacct_operation,
    import_tokens_operation, leases_open_operation, leases_close_operation, leases_list_operation,
    usage_operation, holds_list_operation, sessions_assign_operation, mismatches_list_operation,
    close_operation, invoices_list_operation, invoices_show_operation, ledger_list_operation,
    audit_list_operation, tokens_create_operation, tokens_list_operation, tokens_revoke_operation,
    nodes_invite_operation, nodes_add_operation, nodes_list_operation, nodes_gaps_operation,
    nodes_resend_operation, nodes_retire_operation, keys_list_operation, keys_revoke_operation,
    batches_count_operation, settings_list_operation, settings_set_operation, meters_add_operation,
    meters_list_operation, import_events_operation, events_list_operation, conflicts_list_operation,
    counters_list_operation, overdue_list_operation, reconcile_operation,
    reconciliations_list_operation, reconciliations_show_operation, detect_operation,
    backtest_operation, findings_list_operation, findings_show_operation,
    findings_snapshot_operation, findings_resolve_operation, baselines_list_operation,
    rules_list_operation, rules_set_operation, rules_remove_operation, tenants_freeze_operation,
    tenants_unfreeze_operation, bursts_add_operation, bursts_list_operation,
    bursts_remove_operation, notify_add_operation, notify_list_operation, notify_test_operation,
    notify_remove_operation, inbox_list_operation, inbox_read_operation, gaps_list_operation,
    gaps_resolve_operation, adjustments_add_operation, adjustments_list_operation,
    invoices_approve_operation, invoices_proof_operation, verify_operation, rebuild_operation,
    backup_operation, restore_operation, prices_preview_operation, contracts_load_operation,
    contracts_list_operation, sessions_classify_operation, tenants_access_operation,
    invoices_drafts_operation, invoices_overdue_operation, invoices_pdf_operation,
    invoices_statement_operation, wallets_list_operation, wallets_top_up_operation,
    wallets_grant_operation, wallets_refund_operation, payments_add_operation,
    payments_list_operation, hooks_add_operation, hooks_list_operation, hooks_test_operation,
    hooks_remove_operation, outbox_list_operation, outbox_send_operation, ledger_balances_operation,
    export_focus_operation, export_journal_operation, overview_operation, spending_operation,
    events_sum_operation, sessions_list_operation, sessions_evidence_operation,
    baselines_days_operation, proofs_verify_operation, login_operation, overdue_admit_operation,
    seal_operation, segments_list_operation, expire_operation, migrate_operation;

#define FILE_PARAMETER(columns_text)                                                               \
    {                                                                                              \
        "file", PARAMETER_FILE, "a table with the columns " columns_text, .required = true,        \
                                                                          .positional = true       \
    }
#define TENANT_FILTER                                                                              \
    {                                                                                              \
        "tenant", PARAMETER_TENANT, "only this tenant"                                             \
    }
// clang-format off
#define OPTIONAL_REASON {"reason", PARAMETER_NAME, "for the audit log", .placeholder = "TEXT"}
#define REQUIRED_REASON(help)                                                                      \
    {"reason", PARAMETER_NAME, help, .placeholder = "TEXT", .required = true}
#define NEWEST_FIRST {"newest-first", PARAMETER_SWITCH, "start with the latest"}
#define SEARCH(what) {"search", PARAMETER_NAME, "only those with this in their " what, .placeholder = "TEXT"}
#define IN_LANGUAGE {"language", PARAMETER_LANGUAGE, "of the sentences; else English", .placeholder = "en|zh"}
#define RANGE_FILTER                                                                               \
    {"from", PARAMETER_TIME, "only what goes on after this time"},                                 \
    {"to", PARAMETER_TIME, "only what starts before this time"}
// clang-format on
