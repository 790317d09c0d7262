/* Callers for a history that is not stored, as in a backtest. It knows no networks. */
#pragma once

#include "detection/detectors/history.h"

/* The spending of each API key, by model. Add to it, and then finish it. */
GHashTable *recorded_keys_new(void);
void recorded_keys_add(GHashTable *recorded, const char *api_key, const Usage *sum, Wide cost);
void recorded_keys_finish(GHashTable *recorded);

/* Borrows the table. */
Callers recorded_keys_as_callers(GHashTable *recorded);
