/* Sums of usage in memory: by tenant, meter, SKU and window, by any labels that it is given, and by
 * session if asked. */
#pragma once

#include "metering/live/windows.h"

enum {
    TALLY_ROWS_MAX = 4000000
};

typedef struct Tally Tally;

/* Borrows what `windows` points to. Copies all text that it is given. */
Tally *tally_new(Windows windows, bool by_session);
void tally_free(Tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tally, tally_free)

const Windows *tally_windows(const Tally *tally);

/* Adds the quantity to the window in which `used` starts. All of `used` must lie in that window. */
void tally_add(Tally *tally, const Usage *usage);

/* Adds the quantity and weight for each millisecond of `used` that is the part's, over as many
 * windows as that crosses. */
void tally_add_rate(Tally *tally, const Usage *rate, const SplitPart *part);

/* The rows, as pointers to Usage that last as long as the tally, in order of tenant, meter name,
 * SKU, first use, session and labels. NULL, with an error, if there would be more than the limit.
 */
MUST_USE const GPtrArray *tally_rows(Tally *tally, GError **error);
