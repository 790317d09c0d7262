#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/status_report_flow.h"
#include "model/status_message.h"
#include "platform/kernel/call.h"
#include "platform/tenants/tenants_call.h"

static bool report_status(Call *call, GError **error)
{
    Tenant tenant;
    AccountStatus status;
    if (!call_tenant(call, &tenant, error))
        return false;
    StatusReader reader = call_status_reader(call, &tenant);
    bool asks_payment = false;
    g_autoptr(GArray) items =
        account_status_find(call->context, tenant.id, &status)
            ? status_report_list(call->context, account_status_facts(call->context, &status))
            : g_array_new(false, false, sizeof(StatusItem));
    for (guint i = 0; i < items->len; i++) {
        const StatusItem *item = &g_array_index(items, StatusItem, i);
        g_autofree char *text = status_message_facts(reader, item->arguments);
        if (call->format == FORMAT_TABLE)
            g_strdelimit(text, "\n", ' ');
        asks_payment |= item->asks_payment;
        call_cells(call, TEXT_CELL(item->state),
                   item->to_pay ? MONEY_CELL(item->to_pay, status.currency) : NO_CELL,
                   item->deadline_ms == NEVER_MS ? NO_CELL
                                                 : TIME_CELL(item->deadline_ms, reader.zone),
                   TEXT_CELL(text));
    }
    g_autofree char *help = status_message_help(reader, asks_payment),
                    *how_to_pay = status_message_help(reader, true);
    json_object_update_new(call->extras,
                           json_pack("{ss ss}", "help", help, "how_to_pay", how_to_pay));
    return true;
}

const Operation tenants_status_operation = {
    .command = "tenants status",
    .summary = "Show what a tenant's portal tells it: what happened, what to pay and by when",
    .method = "GET",
    .route = "/api/v1/account-status",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){{"tenant", PARAMETER_TENANT, "the tenant's id",
                                       .required = true, .positional = true},
                                      READER_PARAMETERS,
                                      {0}},
    .columns =
        (const Column[]){
            {"state"}, {"to_pay", COLUMN_MONEY}, {"deadline", COLUMN_TIME}, {"text"}, {0}},
    .extras = "help:string how_to_pay:string",
    .handle = report_status,
};
