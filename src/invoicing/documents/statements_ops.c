#include "invoicing/documents/invoices_call.h"
#include "invoicing/documents/share_groups.h"
#include "invoicing/documents/share_labels_flow.h"
#include "invoicing/documents/statement_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "model/labels.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/grouping_call.h"
#include "platform/tenants/tenants_call.h"

typedef enum {
    BY_SESSION,
    BY_API_KEY,
    BY_LABELS,
} View;

static const char *const view_names[] = {"session", "key", NULL};

static View view_of(const Call *call)
{
    int choice = text_choose(call_text_or_empty(call, "by"), view_names);
    return choice < 0 ? BY_LABELS : (View)choice;
}

static bool is_by_session(const void *call)
{
    return view_of(call) == BY_SESSION;
}

static bool shows_gpus(const void *call)
{
    return view_of(call) != BY_API_KEY;
}

static bool shows_tokens(const void *call)
{
    return view_of(call) != BY_SESSION;
}

static const Column columns[] = {
    {"kind"},
    {"name"},
    {"start", COLUMN_TIME, .applies = is_by_session},
    {"end", COLUMN_TIME, .programs_only = true, .applies = is_by_session},
    {"card_time", COLUMN_QUANTITY, .applies = shows_gpus},
    {"unit", COLUMN_UNIT, .applies = shows_gpus},
    {"idle_share", COLUMN_DECIMAL, .applies = shows_gpus},
    {"idle_cost", COLUMN_MONEY, .applies = shows_gpus},
    {"input_tokens", COLUMN_DECIMAL, .applies = shows_tokens},
    {"output_tokens", COLUMN_DECIMAL, .applies = shows_tokens},
    {"cache_read_tokens", COLUMN_DECIMAL, .applies = shows_tokens},
    {"cache_write_tokens", COLUMN_DECIMAL, .applies = shows_tokens},
    {"subtotal", COLUMN_MONEY},
    {"tax", COLUMN_MONEY},
    {"total", COLUMN_MONEY},
    {"labels", .applies = is_by_session},
    {0},
};

static bool add_columns(Call *call, GArray *all, GError **error)
{
    return view_of(call) != BY_LABELS || grouping_add_columns(call, all, error);
}

/* "session" and "key" are no names of labels here. */
static bool read_grouping(const Call *call, Grouping *grouping, GError **error)
{
    return view_of(call) == BY_LABELS ? grouping_read(call, grouping, error)
                                      : grouping_read_filter(call, grouping, error);
}

static Split split_of(const Call *call, ShareLabels *labels)
{
    return (Split){shows_gpus(call), shows_tokens(call), NULL, share_labels_source(labels)};
}

typedef struct {
    Call *call;
    const Grouping *grouping;
    const Currency *currency;
    const Zone *zone;
    Wide sum;
} Listing;

static const char *kind_of(View view, const Share *share)
{
    static const char *const others[] = {
        [BY_SESSION] = "events", [BY_API_KEY] = "no_key", [BY_LABELS] = "usage"};
    return share->id.kind == SHARE_AMOUNT  ? line_kinds[share->line_kind].name
           : share->id.kind == SHARE_OTHER ? others[view]
                                           : view_names[view];
}

static void give_share(Listing *listing, const Share *share)
{
    Call *call = listing->call;
    if (!call_selects(call, "name", share->id.name) ||
        !labels_match(share->id.labels, listing->grouping->filter))
        return;
    const Currency *currency = listing->currency;
    bool is_used = !range_is_empty(share->span), has_gpus = share->gpu_time > 0,
         is_sampled = share->sampled > 0;
    Cell tokens[TOKEN_KINDS] = {0};
    for (int i = 0; is_used && i < TOKEN_KINDS; i++)
        tokens[i] = COUNT_CELL(share->tokens[i]);
    const Cell cells[] = {TEXT_CELL(kind_of(view_of(call), share)),
                          TEXT_CELL(share->id.name),
                          is_used ? TIME_CELL(share->span.from_ms, listing->zone) : NO_CELL,
                          is_used ? TIME_CELL(share->span.to_ms, listing->zone) : NO_CELL,
                          has_gpus ? QUANTITY_CELL(share->gpu_time, &meter_gpu_time) : NO_CELL,
                          has_gpus ? UNIT_CELL(&meter_gpu_time) : NO_CELL,
                          is_sampled ? DECIMAL_CELL(share_idle_fraction(share), IDLE_PLACES)
                                     : NO_CELL,
                          is_sampled ? MONEY_CELL(share->idle_amount, currency) : NO_CELL,
                          tokens[TOKENS_INPUT],
                          tokens[TOKENS_OUTPUT],
                          tokens[TOKENS_CACHE_READ],
                          tokens[TOKENS_CACHE_WRITE],
                          MONEY_CELL(share->totals.subtotal, currency),
                          MONEY_CELL(share->totals.tax, currency),
                          MONEY_CELL(share->totals.total, currency),
                          TEXT_CELL(share->id.labels)};
    if (grouping_give(call, listing->grouping, cells, share->id.labels))
        listing->sum += share->totals.total;
}

static void give_shares(Listing listing, const Statement *statement)
{
    const GPtrArray *shares = statement_shares(statement);
    if (view_of(listing.call) == BY_LABELS) {
        g_autoptr(GArray) groups =
            shares_group(shares, listing.grouping->all_names, listing.call->strings);
        for (guint i = 0; i < groups->len; i++)
            give_share(&listing, &g_array_index(groups, Share, i));
    } else {
        for (guint i = 0; i < shares->len; i++)
            give_share(&listing, shares->pdata[i]);
    }
    json_object_set_new(listing.call->extras, "sum",
                        json_string(money_format(listing.currency, listing.sum).text));
}

static int64_t billed_up_to(const Account *account, const Document *last)
{
    int64_t total = 0;
    for (guint i = 0; i < account->documents->len; i++) {
        const Document *document = &g_array_index(account->documents, Document, i);
        if (text_equal(document->period, last->period) && document->revision <= last->revision)
            total += document->total;
    }
    return total;
}

/* For an issued document, the shares add up to it and the month's earlier documents. For a draft or
 * a document on hold, they are of the month so far. */
static bool split_document(Call *call, const Presented *shown, const Grouping *grouping,
                           GError **error)
{
    const Document *document = &shown->document;
    Store *store = call->context->store;
    if (!month_has_evidence(store, month_of_period(document->period), error))
        return false;
    bool is_issued = document_is_issued(document);
    g_autoptr(ShareLabels) labels = share_labels_new(store, document->tenant, grouping->all_names,
                                                     is_issued ? document->range : NO_TIME);
    g_autoptr(MonthStatement) month = month_statement_recounted(
        call->context, document, is_issued ? document->epoch : EPOCH_LATEST,
        split_of(call, labels));
    if (is_issued && totals_of(month->rating.amount, document->tax_terms).total !=
                         billed_up_to(&month->account, document))
        return fail(error, ERROR_SYSTEM,
                    "the evidence no longer gives the total of %s; run `verify`", document->number);
    give_shares((Listing){call, grouping, &shown->currency, shown->zone}, month->statement);
    return true;
}

static bool give_statement(Call *call, GError **error)
{
    g_auto(Presented) shown = {0};
    g_auto(Grouping) grouping;
    if (!read_grouping(call, &grouping, error) || !invoices_find(call, &shown, error))
        return false;
    if (document_is_void_note(&shown.document)) {
        call_say(call, "%s voids invoice %s, so the month bills nothing as of this document.",
                 shown.document.number, shown.document.corrects);
        return true;
    }
    if (document_is_correction(&shown.document))
        call_say(call, "This is the whole month: invoice %s with its corrections up to this one.",
                 shown.document.corrects);
    return split_document(call, &shown, &grouping, error);
}

#define SPLIT_HELP "a row for each session, for each API key, or for each value of these labels"
#define SPLIT_PLACEHOLDER "session|key|NAME,..."

static const Parameter statement_parameters[] = {
    DOCUMENT_CHOICE,
    {"by", PARAMETER_LONG_NAME, SPLIT_HELP, .placeholder = SPLIT_PLACEHOLDER,
     .default_text = "session"},
    {"name", PARAMETER_NAME, "only this session or API key"},
    LABEL_FILTER,
    {0},
};

const Operation invoices_statement_operation = {
    .command = "invoices statement",
    .summary =
        "Split a billed month by session, with the cost of idle GPUs, by API key or by labels",
    .method = "GET",
    .route = "/api/v1/invoices/{number}/statement",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = statement_parameters,
    .columns = columns,
    .add_columns = add_columns,
    .extras = "sum:string",
    .handle = give_statement,
};

static bool give_costs(Call *call, GError **error)
{
    Tenant tenant;
    g_auto(Grouping) grouping;
    if (!read_grouping(call, &grouping, error) || !call_tenant(call, &tenant, error))
        return false;
    Context *context = call->context;
    Calendar calendar = {context_zone(context, tenant.timezone)};
    const Argument *period = call_argument(call, "period");
    Month month = period ? period->month : calendar_month_at(&calendar, call->now_ms);
    if (!month_has_evidence(context->store, month, error))
        return false;
    g_autoptr(ShareLabels) labels =
        share_labels_new(context->store, tenant.id, grouping.all_names, NO_TIME);
    g_autoptr(MonthStatement) live =
        month_statement_live(context, tenant.id, month, split_of(call, labels), true);
    give_shares((Listing){call, &grouping, live->account.currency, calendar.zone}, live->statement);
    json_object_update_new(call->extras,
                           json_pack("{ss sb}", "period", month_format(month).text, "provisional",
                                     !account_invoice(&live->account, month)));
    return true;
}

static const Parameter costs_parameters[] = {
    {"tenant", PARAMETER_TENANT, "the tenant whose costs you want to see", .required = true},
    {"period", PARAMETER_MONTH, "the month, such as 2026-03 (default: the current month)"},
    {"by", PARAMETER_LONG_NAME, SPLIT_HELP, .placeholder = SPLIT_PLACEHOLDER},
    LABEL_FILTER,
    {0},
};

const Operation costs_operation = {
    .command = "costs",
    .summary = "Show what a tenant's month has cost so far, by any labels",
    .method = "GET",
    .route = "/api/v1/costs",
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters = costs_parameters,
    .columns = columns,
    .add_columns = add_columns,
    .extras = "period:string provisional:boolean sum:string",
    .handle = give_costs,
};
