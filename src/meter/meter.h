/* The live meter: what a record adds to each meter. */
#pragma once

#include "meter/tally.h"
#include "record/record.h"

typedef struct {
    Range within;         /* only this part of the record counts */
    const GArray *leased; /* a cover: when leases speak for the tenant's card time; may be NULL */
    bool taken_back;      /* subtract instead */
} Metering;

/* An open lease counts to the end of `within`, which must therefore have one. */
void meter_record(Tally *tally, const Record *record, Metering metering);
