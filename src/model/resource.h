/* How amounts of cores, RAM and storage are written, in files and in flags. */
#pragma once

#include "model/meters.h"

typedef struct {
    const char *column, *flag;
    const char *noun; /* follows an amount */
    int64_t steps_per_unit;
    int places; /* that an amount may have */
} ResourceForm;

extern const ResourceForm resource_forms[RESOURCE_KINDS];

/* The largest amount, in 10^-places. */
int64_t resource_amount_max(int kind);

/* Takes an amount in 10^-places. RAM is rounded to the nearest step, and the others are exact. */
int64_t resource_steps_of(int kind, int64_t amount);

static inline ShortText resource_format(int kind, int64_t steps)
{
    return decimal_format(steps, resource_forms[kind].steps_per_unit, 0);
}
