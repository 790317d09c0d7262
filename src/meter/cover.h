/* A set of moments, such as all those at which a tenant has a lease. It is an array of Range,
 * in order and apart from each other. */
#pragma once

#include "base/instant.h"

GArray *cover_new(void);

/* Makes a cover of an array of any ranges. */
void cover_normalize(GArray *ranges);

/* Adds a range to the array under a name, which the table borrows. */
void cover_add_under(GHashTable *arrays, const char *name, Range range);

/* Also lowers *until_ms to the next instant at which the answer changes. */
bool cover_contains(const GArray *cover, int64_t instant_ms, int64_t *until_ms);

bool cover_touches(const GArray *cover, Range range);
