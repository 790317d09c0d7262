/* Rates every tenant's running month, and the month before, day by day. */
#pragma once

#include "platform/kernel/context.h"
#include "server/admin/daily_spending.h"

/* Inside a transaction. The running month is that of the store's time zone. Amounts include tax. */
DailySpending daily_spending_now(Context *context);
