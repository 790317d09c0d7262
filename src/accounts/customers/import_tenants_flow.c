#include "accounts/customers/import_tenants_flow.h"

#include "accounts/customers/billing_start_flow.h"
#include "accounts/customers/tenant_labels_flow.h"
#include "accounts/receivables/account_flow.h"
#include "metering/evidence/attest_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/notify/lookalikes_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenant_file.h"
#include "platform/tenants/tenant_labels_sql.h"
#include "platform/tenants/tenants_sql.h"

/* A field's value as a ReplacedValue has it. The text lives in the tenant or in `space`. */
static const char *stored_text(const Tenant *tenant, const TenantField *field, ShortText *space)
{
    if (tenant_field_is_text(field))
        return TENANT_TEXT_AT(tenant, field);
    *space = decimal_format(TENANT_NUMBER_AT(tenant, field), 1, 0);
    return space->text;
}

/* Audits each field that differs, and keeps its old value. Returns whether any does. */
static bool record_differences(Context *context, const Tenant *before, const Tenant *after)
{
    bool changed = false;
    const Currency *currency = tenant_currency(context, after->id);
    for (int i = 0; i < TENANT_FIELD_COUNT; i++) {
        const TenantField *field = &tenant_fields[i];
        ShortText old_space, new_space;
        const char *old_text = tenant_field_text(before, field, currency, &old_space);
        const char *new_text = tenant_field_text(after, field, currency, &new_space);
        if (text_equal(old_text, new_text))
            continue;
        audit(context, "tenant.changed", "tenant", after->id, "field", field->name, "before",
              old_text, "after", new_text);
        change_replace(context, (ReplacedValue){after->id, field->name,
                                                stored_text(before, field, &old_space),
                                                stored_text(after, field, &new_space)});
        changed = true;
    }
    return changed;
}

static Record *zone_record(Context *context, const Tenant *tenant)
{
    Record *record = g_new(Record, 1);
    *record = record_at(RECORD_ZONE, tenant->id, context->now_ms);
    record->zone.name = zone_name(context_zone(context, tenant->timezone));
    record->zone.revision = tenant->timezone_revision;
    return record;
}

/* A closed month that has no invoice takes its bounds from the new zone, and may gain usage. */
static void mark_uninvoiced_months_changed(Context *context, const char *tenant)
{
    g_autoptr(GArray) closed = store_list_closed_months(context->store);
    g_auto(Account) account = account_load(context, tenant);
    for (guint i = 0; i < closed->len; i++) {
        Month month;
        if (month_parse(g_array_index(closed, ClosedMonth, i).period, &month, NULL) &&
            !account_invoice(&account, month))
            store_mark_changed(context->store, month_middle(month));
    }
}

/* Stores what a declaration says of a tenant. Returns whether that changes any field. */
static bool restate(Context *context, const Tenant *before, const TenantDeclaration *stated,
                    bool is_known, GPtrArray *zone_changes)
{
    Tenant after = tenant_restated(*before, stated);
    bool changed = record_differences(context, before, &after);
    after.added_ms = is_known ? after.added_ms : context->now_ms;
    store_put_tenant(context->store, &after);
    if (after.timezone_revision == before->timezone_revision)
        return changed;
    g_ptr_array_add(zone_changes, zone_record(context, &after));
    if (is_known)
        mark_uninvoiced_months_changed(context, after.id);
    return changed;
}

static void check_new_id(Import *import, guint index, const char *id)
{
    const Sheet *sheet = import->sheet;
    int64_t line = g_array_index(sheet->lines, int64_t, index);
    if (name_is_rounded_number(id))
        faults_add(&import->conflicts, line, "tenant", "\"%s\" " ROUNDED_NUMBER_CAUSE, id);
    if (index > 0 && index + 1 == sheet->values->len && name_is_of_totals(id))
        faults_add(&import->conflicts, line, "tenant",
                   "\"%s\" in the last row looks like a row of totals; delete the row or, if it is "
                   "a tenant, move it up",
                   id);
}

static Relabelled relabel(Import *import, Relabelling *relabelling, guint index)
{
    const TenantDeclaration *stated =
        &g_array_index(import->sheet->values, TenantDeclaration, index);
    const char *id = stated->tenant.id;
    if (!*stated->labels && !stated->has_all_labels)
        return (Relabelled){0};
    g_autofree char *labels = labels_merge(
        stated->labels,
        stated->has_all_labels
            ? ""
            : store_get_tenant_labels(import->context->store, id, EPOCH_LATEST).labels);
    g_autoptr(GError) error = NULL;
    if (labels_check_size(labels, &error))
        return relabelling_put(relabelling, id, labels);
    faults_add(&import->conflicts, g_array_index(import->sheet->lines, int64_t, index), NULL,
               "with those that \"%s\" has, this row %s; empty the cells of some", id,
               error->message);
    return (Relabelled){0};
}

static bool store_tenants(void *data, GError **error)
{
    Import *import = data;
    Context *context = import->context;
    import->summary = (ImportSummary){.known = import->sheet->repeats};
    g_autoptr(GPtrArray) zone_changes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(Relabelling) relabelling = relabelling_new(context);
    faults_clear(&import->conflicts);
    store_lock(context->store, "tenants");
    for (guint i = 0; i < import->sheet->values->len; i++) {
        const TenantDeclaration *stated =
            &g_array_index(import->sheet->values, TenantDeclaration, i);
        Tenant before = tenant_default(stated->tenant.id);
        bool is_known = store_get_tenant(context->store, before.id, &before);
        if (!is_known)
            change_note_new_tenant(context, before.id);
        bool changed = restate(context, &before, stated, is_known, zone_changes);
        Relabelled relabelled = relabel(import, relabelling, i);
        changed |= relabelled.is_changed;
        /* Only a billing start can be stored without being in force. */
        if (change_must_wait(context) && (changed || !is_known))
            return fail(
                error, ERROR_CONFLICT,
                "this file changes an invoiced month so much that it needs approval, and "
                "only billing starts can wait for that. Check it with a dry run and approve "
                "it, or load the billing starts by themselves");
        BillingStartChange start = {0};
        if (stated->billing_start &&
            !billing_start_put(context, before.id, stated->billing_start, &start, error))
            return false;
        changed |= start.is_changed;
        import->summary.reaching_back += relabelled.reaches_back || start.reaches_back;
        if (!is_known) {
            check_new_id(import, i, before.id);
            lookalikes_check_new_tenant(context, before.id);
        }
        import->summary.fresh += !is_known;
        import->summary.changed += is_known && changed;
        import->summary.known += is_known && !changed;
    }
    attest(context, (Attestation){BATCH_ZONES}, zone_changes);
    relabelling_commit(relabelling);
    return faults_none(&import->conflicts, ERROR_INPUT, error);
}

bool import_tenants(Import *import, GError **error)
{
    return import_write(import, CHANGE_TENANTS, store_tenants, error);
}

void tenant_restore_value(Context *context, const ReplacedValue *value)
{
    int index = TENANT_FIELD_id + 1;
    while (index < TENANT_FIELD_COUNT && !text_equal(tenant_fields[index].name, value->field))
        index++;
    const TenantField *field = &tenant_fields[index];
    Tenant tenant;
    ShortText space;
    if (index == TENANT_FIELD_COUNT || !store_get_tenant(context->store, value->subject, &tenant) ||
        !text_equal(stored_text(&tenant, field, &space), value->new_value))
        return;
    TenantDeclaration stated = {.tenant = tenant};
    stated.stated[index] = true;
    if (tenant_field_is_text(field))
        TENANT_TEXT_AT(&stated.tenant, field) = value->old_value;
    else
        TENANT_NUMBER_AT(&stated.tenant, field) = g_ascii_strtoll(value->old_value, NULL, 10);
    g_autoptr(GPtrArray) zone_changes = g_ptr_array_new_with_free_func(g_free);
    restate(context, &tenant, &stated, true, zone_changes);
    attest(context, (Attestation){BATCH_ZONES}, zone_changes);
}
