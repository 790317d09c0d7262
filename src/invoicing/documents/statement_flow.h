/* The statement of a tenant's month, from either of the two counts. */
#pragma once

#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/session_terms_flow.h"
#include "invoicing/documents/statement.h"

/* Lives inside one transaction. */
typedef struct {
    Rating rating; /* finished */
    Statement *statement;

    Account account;
    MonthTerms terms;
    SessionTerms *sessions;
} MonthStatement;

/* From the live usage, as a draft is. It reads no evidence but the tenant's own events, and those
 * only for a split by API key, so it is quick in a fleet of any size. With `is_so_far`, it has no
 * true-up before the month is over. */
MonthStatement *month_statement_live(Context *context, const char *tenant, Month month, Split split,
                                     bool is_so_far);

/* Counts the document's month again from the evidence and terms of an epoch, as the document was.
 * That reads the whole fleet's evidence for the month, which must not have expired. */
MonthStatement *month_statement_recounted(Context *context, const Document *document, int64_t epoch,
                                          Split split);

void month_statement_free(MonthStatement *month);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(MonthStatement, month_statement_free)
