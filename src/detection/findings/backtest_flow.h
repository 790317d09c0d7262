/* Runs the detectors over usage that is not stored, with the store's settings, rules and prices. */
#pragma once

#include "model/finding.h"
#include "platform/kernel/context.h"

enum {
    BACKTEST_TENANT_DAYS_MAX = 2000000
};

typedef struct {
    GArray *rows; /* of Finding, as each was raised or escalated, in order of time and tenant */
    int64_t findings, freezes, questions;
    int64_t tenant_days; /* summed from each tenant's first use to the end of the whole file */
    GStringChunk *strings;
} Backtest;

/* Call either inside a transaction. They take an array of LeaseRecord, and one of Record. */
MUST_USE bool backtest_leases(Context *context, const GArray *leases, Backtest *result,
                              GError **error);
MUST_USE bool backtest_requests(Context *context, const GArray *requests, Backtest *result,
                                GError **error);

void backtest_clear(Backtest *backtest);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Backtest, backtest_clear)
