/* A tenant's month, rated from the live usage. That is quick, and serves balances and drafts. An
 * issued document is rated from the recount instead. */
#pragma once

#include "accounts/pricing/rating.h"
#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/session_terms_flow.h"
#include "accounts/receivables/wallet.h"
#include "metering/live/usage_sql.h"

typedef struct {
    ShortText period;
    Rating rating; /* finished */
    MonthTerms terms;
    Tax tax;

    GArray *cuts;
    SessionTerms *sessions;
} LiveMonth;

/* Lives inside one transaction, and borrows the account. With a wallet, it can tell what the usage
 * before each grant's start and expiry costs. */
LiveMonth *live_month_new(Context *context, const Account *account, Month month,
                          const Wallet *wallet);

/* The same, with the late events that wait for a reconciliation. It serves balances, not drafts. */
LiveMonth *live_month_new_arrived(Context *context, const Account *account, Month month,
                                  const Wallet *wallet);

/* The same, of the events alone, with no true-up and no adjustments. */
LiveMonth *live_month_new_of_events(Context *context, const Account *account, Month month,
                                    const Wallet *wallet);

/* Like the first, but it can tell what the usage before each UTC midnight costs. */
LiveMonth *live_month_new_by_day(Context *context, const Account *account, Month month);

/* For rating a part of a month. Visits the GPU time and resources that touch the range, and the
 * sums of each session's memory and activity in it, if those have a price. */
void live_month_visit_sessions(Context *context, const Account *account, Range range,
                               UseVisitor visit_use, UsageVisitor visit_sum, void *data);

void live_month_free(LiveMonth *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LiveMonth, live_month_free)

/* What the usage before such an instant costs, with tax. It serves as MonthCost.before. */
int64_t live_month_before(void *live, int64_t cut_ms);

/* What one more hour at the present rate of usage would cost, with tax. This adds that hour to the
 * rating, so call it last. */
int64_t live_month_burn(Context *context, const char *tenant, LiveMonth *live);
