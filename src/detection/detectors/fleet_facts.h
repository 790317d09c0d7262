/* What the detectors of the fleet are given: the gaps and mismatches of all tenants. */
#pragma once

#include "detection/gaps/mismatch.h"
#include "metering/ingest/sender_clock.h"
#include "model/session_gap.h"
#include "model/settings.h"

/* A list value is what the GPU time would cost at list prices if the GPUs were fully busy. It is in
 * the minor unit of the tenant's currency, or AT_RISK_UNKNOWN. */
typedef struct {
    const SessionGap *gap;
    int64_t list_value;
    const Currency *currency;
} ValuedGap;

typedef struct {
    const Mismatch *mismatch;
    int64_t list_value;
} ValuedMismatch;

typedef struct {
    const Settings *settings;
    GArray *gaps;          /* of ValuedGap: every open one, in order of start */
    GArray *mismatches;    /* of ValuedMismatch: those in the range of the scan, likewise */
    GStringChunk *strings; /* for the text of signals, which outlast the facts */
    GArray *clocks;        /* of SenderClock: those that were lately skewed; may be NULL */
    int64_t now_ms;
} FleetFacts;
