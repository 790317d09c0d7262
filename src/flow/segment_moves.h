/* Older segments follow a change of the archive. */
#pragma once

#include "flow/sealing.h"

/* Copies them to the place. The old file stays, since a reader may be on its way there. */
bool move_segments(Context *context, Sealing *sealing, const char *place, GError **error);
