/* A tenant's money at this moment. */
#pragma once

#include "billing/standing.h"
#include "flow/account.h"

/* Inside a transaction. Its text lasts as long as that of the store's rows. */
Position position_of(Context *context, const Account *account);
