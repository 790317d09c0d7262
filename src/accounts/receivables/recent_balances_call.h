/* The switch `recent` of the lists that need every tenant's balance. */
#pragma once

#include "accounts/receivables/recent_balances_flow.h"
#include "platform/kernel/call.h"

// clang-format off
#define RECENT_BALANCES {"recent", PARAMETER_SWITCH, "let a server with many tenants answer quickly, from balances that lack the last few minutes of usage"}
// clang-format on
#define RECENT_BALANCES_EXTRAS "as_of:string"

/* False if the call must have present balances. */
bool call_start_recent_balances(const Call *call, BalanceReader *reader);

/* Adds `as_of`, the time of the oldest balance that was read. */
void call_end_recent_balances(Call *call, const BalanceReader *reader);
