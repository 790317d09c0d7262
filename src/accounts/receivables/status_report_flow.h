/* Gathers the facts of an account's status, and puts them into words for the tenant. */
#pragma once

#include "accounts/receivables/status_report.h"
#include "platform/kernel/context.h"

/* Both take facts that lack the unpaid documents, and run inside a transaction. The first returns
 * what status_report_items() does. The second sends the tenant one message about a change. */
GArray *status_report_list(Context *context, StatusFacts facts);
void status_report_send(Context *context, StatusFacts facts, const ToldStatus *before,
                        const char *title, int64_t finding);
