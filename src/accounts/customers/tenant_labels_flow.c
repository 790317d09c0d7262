#include "accounts/customers/tenant_labels_flow.h"

#include "accounts/pricing/prices_sql.h"
#include "metering/evidence/attest_flow.h"
#include "metering/evidence/changed_days_flow.h"
#include "model/price_dates.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

struct Relabelling {
    Context *context;
    GPtrArray *records;
    GStringChunk *strings;
};

Relabelling *relabelling_new(Context *context)
{
    Relabelling *relabelling = g_new(Relabelling, 1);
    *relabelling =
        (Relabelling){context, g_ptr_array_new_with_free_func(g_free), g_string_chunk_new(1024)};
    return relabelling;
}

void relabelling_free(Relabelling *relabelling)
{
    g_ptr_array_unref(relabelling->records);
    g_string_chunk_free(relabelling->strings);
    g_free(relabelling);
}

/* The start of the time in which any of the prices depends on the label, or NEVER_MS. */
static int64_t priced_from_ms(const GArray *prices, const char *name)
{
    int64_t from_ms = NEVER_MS;
    for (guint i = 0; i < prices->len; i++) {
        const Price *price = &g_array_index(prices, Price, i);
        if (labels_have_name(price->labels, name))
            from_ms = MIN(from_ms, price_first_effect_ms(price));
    }
    return from_ms;
}

/* Audits each label that differs, and keeps its old value. Returns when bills start to differ. */
static int64_t record_differences(Context *context, const char *tenant, const char *before,
                                  const char *after)
{
    g_autoptr(GArray) prices = store_list_prices_for(context->store, tenant, EPOCH_LATEST);
    g_autofree char *both = labels_merge(after, before);
    int64_t from_ms = NEVER_MS;
    Label label;
    for (const char *rest = both; labels_next(&rest, &label);) {
        g_autofree char *name = label_name(label), *field = g_strconcat(LABEL_PREFIX, name, NULL);
        g_autofree char *old_value = labels_get(before, name), *new_value = labels_get(after, name);
        if (text_equal(old_value, new_value))
            continue;
        audit(context, "tenant.changed", "tenant", tenant, "field", field, "before", old_value,
              "after", new_value);
        change_replace(context, (ReplacedValue){tenant, field, old_value, new_value});
        from_ms = MIN(from_ms, priced_from_ms(prices, name));
    }
    return from_ms;
}

Relabelled relabelling_put(Relabelling *relabelling, const char *tenant, const char *labels)
{
    Context *context = relabelling->context;
    Store *store = context->store;
    TenantLabels before = store_get_tenant_labels(store, tenant, EPOCH_LATEST);
    if (text_equal(before.labels, labels))
        return (Relabelled){0};
    store_add_tenant_labels(
        store, &(TenantLabels){tenant, labels, before.revision + 1, store_open_epoch(store)});
    Record record = record_at(RECORD_LABELS, tenant, context->now_ms);
    record.labels.labels = labels;
    record.labels.revision = before.revision + 1;
    record = record_with_text_in(&record, relabelling->strings);
    g_ptr_array_add(relabelling->records, g_memdup2(&record, sizeof record));

    int64_t from_ms = record_differences(context, tenant, before.labels, labels);
    if (from_ms != NEVER_MS)
        changed_days_add_terms(
            context, &(Cause){tenant, CAUSE_LABELS, "the tenant's labels", {from_ms, NEVER_MS}});
    return (Relabelled){true, from_ms < store_invoiced_until_ms(store, tenant)};
}

void relabelling_commit(Relabelling *relabelling)
{
    attest(relabelling->context, (Attestation){BATCH_LABELS}, relabelling->records);
}

bool tenant_restore_label(Context *context, const ReplacedValue *value, GError **error)
{
    g_autofree char *old_label =
        labels_of_one(value->field + strlen(LABEL_PREFIX), value->old_value);
    g_autofree char *labels = labels_merge(
        old_label, store_get_tenant_labels(context->store, value->subject, EPOCH_LATEST).labels);
    if (!labels_check_size(labels, error))
        return fail_within(error, "giving %s its %s back ", value->subject, value->field);
    g_autoptr(Relabelling) relabelling = relabelling_new(context);
    relabelling_put(relabelling, value->subject, labels);
    relabelling_commit(relabelling);
    return true;
}
