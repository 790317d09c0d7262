/* Callers for a history that is not stored, as in a backtest. It knows no networks. */
#pragma once

#include "detection/detectors/history.h"

/* Borrows a finished table of series, which has the spending of each API key. */
Callers recorded_keys_as_callers(GHashTable *spending);
