/* An operator's changes to settings. Each is a transaction, and safe to repeat. */
#pragma once

#include "model/meters.h"
#include "platform/kernel/context.h"

MUST_USE bool setting_change(Context *context, const char *name, const char *text, GError **error);

/* The same, inside the caller's transaction. */
MUST_USE bool setting_put(Context *context, const char *name, const char *text, GError **error);

/* Stores and audits a billing start, of the store if the tenant is empty. It corrects no bill. */
void setting_add_billing_start(Context *context, const char *tenant, const char *start);
