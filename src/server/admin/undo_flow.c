#include "server/admin/undo_flow.h"

#include <inttypes.h>

#include "accounts/customers/import_tenants_flow.h"
#include "accounts/customers/tenant_labels_flow.h"
#include "accounts/receivables/documents_sql.h"
#include "detection/findings/response_flow.h"
#include "invoicing/reconcile/guard_flow.h"
#include "metering/evidence/changed_days_flow.h"
#include "metering/ingest/prometheus_flow.h"
#include "metering/ingest/retraction_flow.h"
#include "metering/ingest/revisions_flow.h"
#include "metering/ingest/session_class_flow.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/tenants_sql.h"
#include "server/admin/undo_sql.h"

static void audit_undone_terms(Context *context, int64_t change_id)
{
    g_autoptr(GArray) undone = store_list_undone_terms(context->store);
    for (guint i = 0; i < undone->len; i++) {
        const UndoneTerms *terms = &g_array_index(undone, UndoneTerms, i);
        if (terms->change_id == change_id)
            audit(context, "terms.undone", "id", decimal_format(change_id, 1, 0).text, "table",
                  terms->table, "first", decimal_format(terms->first_position, 1, 0).text, "last",
                  decimal_format(terms->last_position, 1, 0).text, "count",
                  decimal_format(terms->count, 1, 0).text, "epoch",
                  decimal_format(terms->epoch, 1, 0).text);
    }
}

static bool undo_terms(Context *context, const Change *change, GError **error)
{
    store_undo_terms(context->store, change->id);
    PlanlessContract contract;
    if (store_find_planless_contract(context->store, &contract))
        return fail(error, ERROR_CONFLICT,
                    "change %" PRId64 " has since put %s on its plan \"%s\", which has no other "
                    "prices; undo that change first, or load the plan's right prices",
                    contract.change_id, contract.tenant, contract.plan);
    if (!change->is_waiting)
        changed_days_add_change(context, change, "undone");
    store_forget_unbilled_causes(context->store, change->id, change->epoch);
    audit_undone_terms(context, change->id);
    return true;
}

typedef struct {
    const char *kind;
    bool (*undo_rows)(Context *context, const Change *change, GError **error);
} UndoKind;

/* Any other kind of change has only replaced values, or rows that apply while it stands. */
static const UndoKind kinds[] = {
    {CHANGE_PRICES, undo_terms},          {CHANGE_CONTRACTS, undo_terms},
    {CHANGE_ALIASES, undo_terms},         {CHANGE_OWNERS, undo_mappings},
    {CHANGE_JOBS, undo_leases},           {CHANGE_AMENDMENT, undo_leases},
    {CHANGE_TOKENS, undo_events},         {CHANGE_EVENTS, undo_events},
    {CHANGE_ASSIGNMENT, undo_assignment}, {CHANGE_RETRACTION, undo_retraction},
    {CHANGE_PROMETHEUS, undo_history},    {CHANGE_TENANTS, undo_terms},
    {CHANGE_BILLING_START, undo_terms},
};

static bool undo_rows(Context *context, const Change *change, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        if (text_equal(kinds[i].kind, change->kind))
            return kinds[i].undo_rows(context, change, error);
    return true;
}

/* A value that a later change has replaced stays as it is. That change takes over the old value, in
 * case it is undone too. */
static bool restore_values(Context *context, const Change *change, GError **error)
{
    g_autoptr(GArray) values = store_list_replaced_values(context->store, change->id);
    for (guint i = 0; i < values->len; i++) {
        const ReplacedValue *value = &g_array_index(values, ReplacedValue, i);
        ReplacedValue next;
        if (store_get_next_replacement(context->store, value, &next)) {
            next.old_value = value->old_value;
            store_put_old_value(context->store, &next);
        } else if (text_equal(value->field, FIELD_OF_CLASS)) {
            session_put_class(context, value->subject,
                              (PriceClass)g_ascii_strtoll(value->old_value, NULL, 10), CAUSE_CLASS);
        } else if (!g_str_has_prefix(value->field, LABEL_PREFIX)) {
            tenant_restore_value(context, value);
        } else if (!tenant_restore_label(context, value, error)) {
            return false;
        }
    }
    return true;
}

static void remove_tenant(Context *context, const char *tenant)
{
    g_autoptr(GArray) on_hold = store_list_documents_of(context->store, tenant);
    for (guint i = 0; i < on_hold->len; i++)
        store_drop_document_on_hold(context->store, tenant,
                                    g_array_index(on_hold, Document, i).period);
    store_drop_tenant(context->store, tenant);
    audit(context, "tenant.removed", "tenant", tenant);
}

static int64_t remove_needless_tenants(Context *context)
{
    g_autoptr(GArray) tenants = store_list_needless_tenants(context->store);
    int64_t count = 0;
    for (guint i = 0; i < tenants->len; i++) {
        const char *tenant = g_array_index(tenants, const char *, i);
        count += !text_equal(tenant, UNATTRIBUTED);
        remove_tenant(context, tenant);
    }
    return count;
}

/* Whether the finding is of two ids that look alike, and one of them is no longer in use. */
static bool has_lost_lookalike(Store *store, const Finding *finding)
{
    bool is_of_price = text_equal(finding->code, REVIEW_LOOKALIKE_PRICE);
    if (!is_of_price && !text_equal(finding->code, REVIEW_LOOKALIKE))
        return false;
    json_auto_t *arguments = json_loads(finding->arguments, 0, NULL);
    const char *other = words_argument(arguments, "other");
    return !store_get_tenant(store, finding->tenant, &(Tenant){0}) ||
           !(is_of_price ? store_has_own_prices(store, other)
                         : store_find_lookalike(store, finding->tenant, &other));
}

static void clear_lookalike_findings(Context *context)
{
    g_autoptr(GArray) open = store_list_open_findings(context->store, NULL);
    for (guint i = 0; i < open->len; i++)
        if (has_lost_lookalike(context->store, &g_array_index(open, Finding, i)))
            response_close_finding(context, &g_array_index(open, Finding, i), FINDING_CLEARED);
}

typedef struct {
    Context *context;
    Undo *undo;
} Undoing;

static bool store_undo(void *data, GError **error)
{
    Context *context = ((Undoing *)data)->context;
    Undo *undo = ((Undoing *)data)->undo;
    Change *change = &undo->change;
    if (!store_get_change(context->store, undo->change_id, change))
        return fail(error, ERROR_NOT_FOUND,
                    "there is no change %" PRId64 "; `changes list` shows the ids",
                    undo->change_id);
    undo->was_undone = change->undone_ms != 0;
    if (undo->was_undone)
        return true;
    bool was_in_force = !change->is_waiting;
    if ((was_in_force &&
         !retraction_check_not_final(context, change->span, (Month)change->final_month, error)) ||
        !undo_rows(context, change, error) || !restore_values(context, change, error))
        return fail_within(error, "change %" PRId64 " cannot be undone, because ", change->id);
    retraction_sign(context, change->run, "", "");
    if (!was_in_force)
        guard_end_wait(context, change);
    change->undone_ms = context->now_ms;
    change->undo_reason = context->reason;
    store_put_change(context->store, change);
    audit(context, "change.undone", "id", decimal_format(change->id, 1, 0).text, "kind",
          change->kind);
    undo->removed_tenants = remove_needless_tenants(context);
    clear_lookalike_findings(context);
    undo->reaches_back =
        was_in_force && change->span.from_ms < store_invoiced_until_ms(context->store, "");
    return true;
}

bool change_undo(Context *context, Undo *undo, GError **error)
{
    return store_write(context->store, store_undo, &(Undoing){context, undo}, error);
}
