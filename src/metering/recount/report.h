/* What a reconciliation found. */
#pragma once

#include "model/meters.h"

/* The kinds of live sums that are compared with the recount. docs/store.md describes each. */
typedef enum {
    SUM_TOTAL, /* of a meter's days */
    SUM_DAY,
    SUM_FINE,
    SUM_SESSION,
    SUM_ALLOCATED, /* a day's GPU time or resource, from the stored lease segments and allocations
                    */
    SUM_LABELLED_DAY, /* these two have the priced labels in place of a session */
    SUM_LABELLED_FINE,
} SumKind;

static inline const char *sum_kind_name(int64_t kind)
{
    static const char *const names[] = {"total", "day",          "5m",         "session",
                                        "held",  "labelled_day", "labelled_5m"};
    return NAME_IN(names, kind);
}

typedef struct {
    int64_t kind;
    const char *tenant, *session, *model;
    const Meter *meter;
    Range window;
    Wide live; /* before late data was applied */
    Wide late; /* what late data added */
    Wide recount;
    int64_t weight_missing; /* from the live sum; see Usage */
} Comparison;

static inline Wide comparison_unexplained(const Comparison *comparison)
{
    return comparison->recount - comparison->live - comparison->late;
}

static inline bool comparison_drifts(const Comparison *comparison)
{
    return comparison->kind != SUM_TOTAL &&
           (comparison_unexplained(comparison) != 0 || comparison->weight_missing != 0);
}

typedef struct {
    int64_t epoch; /* the epoch that it ended, which is also the report's number */
    int64_t time_ms;
    const char *actor;
    Range range; /* around all the days */
    int64_t days, late_batches;
    int64_t compared, repaired, alerts; /* counts of sums */
    int64_t flaws; /* in the evidence; if there are any, nothing was repaired or billed */
} Report;

/* From the best to the worst. A report has the worst that applies. */
typedef enum {
    REPORT_AGREES,
    REPORT_LATE_DATA, /* late data changed the live sums, and explains every difference */
    REPORT_REPAIRED,
    REPORT_DRIFTED, /* a repair was large enough for an alert */
    REPORT_FLAWED,
} ReportResult;

/* Ends with NULL. */
extern const char *const report_result_names[REPORT_FLAWED + 2];

ReportResult report_result(const Report *report);
