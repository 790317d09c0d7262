/* An operator's changes to settings and meters. Each is a transaction, and safe to repeat. */
#pragma once

#include "flow/context.h"
#include "model/meters.h"

bool setting_change(Context *context, const char *name, const char *text, GError **error);

/* The same, inside the caller's transaction. */
bool setting_put(Context *context, const char *name, const char *text, GError **error);

bool feed_add(Context *context, const MeterFeed *feed, GError **error);

/* An array of MeterFeed, whose text lasts as long as the process. */
GArray *feeds_load(Context *context, GError **error);
