#include "accounts/pricing/import_prices_flow.h"

#include "accounts/pricing/price_remarks.h"
#include "accounts/pricing/prices_sql.h"
#include "metering/evidence/changed_days_flow.h"
#include "metering/live/labelled_sums_flow.h"
#include "model/document.h"
#include "model/price_dates.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/import_flow.h"
#include "platform/notify/lookalikes_flow.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

/* The schedule that a new price replaces, for the audit log. `books` caches each tenant's book. */
static Schedule in_force(const Context *context, GHashTable *books, const Price *price)
{
    if (!g_hash_table_contains(books, price->tenant)) {
        g_autoptr(GArray) prices =
            store_list_prices_for(context->store, price->tenant, EPOCH_LATEST);
        g_autoptr(GArray) resolved = prices_resolve(prices, &(Calendar){context->settings.zone});
        g_hash_table_insert(books, (char *)price->tenant, price_book_new(resolved, NULL));
    }
    return price_book_span(
               price_book_for(g_hash_table_lookup(books, price->tenant), price->labels, NULL),
               price->meter, price->sku, (PriceClass)price->price_class, price->from_ms)
        .schedule;
}

/* `verify` compares these entries with the stored prices. */
static void audit_schedule(Context *context, Schedule schedule, Schedule replaced)
{
    const Price *price = schedule.tiers;
    const Zone *zone = context->settings.zone;
    g_autofree char *sku = price_describe_sku(price);
    bool has_end = price->until_ms || price->until_month;
    g_autofree char *before = schedule_describe(replaced), *after = schedule_describe(schedule);
    audit(context,
          price->nanos == PRICE_END_ROW ? "price.ended"
          : has_end                     ? "price.added_until"
                                        : "price.added",
          "meter", price->meter->name, "sku", sku, "before", before, "after", after, "tenant",
          *price->tenant ? price->tenant : "*", "from",
          price_date_format(price->from_ms, price->from_month, zone).text, "plan",
          *price->plan ? price->plan : "*", "class", class_name(price->price_class), "month_start",
          price->from_month ? instant_format(price->from_ms, zone).text : "", "until",
          has_end ? price_date_format(price->until_ms, price->until_month, zone).text : "");
}

static void add_schedule(Context *context, Schedule schedule, Schedule replaced)
{
    for (size_t i = 0; i < schedule.count; i++) {
        Price tier = schedule.tiers[i];
        tier.position = store_next_number(context->store, "prices");
        tier.change_id = context->change->id;
        store_add_price(context->store, &tier);
    }
    const Price *price = schedule.tiers;
    audit_schedule(context, schedule, replaced);
    ShortText from = price_date_format(price->from_ms, price->from_month, context->settings.zone);
    /* Any tenant's correction may quote this text, so it leaves out a plan's amounts. */
    bool is_end = price->nanos == PRICE_END_ROW, has_amounts = !is_end && !*price->plan;
    g_autofree char *amounts = schedule_describe(schedule), *sku = price_describe_sku(price);
    g_autofree char *source =
        g_strdup_printf("%s on %s%s%s from %s", price->meter->name, sku,
                        is_end        ? " ended"
                        : has_amounts ? " at "
                                      : "",
                        has_amounts ? text_excerpt(amounts).text : "", from.text);
    changed_days_add_terms(
        context,
        &(Cause){price->tenant, CAUSE_PRICE, source, {price_first_effect_ms(price), NEVER_MS}});
}

static Schedule last_schedule(const GArray *prices)
{
    Schedule last = {0};
    for (guint i = 0; i < prices->len; i += (guint)last.count)
        last = schedule_at(prices, i);
    return last;
}

static bool has_end_rows(const GArray *prices)
{
    for (guint i = 0; i < prices->len; i++)
        if (g_array_index(prices, Price, i).nanos == PRICE_END_ROW)
            return true;
    return false;
}

static bool check_end_rows(Import *import, GError **error)
{
    if (!has_end_rows(import->sheet->values))
        return true;
    g_autoptr(GArray) stored = store_list_prices(import->context->store);
    faults_clear(&import->conflicts);
    price_remarks_find_idle_ends(import->sheet, stored, &import->conflicts);
    return faults_none(&import->conflicts, ERROR_INPUT, error);
}

static bool store_prices(void *data, GError **error)
{
    Import *import = data;
    Store *store = import->context->store;
    ImportSummary *summary = &import->summary;
    *summary = (ImportSummary){.known = import->sheet->repeats};
    store_lock(store, "prices");
    g_autoptr(GHashTable) books =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)price_book_free);
    g_autoptr(GHashTable) priced_tenants = g_hash_table_new(g_str_hash, g_str_equal);
    Schedule stated = {0};
    for (guint i = 0; i < import->sheet->values->len; i += (guint)stated.count) {
        stated = schedule_at(import->sheet->values, i);
        int64_t rows = (int64_t)stated.count;
        g_autoptr(GArray) like = store_list_prices_like(store, stated.tiers);
        Schedule stored = last_schedule(like);
        if (schedule_equal(stored, stated) && price_has_same_dates(stored.tiers, stated.tiers)) {
            summary->known += rows;
            continue;
        }
        add_schedule(import->context, stated,
                     stored.count > 0 || *stated.tiers->plan
                         ? stored
                         : in_force(import->context, books, stated.tiers));
        if (*stated.tiers->tenant && g_hash_table_add(priced_tenants, (char *)stated.tiers->tenant))
            lookalikes_check_priced_tenant(import->context, stated.tiers->tenant);
        *(stored.count > 0 ? &summary->changed : &summary->fresh) += rows;
        if (price_first_effect_ms(stated.tiers) <
            store_invoiced_until_ms(store, stated.tiers->tenant))
            summary->reaching_back += rows;
    }
    return check_end_rows(import, error) &&
           labelled_sums_follow_prices(import->context, import->sheet->values, error);
}

static bool remark_on_prices(void *data, GError **error G_GNUC_UNUSED)
{
    Import *import = data;
    g_autoptr(GArray) stored = store_list_prices(import->context->store);
    price_remarks_add(import->sheet, stored, import->summary.change_id);
    return true;
}

bool import_prices(Import *import, GError **error)
{
    if (!import_write(import, CHANGE_PRICES, store_prices, error))
        return false;
    /* The file is stored by now, so a failure to remark is no failure of the import. */
    IGNORE_RESULT(store_read(import->context->store, remark_on_prices, import, NULL));
    return true;
}

static void take_contract(Import *import, const Contract *stated)
{
    Context *context = import->context;
    ImportSummary *summary = &import->summary;
    g_autoptr(GArray) contracts =
        store_list_contracts(context->store, stated->tenant, EPOCH_LATEST);
    Contract stored = contract_of(contracts, stated->period);
    const Currency *currency = tenant_currency(context, stated->tenant);
    g_autofree char *before = contract_describe(&stored, currency);
    g_autofree char *after = contract_describe(stated, currency);
    bool is_known = text_equal(stored.period, stated->period);
    if (is_known && text_equal(before, after)) {
        summary->known++;
        return;
    }
    ++*(is_known ? &summary->changed : &summary->fresh);
    store_add_contract(context->store, stated, context->change->id);
    audit(context, "contract.added", "tenant", stated->tenant, "period", stated->period, "before",
          before, "after", after);
    Month month = month_of_period(stated->period);
    Range span = {month_middle(month).from_ms, NEVER_MS};
    summary->reaching_back += span.from_ms < store_closed_until_ms(context->store);
    g_autofree char *source = g_strconcat("contract from ", stated->period, NULL);
    changed_days_add_terms(context, &(Cause){stated->tenant, CAUSE_CONTRACT, source, span});
}

static bool store_contracts(void *data, GError **error)
{
    Import *import = data;
    Store *store = import->context->store;
    const Sheet *sheet = import->sheet;
    import->summary = (ImportSummary){.known = sheet->repeats};
    faults_clear(&import->conflicts);
    store_lock(store, "prices");
    for (guint i = 0; i < sheet->values->len; i++) {
        const Contract *contract = &g_array_index(sheet->values, Contract, i);
        int64_t line = g_array_index(sheet->lines, int64_t, i);
        Tenant known;
        if (!store_get_tenant(store, contract->tenant, &known))
            faults_add(&import->conflicts, line, "tenant",
                       "\"%s\" is not known; add it with `tenants load`", contract->tenant);
        else if (*contract->plan && !store_has_plan(store, contract->plan))
            faults_add(&import->conflicts, line, "plan",
                       "\"%s\" has no prices; load them first with `prices load`", contract->plan);
        else
            take_contract(import, contract);
    }
    return faults_none(&import->conflicts, ERROR_INPUT, error);
}

bool import_contracts(Import *import, GError **error)
{
    return import_write(import, CHANGE_CONTRACTS, store_contracts, error);
}
