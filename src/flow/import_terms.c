#include "flow/changes.h"
#include "flow/import.h"

#include "flow/account.h"
#include "flow/attest.h"
#include "flow/journal.h"
#include "intake/tenants.h"
#include "store/documents.h"
#include "store/state.h"
#include "store/tenants.h"

/* Returns whether anything differs. */
static bool audit_changes(Context *context, const Tenant *before, const Tenant *after)
{
    bool changed = false;
    for (TenantField field = 0; field < TENANT_FIELDS; field++) {
        ShortText old_space, new_space;
        const char *old_text = tenant_field_text(before, field, &old_space);
        const char *new_text = tenant_field_text(after, field, &new_space);
        if (text_equal(old_text, new_text))
            continue;
        audit(context, "tenant.changed", "tenant", after->id, "field", tenant_field_name(field),
              "before", old_text, "after", new_text);
        changed = true;
    }
    return changed;
}

static Record *zone_record(Context *context, const Tenant *tenant)
{
    Record *record = g_new(Record, 1);
    *record = record_origin(tenant->id, context->now_ms);
    record->type = RECORD_ZONE;
    record->zone = zone_name(context_zone(context, tenant->timezone));
    record->revision = tenant->timezone_revision;
    return record;
}

static bool store_tenants(void *data, GError **error G_GNUC_UNUSED)
{
    Import *import = data;
    Context *context = import->context;
    import->summary = (ImportSummary){.known = import->sheet->repeats};
    g_autoptr(GPtrArray) zone_changes = g_ptr_array_new_with_free_func(g_free);
    store_lock(context->store, "tenants");
    for (guint i = 0; i < import->sheet->values->len; i++) {
        const TenantStatement *stated = &g_array_index(import->sheet->values, TenantStatement, i);
        Tenant before = tenant_default(stated->tenant.id);
        bool is_known = store_get_tenant(context->store, before.id, &before);
        if (!is_known)
            audit(context, "tenant.created", "tenant", before.id);
        Tenant after = tenant_restated(before, stated);
        bool changed = audit_changes(context, &before, &after);
        import->summary.fresh += !is_known;
        import->summary.changed += is_known && changed;
        import->summary.known += is_known && !changed;
        store_put_tenant(context->store, &after);
        if (after.timezone_revision != before.timezone_revision)
            g_ptr_array_add(zone_changes, zone_record(context, &after));
    }
    attest(context, (Attestation){BATCH_ZONES}, zone_changes);
    return true;
}

bool import_tenants(Import *import, GError **error)
{
    return store_write(import->context->store, store_tenants, import, error);
}

static ShortText price_format(int64_t nanos)
{
    return nanos < 0 ? (ShortText){""} : decimal_format(nanos, power_of_ten(PRICE_PLACES), 0);
}

/* What applied where this price now does. `books` keeps each tenant's as it was first read. */
static int64_t nanos_in_force(Store *store, GHashTable *books, const Price *price)
{
    if (!g_hash_table_contains(books, price->tenant)) {
        g_autoptr(GArray) prices = store_list_prices_for(store, price->tenant, ROUND_LATEST);
        g_hash_table_insert(books, (char *)price->tenant, price_book_new(prices));
    }
    return price_book_span(g_hash_table_lookup(books, price->tenant), price->meter, price->sku,
                           price->from_ms)
        .nanos;
}

static void add_price(Context *context, Price price, int64_t before_nanos)
{
    price.position = store_next_number(context->store, "prices");
    store_add_price(context->store, &price);
    ShortText from = price.from_ms ? instant_format(price.from_ms, context->settings.zone)
                                   : text_excerpt("always");
    audit(context, "price.added", "meter", price.meter->name, "sku", price.sku, "before",
          price_format(before_nanos).text, "after", price_format(price.nanos).text, "tenant",
          text_is_empty(price.tenant) ? "*" : price.tenant, "from", from.text);
    g_autofree char *source = g_strdup_printf("%s on %s at %s from %s", price.meter->name,
                                              price.sku, price_format(price.nanos).text, from.text);
    changes_note_terms(context->store,
                       &(Cause){price.tenant, CAUSE_PRICE, source, {price.from_ms, NEVER_MS}});
}

static bool store_prices(void *data, GError **error G_GNUC_UNUSED)
{
    Import *import = data;
    Store *store = import->context->store;
    import->summary = (ImportSummary){.known = import->sheet->repeats};
    store_lock(store, "prices");
    g_autoptr(GHashTable) books =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)price_book_free);
    for (guint i = 0; i < import->sheet->values->len; i++) {
        const Price *price = &g_array_index(import->sheet->values, Price, i);
        int64_t standing_nanos = store_standing_price_nanos(store, price);
        if (standing_nanos == price->nanos) {
            import->summary.known++;
            continue;
        }
        add_price(import->context, *price, nanos_in_force(store, books, price));
        import->summary.fresh += standing_nanos == PRICE_MISSING;
        import->summary.changed += standing_nanos != PRICE_MISSING;
        import->summary.reaching_back +=
            price->from_ms < store_invoiced_until_ms(store, price->tenant);
    }
    return true;
}

bool import_prices(Import *import, GError **error)
{
    return store_write(import->context->store, store_prices, import, error);
}

static bool store_aliases(void *data, GError **error G_GNUC_UNUSED)
{
    Import *import = data;
    Store *store = import->context->store;
    import->summary = (ImportSummary){.known = import->sheet->repeats};
    store_lock(store, "aliases");
    for (guint i = 0; i < import->sheet->values->len; i++) {
        const Alias *alias = &g_array_index(import->sheet->values, Alias, i);
        Alias known = {.sku = ""};
        store_get_alias(store, alias->model, &known);
        if (text_equal(known.sku, alias->sku)) {
            import->summary.known++;
            continue;
        }
        ++*(*known.sku ? &import->summary.changed : &import->summary.fresh);
        import->summary.reaching_back += store_invoiced_until_ms(store, "") > 0;
        audit(import->context, "alias.changed", "model", alias->model, "before", known.sku, "after",
              alias->sku);
        store_add_alias(store, alias);
        g_autofree char *source = g_strconcat("alias of ", alias->model, NULL);
        changes_note_terms(store, &(Cause){"", CAUSE_ALIAS, source, ALL_TIME});
    }
    return true;
}

bool import_aliases(Import *import, GError **error)
{
    return store_write(import->context->store, store_aliases, import, error);
}
