
#include "invoicing/documents/invoice_lists_call.h"
#include "invoicing/documents/invoices_call.h"
#include "model/name.h"
#include "platform/kernel/operation.h"

const Operation invoices_list_operation = {
    .command = "invoices list",
    .summary = "List invoices, and the credit and debit notes that correct them",
    .method = "GET",
    .route = "/api/v1/invoices",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){
            TENANT_FILTER,
            {"period", PARAMETER_MONTH, "only this month, such as 2026-03"},
            {"held", PARAMETER_SWITCH, "only the documents that are on hold"},
            {"overdue", PARAMETER_SWITCH,
             "only the documents that are past their due date and not paid in full"},
            SEARCH("number, tenant id or tenant name"),
            NEWEST_FIRST,
            IN_LANGUAGE,
            {0}},
    .columns = invoices_columns,
    .handle = invoices_list,
};

const Operation invoices_overdue_operation = {
    .command = "invoices overdue",
    .summary =
        "List the invoices and debit notes that are past their due date and not paid in full",
    .method = "GET",
    .route = "/api/v1/arrears",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters =
        (const Parameter[]){
            TENANT_FILTER,
            {"at", PARAMETER_TIME,
             "list what will be overdue at this date or time if no more is paid (default: now)"},
            SEARCH("number, tenant id or tenant name"),
            {0}},
    .columns = invoices_columns,
    .handle = invoices_list_overdue,
};

const Operation invoices_drafts_operation = {
    .command = "invoices drafts",
    .summary = "List what each tenant would be billed if the month ended now",
    .method = "GET",
    .route = "/api/v1/drafts",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){TENANT_FILTER,
                                      {"period", PARAMETER_MONTH,
                                       "the month, such as 2026-03 (default: the current month)"},
                                      {0}},
    .columns = invoices_columns,
    .handle = invoices_list_drafts,
};
