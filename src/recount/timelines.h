/* Items that each have a span, found by a name and a time. */
#pragma once

#include "base/instant.h"

typedef struct Timelines Timelines;

Timelines *timelines_new(void);
void timelines_free(Timelines *timelines);

/* Borrows the item. */
void timelines_add(Timelines *timelines, const char *name, Range span, const void *item);

/* The items whose spans touch the range, in no set order. The array lasts until the next search. */
const GPtrArray *timelines_find(Timelines *timelines, const char *name, Range range);
