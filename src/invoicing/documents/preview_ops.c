#include "accounts/pricing/price_file.h"
#include "accounts/pricing/price_row.h"
#include "format/cell.h"
#include "invoicing/documents/preview_flow.h"
#include "metering/evidence/quarantine_flow.h"
#include "metering/live/events_sql.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"

typedef struct {
    Call *call;
    bool has_change;
} Preview;

static void give_effect(const PriceEffect *effect, void *data)
{
    Preview *preview = data;
    Call *call = preview->call;
    preview->has_change |= effect->before != effect->after;
    const Currency *currency = effect->currency;
    bool had_total = effect->before != PRICE_MISSING, has_total = effect->after != PRICE_MISSING;
    call_cells(
        call, TEXT_CELL(effect->tenant), had_total ? MONEY_CELL(effect->before, currency) : NO_CELL,
        has_total ? MONEY_CELL(effect->after, currency) : NO_CELL,
        had_total && has_total ? MONEY_CELL(effect->after - effect->before, currency) : NO_CELL,
        TEXT_CELL(!has_total   ? "the invoice would be on hold"
                  : !had_total ? "the invoice is on hold with today's prices"
                               : NULL));
}

static bool has_undated_row(const GArray *prices)
{
    for (guint i = 0; i < prices->len; i++)
        if (!g_array_index(prices, Price, i).from_ms && !g_array_index(prices, Price, i).from_month)
            return true;
    return false;
}

static bool show_preview(Call *call, GError **error)
{
    g_autoptr(GArray) feeds = store_list_feeds(call->context->store);
    g_auto(Sheet) sheet = {&call->file, &call->context->settings, call->now_ms, .feeds = feeds};
    if (!month_has_evidence(call->context->store, call_argument(call, "period")->month, error) ||
        !price_file_read(&sheet, error))
        return false;
    Preview preview = {call};
    preview_prices(call->context, sheet.values, call_argument(call, "period")->month, give_effect,
                   &preview);
    if (!preview.has_change && has_undated_row(sheet.values))
        call_say(call, "No total changes. A price with no start gives way to any dated price for "
                       "the same usage, so you may need to give it one.");
    if (sheet.traits.ignored_columns->len > 0)
        call_warn(call, "These columns were not read: %s.", sheet.traits.ignored_columns->str);
    call_say(call, "Totals include tax. Nothing was changed.");
    return true;
}

const Operation prices_preview_operation = {
    .command = "prices preview",
    .summary = "Show what each tenant would have paid for a month with the prices in a file",
    .method = "POST",
    .route = "/api/v1/prices/preview",
    .roles = FOR_READERS,
    .parameters =
        (const Parameter[]){
            FILE_PARAMETER(PRICE_COLUMNS, .row = price_row),
            {"period", PARAMETER_MONTH,
             "the month to price, such as 2026-03; prices that start after it count as in force",
             .required = true},
            {0}},
    .columns = (const Column[]){{"tenant"},
                                {"before", COLUMN_MONEY},
                                {"after", COLUMN_MONEY},
                                {"change", COLUMN_MONEY},
                                {"note", .is_message = true},
                                {0}},
    .handle = show_preview,
};
