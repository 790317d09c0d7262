#include "accounts/receivables/adjustments_sql.h"
#include "format/cell.h"
#include "invoicing/documents/adjustments_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "platform/tenants/currency_flow.h"

static const Column columns[] = {
    {"id"},     {"tenant"}, {"period"}, {"amount", COLUMN_MONEY}, {"added", COLUMN_TIME},
    {"reason"}, {0}};

static bool give_row(Call *call, const Adjustment *adjustment)
{
    const Settings *settings = &call->context->settings;
    return call_cells(
        call, TEXT_CELL(adjustment->id), TEXT_CELL(adjustment->tenant),
        TEXT_CELL(adjustment->period),
        MONEY_CELL(adjustment->amount, tenant_currency(call->context, adjustment->tenant)),
        TIME_CELL(adjustment->added_ms, settings->zone), TEXT_CELL(adjustment->reason));
}

static bool add_adjustment(Call *call, GError **error)
{
    Month month = call_argument(call, "period")->month;
    ShortText period = month_format(month);
    g_autofree char *new_id = g_strndup(digest_format(random_secret()).text, 10);
    Adjustment adjustment = {call_argument(call, "id") ? call_text(call, "id") : new_id,
                             call_text(call, "tenant"), period.text,
                             .reason = call_text(call, "reason"), .added_ms = call->now_ms};
    if (!call_money(call, "amount", tenant_currency(call->context, adjustment.tenant),
                    &adjustment.amount, error))
        return false;
    if (adjustment.amount == 0)
        return fail(error, ERROR_USAGE,
                    "`%s` is zero; give a charge such as 50, or a credit such as -50",
                    call_label(call, "amount").text);
    call->follow_up.changed = month_middle(month);
    return adjustment_add(call->context, &adjustment, month, error) && give_row(call, &adjustment);
}

static const Parameter add_parameters[] = {
    {"tenant", PARAMETER_NAME, "the tenant to charge or credit", .required = true},
    {"period", PARAMETER_MONTH,
     "the month to adjust, such as 2026-03; an invoiced month gets a correction at once",
     .required = true},
    {"amount", PARAMETER_MONEY,
     "the amount, which is taxed as prices are; a credit is negative, such as -50",
     .required = true},
    REQUIRED_REASON("the reason, which the tenant reads on the document"),
    {"id", PARAMETER_NAME, "a unique id, so that a repeat adds nothing (default: a random one)"},
    {0},
};

const Operation adjustments_add_operation = {
    .command = "adjustments add",
    .summary = "Add a one-off charge or credit to a tenant's month",
    .method = "POST",
    .route = "/api/v1/adjustments",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters = add_parameters,
    .columns = columns,
    .handle = add_adjustment,
};

static bool list_adjustments(Call *call, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) adjustments = store_list_adjustments(call->context->store);
    for (guint i = 0; i < adjustments->len; i++)
        if (call_selects(call, "tenant", g_array_index(adjustments, Adjustment, i).tenant))
            give_row(call, &g_array_index(adjustments, Adjustment, i));
    return true;
}

const Operation adjustments_list_operation = {
    .command = "adjustments list",
    .summary = "List the one-off charges and credits that operators have added",
    .method = "GET",
    .route = "/api/v1/adjustments",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){TENANT_FILTER, {0}},
    .columns = columns,
    .handle = list_adjustments,
};
