/* One tenant's part of an event that is split. */
#pragma once

#include "record/record.h"

/* Leaves only this part of each count in the event. Returns false if the part is of a request with
 * no counts that goes to another tenant. */
bool event_keep_part(Record *event, const SplitPart *part);
