/* Freezes and unfreezes single API keys, and tells the tenant. label_suspension.h explains what a
 * frozen key stops. Call these functions inside a write transaction. */
#pragma once

#include "accounts/receivables/label_suspension.h"
#include "platform/kernel/context.h"

/* Takes the key as the suspension's value. False if that freeze was in force already. */
bool api_key_freeze(Context *context, LabelSuspension freeze);

/* `amount` is the key's spending above the expected, or negative if that is unknown. The finding's
 * own notice tells the operators. */
bool api_key_freeze_for_leak(Context *context, const char *tenant, const char *api_key,
                             int64_t finding, int64_t amount);

/* Ends every freeze of the key. False if it had none. */
bool api_key_unfreeze(Context *context, const char *tenant, const char *api_key);

/* Ends the freezes that this finding caused, and returns their number. */
int64_t api_keys_unfreeze_for_finding(Context *context, const char *tenant, int64_t finding);

/* Ends the suspension that leaked keys have caused their tenant, and leaves those keys frozen.
 * False if there was none. */
bool api_keys_resume_tenant(Context *context, const char *tenant);

/* The key's most severe freeze. It needs only a transaction that reads. */
bool api_key_find_freeze(Store *store, const char *tenant, const char *api_key,
                         LabelSuspension *freeze);
