#include "invoicing/reports/margin_flow.h"

#include "accounts/receivables/account_flow.h"
#include "invoicing/reports/availability_flow.h"
#include "invoicing/reports/gpu_costs_sql.h"
#include "invoicing/reports/gpu_models.h"
#include "invoicing/reports/gpu_use_flow.h"
#include "invoicing/reports/revenue.h"
#include "invoicing/reports/revenue_flow.h"
#include "invoicing/reports/subtotals.h"
#include "record/record.h"

typedef struct {
    Context *context;
    const MarginQuery *query;
    GArray *costs;
    GHashTable *tied; /* by served model in lower case, the Subtotals of its GPU time by SKU */

    /* Of the stretch of time that is being read. */
    const char *tenant;
    int64_t from_ms;
    GpuModels *fleet_models, *billed_models;
    Subtotals *unsold; /* by SKU and short name */
} Reader;

/* Gives the part, with the cost of its GPU time. */
static void give_gpu_time(const Reader *reader, MarginPart part, const GpuModel *model)
{
    const GpuCost *cost =
        gpu_costs_find(reader->costs, model->sku, model->short_name, reader->from_ms);
    part.currency = reader->context->settings.store_currency.code;
    part.cost = cost ? part.gpu_time * cost->nanos : 0;
    part.lacks_cost = !cost;
    reader->query->visit(&part, reader->query->data);
}

static void tie(const Reader *reader, const MarginPart *part)
{
    g_autofree char *served = g_ascii_strdown(part->served, -1);
    Subtotals *by_sku = g_hash_table_lookup(reader->tied, served);
    if (!by_sku)
        g_hash_table_insert(reader->tied, g_steal_pointer(&served), by_sku = subtotals_new());
    *subtotals_at(by_sku, KEY(part->sku)) += part->gpu_time;
}

/* The row is that of the SKU which the tenant is billed for, so that it meets its revenue. */
static void add_sold(const GpuUse *use, void *data)
{
    const Reader *reader = data;
    const GpuModel *model = gpu_models_find(reader->fleet_models, use->model);
    g_autofree char *served = labels_get(use->labels, reader->query->served_label);
    MarginPart part = {reader->tenant, gpu_models_find(reader->billed_models, use->model)->sku,
                       served, use->labels, .gpu_time = use->sold * model->parts};
    if (*served)
        tie(reader, &part);
    give_gpu_time(reader, part, model);
}

static void read_sold(Reader *reader, const Account *account, Range range)
{
    g_autoptr(GpuModels) billed_models = gpu_models_new(&account->tariff, range.from_ms);
    reader->tenant = account->tenant.id;
    reader->billed_models = billed_models;
    gpu_use_visit(reader->context, reader->tenant,
                  &(GpuUseQuery){range, true, .visit = add_sold, reader});
}

static void add_unsold(const Reader *reader, const char *name, Wide gpu_time)
{
    const GpuModel *model = gpu_models_find(reader->fleet_models, name);
    *subtotals_at(reader->unsold, KEY(subtotals_spell_sku(reader->unsold, model->sku),
                                      subtotals_spell_sku(reader->unsold, model->short_name))) +=
        gpu_time * model->parts;
}

static void add_available(const char *node G_GNUC_UNUSED, const InventoryGpu *gpu,
                          Availability availability, void *reader)
{
    if (availability.available_ms > 0)
        add_unsold(reader, gpu->model, (Wide)availability.available_ms * WHOLE_GPU);
}

static void subtract_sold(const GpuUse *use, void *reader)
{
    add_unsold(reader, use->model, -use->sold);
}

/* A model of which more was sold than agents reported has no known unsold time. */
static void read_unsold(Reader *reader, const Account *account G_GNUC_UNUSED, Range range)
{
    g_autoptr(Subtotals) unsold = subtotals_new();
    reader->unsold = unsold;
    availability_visit(reader->context, range, add_available, reader);
    for (const char *const *tenant = reader->query->tenants; *tenant && subtotals_rows(unsold)->len;
         tenant++)
        gpu_use_visit(reader->context, *tenant,
                      &(GpuUseQuery){range, .visit = subtract_sold, reader});
    const GPtrArray *rows = subtotals_rows(unsold);
    for (guint i = 0; i < rows->len; i++) {
        const SumRow *row = rows->pdata[i];
        if (row->sums[0] >= 0)
            give_gpu_time(reader, (MarginPart){NULL, row->key[0], "", "", .gpu_time = row->sums[0]},
                          &(GpuModel){row->key[0], row->key[1]});
    }
}

/* Reads the billed part of the account's month, in stretches in which no cost changes, and no price
 * that could give a GPU another SKU. */
static void read_month(Reader *reader, const char *tenant, Month month,
                       void (*read)(Reader *reader, const Account *account, Range range))
{
    Context *context = reader->context;
    g_auto(Account) account = account_load(context, tenant);
    g_auto(Account) list_prices = account_load_prices(context, "");
    g_autoptr(GArray) costs = store_list_gpu_costs(context->store);
    reader->costs = costs;
    Range rest = tariff_billed_part(&account.tariff, calendar_month(&account.calendar, month));
    while (!range_is_empty(rest)) {
        int64_t cut_ms = MIN(gpu_costs_next_change_ms(costs, rest.from_ms),
                             price_book_next_change_ms(account.tariff.prices, rest.from_ms));
        g_autoptr(GpuModels) fleet_models = gpu_models_new(&list_prices.tariff, rest.from_ms);
        reader->from_ms = rest.from_ms;
        reader->fleet_models = fleet_models;
        read(reader, &account, (Range){rest.from_ms, MIN(cut_ms, rest.to_ms)});
        rest.from_ms = cut_ms;
    }
}

static void give_served_revenue(const Reader *reader, MarginPart part)
{
    g_autofree char *served = g_ascii_strdown(part.served, -1);
    Subtotals *by_sku = g_hash_table_lookup(reader->tied, served);
    if (!by_sku) {
        reader->query->visit(&part, reader->query->data);
        return;
    }
    const GPtrArray *rows = subtotals_rows(by_sku);
    g_autofree Wide *weights = g_new(Wide, rows->len);
    g_autofree int64_t *shares = g_new(int64_t, rows->len);
    for (guint i = 0; i < rows->len; i++)
        weights[i] = ((const SumRow *)rows->pdata[i])->sums[0];
    lines_apportion(part.revenue, weights, rows->len, shares);
    for (guint i = 0; i < rows->len; i++) {
        part.sku = ((const SumRow *)rows->pdata[i])->key[0];
        part.revenue = shares[i];
        reader->query->visit(&part, reader->query->data);
    }
}

static void read_revenue(const Reader *reader, const char *tenant, Month month,
                         const char *const *names)
{
    g_auto(Revenue) revenue = revenue_so_far(reader->context, tenant, month, names);
    revenue_spread_discounts(revenue.lines);
    for (guint i = 0; i < revenue.lines->len; i++) {
        const Line *line = &g_array_index(revenue.lines, Line, i);
        MarginPart part = {
            tenant,          "", "", line->labels, revenue.currency, .revenue = line->amount,
            revenue.is_draft};
        if (line_is_amount(line)) {
            if (line->amount != 0)
                reader->query->visit(&part, reader->query->data);
        } else if (line->meter->is_timed) {
            g_autofree char *sku =
                meter_is_resource(line->meter) ? NULL : sku_of_whole_gpu(line->sku);
            g_autofree char *served = labels_get(line->labels, reader->query->served_label);
            part.sku = sku ? sku : "";
            part.served = served;
            reader->query->visit(&part, reader->query->data);
        } else {
            part.served = line->sku;
            give_served_revenue(reader, part);
        }
    }
}

void margin_visit(Context *context, Month month, const MarginQuery *query)
{
    g_autoptr(GHashTable) tied =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)subtotals_free);
    Reader reader = {context, query, .tied = tied};
    for (const char *const *tenant = query->tenants; *tenant; tenant++) {
        read_month(&reader, *tenant, month, read_sold);
        store_forget_text(context->store);
    }
    if (query->with_unsold)
        read_month(&reader, "", month, read_unsold);

    /* Splitting by labels reads every event, so it is done only where it can matter. */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)query->names);
    if (query->by_served && g_hash_table_size(tied) > 0)
        g_strv_builder_add(builder, query->served_label);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (const char *const *tenant = query->tenants; *tenant; tenant++) {
        read_revenue(&reader, *tenant, month, (const char *const *)names);
        store_forget_text(context->store);
    }
}
