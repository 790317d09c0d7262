#include <inttypes.h>

#include "invoicing/documents/leak_cost_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/currency_flow.h"

static const Column columns[] = {
    {"tenant"},
    {"api_key"},
    {"period"},
    {"cost", COLUMN_MONEY},
    {"usual", COLUMN_MONEY},
    {"leaked", COLUMN_MONEY},
    {"credited", COLUMN_MONEY},
    {0},
};

static bool find_surge(Call *call, Finding *finding, GError **error)
{
    int64_t id = call_argument(call, "id")->count;
    return (store_get_finding(call->context->store, id, finding) &&
            text_equal(finding->kind, FINDING_SURGE)) ||
           fail(error, ERROR_NOT_FOUND,
                "finding %" PRId64 " is not a surge; `adjustments add` gives any other credit", id);
}

static bool show_cost(Call *call, GError **error)
{
    Finding finding;
    if (!find_surge(call, &finding, error))
        return false;
    const Currency *currency = tenant_currency(call->context, finding.tenant);
    g_autoptr(GArray) months = leak_cost_list(call->context, &finding);
    for (guint i = 0; i < months->len; i++) {
        LeakMonth row = g_array_index(months, LeakMonth, i);
        call_cells(call, TEXT_CELL(finding.tenant),
                   *finding.api_key ? TEXT_CELL(finding.api_key) : NO_CELL,
                   TEXT_CELL(month_format(row.month).text), MONEY_CELL(row.cost, currency),
                   MONEY_CELL(row.usual, currency), MONEY_CELL(leak_month_leaked(row), currency),
                   MONEY_CELL(row.credited, currency));
    }
    if (months->len == 0)
        call_say(call,
                 "This surge adds nothing to a bill. Its usage is free, has been retracted or "
                 "moved, or belongs to another surge.");
    return true;
}

#define THE_FINDING                                                                                \
    {                                                                                              \
        "id", PARAMETER_COUNT, "the finding's id", .required = true, .positional = true            \
    }

const Operation findings_cost_operation = {
    .command = "findings cost",
    .summary = "Show what a surge has cost in each month, and how much of that is credited",
    .method = "GET",
    .route = "/api/v1/findings/{id}/cost",
    .roles = FOR_READERS,
    .parameters = (const Parameter[]){THE_FINDING, {0}},
    .columns = columns,
    .handle = show_cost,
};

static bool read_amount(Call *call, const Currency *currency, LeakMonth total, int64_t *amount,
                        GError **error)
{
    const Argument *percent = call_argument(call, "percent");
    if (percent && (percent->count > 100 || call_argument(call, "amount")))
        return fail(error, ERROR_USAGE, "give either a percentage of at most 100, or an amount") ||
               call_blame(call, "percent");
    *amount = (int64_t)divide_rounded(
        (Wide)leak_month_leaked(total) * (percent ? percent->count : 100), 100);
    if (call_argument(call, "amount") && !call_money(call, "amount", currency, amount, error))
        return false;
    return (*amount >= 0 && *amount <= total.cost) ||
           fail(error, ERROR_INPUT,
                "the credit must be from 0 to %s, which is all that the surge's usage cost",
                money_for_people(currency, money_format(currency, total.cost)).text) ||
           call_blame(call, "amount");
}

static bool store_credit(void *data, GError **error)
{
    Call *call = data;
    Context *context = call->context;
    Finding finding;
    if (!find_surge(call, &finding, error))
        return false;
    g_autoptr(GArray) months = leak_cost_list(context, &finding);
    LeakMonth total = leak_cost_total(months);
    int64_t amount = 0;
    if (!read_amount(call, tenant_currency(context, finding.tenant), total, &amount, error))
        return false;
    if (finding.state != FINDING_CONFIRMED && amount > total.credited)
        return fail(error, ERROR_CONFLICT,
                    "only a confirmed leak is credited; confirm finding %" PRId64
                    " with `findings resolve` first",
                    finding.id);
    return leak_cost_credit(context, &finding, months, amount, &call->follow_up.changed, error);
}

static bool show_result(void *call, GError **error)
{
    return show_cost(call, error);
}

static bool credit(Call *call, GError **error)
{
    return store_write(call->context->store, store_credit, call, error) &&
           store_read(call->context->store, show_result, call, error);
}

const Operation findings_credit_operation = {
    .command = "findings credit",
    .summary = "Credit a tenant for a confirmed leak, in whole or in part; safe to repeat",
    .method = "POST",
    .route = "/api/v1/findings/{id}/credit",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .parameters =
        (const Parameter[]){
            THE_FINDING,
            {"percent", PARAMETER_COUNT, "the part of the leaked amount to credit (default: 100)"},
            {"amount", PARAMETER_MONEY,
             "the leak's whole credit, in place of a percentage; 0 takes a credit back"},
            REQUIRED_REASON("the reason, which the tenant reads on the document"),
            {0}},
    .columns = columns,
    .handle = credit,
};
