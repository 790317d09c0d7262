#include "invoicing/documents/share_labels_flow.h"
#include "invoicing/documents/statement_flow.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/label_finder_flow.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/grouping_call.h"
#include "platform/tenants/tenants_call.h"
#include "record/record.h"

typedef struct {
    const char *sku, *api_key;
    const char *labels; /* those that it is grouped or filtered by */
    int64_t requests, unknown_requests;
    Wide tokens[TOKEN_KINDS], parts[TOKEN_PARTS];
    int64_t amount;
    bool is_priced;
} Sum;

typedef struct {
    Store *store;
    Skus *skus;
    GTree *sums;
    Call *call;
    const Currency *currency;
    const Grouping *grouping;
    LabelFinder *finder;
    Sum total; /* of the sums that the search finds */
} Summing;

static int compare_sums(gconstpointer left_item, gconstpointer right_item, gpointer grouping)
{
    const Sum *left = left_item, *right = right_item;
    int order = sku_compare(left->sku, right->sku);
    order = order ? order : strcmp(left->api_key, right->api_key);
    for (char **name = ((const Grouping *)grouping)->names; !order && *name; name++) {
        g_autofree char *first = labels_get(left->labels, *name),
                        *second = labels_get(right->labels, *name);
        order = strcmp(first, second);
    }
    return order;
}

static void add_event(const Record *event, void *data)
{
    const Summing *summing = data;
    const char *all =
        grouping_is_used(summing->grouping) ? label_finder_of_event(summing->finder, event) : "";
    if (event->type == RECORD_QUANTITY || !labels_match(all, summing->grouping->filter))
        return;
    g_autofree char *labels = labels_select(all, summing->grouping->all_names);
    Sum key = {skus_find(summing->skus, token_meters, event->sku), event_api_key(event), labels};
    Sum *sum = g_tree_lookup(summing->sums, &key);
    if (!sum) {
        sum = g_new(Sum, 1);
        *sum = (Sum){store_keep_text(summing->store, key.sku),
                     store_keep_text(summing->store, key.api_key),
                     store_keep_text(summing->store, labels)};
        g_tree_insert(summing->sums, sum, sum);
    }
    sum->requests += event->type == RECORD_REQUEST;
    sum->unknown_requests +=
        event->type == RECORD_REQUEST && event->request.dialect == DIALECT_NONE;
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        sum->tokens[kind] += event_tokens(event, kind);
    for (int part = 0; part < TOKEN_PARTS; part++)
        sum->parts[part] += event_token_part(event, part);
}

static void add_amounts(GTree *sums, const MonthStatement *month, const char *filter)
{
    const GArray *parts = statement_parts(month->statement);
    for (guint i = 0; i < parts->len; i++) {
        const LinePart *part = &g_array_index(parts, LinePart, i);
        const Line *line = &g_array_index(month->rating.lines, Line, part->line);
        Sum *sum = !line_is_amount(line) && meter_counts_tokens(line->meter) &&
                           labels_match(part->share->id.labels, filter)
                       ? g_tree_lookup(
                             sums, &(Sum){line->sku, part->share->id.name, part->share->id.labels})
                       : NULL;
        if (sum) {
            sum->amount += part->amount;
            sum->is_priced |= line->price_nanos >= 0;
        }
    }
}

static void add_to_total(Sum *total, const Sum *sum)
{
    total->requests += sum->requests;
    total->amount += sum->amount;
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        total->tokens[kind] += sum->tokens[kind];
}

/* Goes on after the page is full, for the total. */
static gboolean give_sum(gpointer key, gpointer value G_GNUC_UNUSED, gpointer data)
{
    const Sum *sum = key;
    Summing *summing = data;
    Call *call = summing->call;
    const char *sku = call_text(call, "sku");
    if ((sku && sku_compare(sku, sum->sku) != 0) ||
        !(call_finds(call, sum->sku) || call_finds(call, sum->api_key)))
        return false;
    Cell cells[] = {TEXT_CELL(sum->sku),
                    TEXT_CELL(sum->api_key),
                    COUNT_CELL(sum->requests),
                    COUNT_CELL(sum->tokens[TOKENS_INPUT]),
                    COUNT_CELL(sum->tokens[TOKENS_OUTPUT]),
                    COUNT_CELL(sum->tokens[TOKENS_CACHE_READ]),
                    COUNT_CELL(sum->tokens[TOKENS_CACHE_WRITE]),
                    COUNT_CELL(sum->unknown_requests),
                    COUNT_CELL(sum->parts[PART_REASONING]),
                    COUNT_CELL(sum->parts[PART_AUDIO_INPUT]),
                    COUNT_CELL(sum->parts[PART_AUDIO_OUTPUT]),
                    COUNT_CELL(sum->parts[PART_CACHE_WRITE_1H]),
                    sum->is_priced ? MONEY_CELL(sum->amount, summing->currency) : NO_CELL};
    if (grouping_give(call, summing->grouping, cells, sum->labels))
        add_to_total(&summing->total, sum);
    return false;
}

static json_t *total_json(const Sum *total, const Currency *currency)
{
    json_t *json = json_pack("{sI ss}", "requests", (json_int_t)total->requests, "amount",
                             money_format(currency, total->amount).text);
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        json_object_set_new(json, token_meters[kind].name,
                            json_string(decimal_format(total->tokens[kind], 1, 0).text));
    return json;
}

static bool sum_events(Call *call, GError **error)
{
    Tenant tenant;
    g_auto(Grouping) grouping;
    if (!grouping_read(call, &grouping, error) || !call_tenant(call, &tenant, error))
        return false;
    Context *context = call->context;
    g_auto(Account) account = account_load(context, tenant.id);
    const Argument *period = call_argument(call, "period");
    Month month = period ? period->month : calendar_month_at(&account.calendar, call->now_ms);
    g_autoptr(GTree) sums = g_tree_new_full(compare_sums, &grouping, g_free, NULL);
    g_autoptr(LabelFinder) finder = label_finder_new(context->store, tenant.id, EPOCH_LATEST);
    Summing summing = {context->store,   account.tariff.skus, sums,  call,
                       account.currency, &grouping,           finder};
    events_visit(context->store, tenant.id, calendar_month(&account.calendar, month), add_event,
                 &summing);
    if (g_tree_nnodes(sums) > 0) {
        g_autoptr(ShareLabels) labels =
            share_labels_new(context->store, tenant.id, grouping.all_names, NO_TIME);
        Split split = {.api_keys = true, .labels = share_labels_source(labels)};
        g_autoptr(MonthStatement) live =
            month_statement_live(context, tenant.id, month, split, true);
        add_amounts(sums, live, grouping.filter);
    }
    g_tree_foreach(sums, give_sum, &summing);
    json_object_update_new(call->extras,
                           json_pack("{ss sb so}", "period", month_format(month).text,
                                     "provisional", !account_invoice(&account, month), "total",
                                     total_json(&summing.total, account.currency)));
    return true;
}

static const Column columns[] = {
    {"sku", .key_rank = 1},
    {"api_key", .key_rank = 2},
    {"requests", COLUMN_COUNT},
    {"input_tokens", COLUMN_DECIMAL},
    {"output_tokens", COLUMN_DECIMAL},
    {"cache_read_tokens", COLUMN_DECIMAL},
    {"cache_write_tokens", COLUMN_DECIMAL},
    {"unknown_requests", COLUMN_COUNT},
    {"reasoning_tokens", COLUMN_DECIMAL},
    {"audio_input_tokens", COLUMN_DECIMAL},
    {"audio_output_tokens", COLUMN_DECIMAL},
    {"cache_write_1h_tokens", COLUMN_DECIMAL},
    {"amount", COLUMN_MONEY},
    {0},
};

const Operation events_sum_operation = {
    .command = "events sum",
    .summary = "Add up a tenant's tokens in a month and their cost, by model and API key",
    .method = "GET",
    .route = "/api/v1/event-sums",
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters =
        (const Parameter[]){
            {"tenant", PARAMETER_TENANT, "the tenant whose tokens you want to add up",
             .required = true},
            {"period", PARAMETER_MONTH, "the month to add up; by default the current month"},
            {"sku", PARAMETER_NAME, "only the model with exactly this SKU"},
            SEARCH("model or API key"),
            GROUPING_PARAMETER,
            LABEL_FILTER,
            {0}},
    .columns = columns,
    .add_columns = grouping_add_columns,
    .extras = "period:string provisional:boolean total:object",
    .handle = sum_events,
};
