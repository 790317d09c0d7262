/* The store's own state: its settings, named numbers, and when scheduled work is due. */
#pragma once

#include "model/settings.h"
#include "store/store.h"

/* False if the store has none yet. */
bool store_get_settings(Store *store, Settings *settings);
void store_put_settings(Store *store, const Settings *settings);

/* A mark is a named number that starts at 0. */
int64_t store_get_mark(Store *store, const char *name);
void store_put_mark(Store *store, const char *name, int64_t value);

/* Counts a mark up by one, under its lock. A rollback takes the number back, so none is skipped. */
int64_t store_next_number(Store *store, const char *name);

/* True for the one caller that gets a task which is due. Unless that caller finishes it, it is due
 * again at `retry_ms`. */
bool store_claim_task(Store *store, const char *name, int64_t now_ms, int64_t retry_ms);
void store_finish_task(Store *store, const char *name, int64_t next_due_ms);
