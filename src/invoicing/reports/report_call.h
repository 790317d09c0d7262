/* What the reports share: their months, their grouping, and their rows.
 *
 * A report adds up Subtotals. A row's key has a part for each of the report's own key columns, and
 * then the values of the labels that it is grouped by. The parameter `per` leaves some of those
 * columns out, and their parts are then empty. The currency is a part of the key of any row of
 * money, so two currencies are never added. */
#pragma once

#include "base/currency.h"
#include "invoicing/reports/subtotals.h"
#include "platform/kernel/grouping_call.h"

// clang-format off
#define MONTHS_PARAMETERS(period_help)                                                             \
    {"period", PARAMETER_MONTH, period_help},                                                      \
    {"through", PARAMETER_MONTH, "the last month of a range that starts with the period"}
#define THIS_MONTH_PARAMETERS                                                                      \
    MONTHS_PARAMETERS("the month, such as 2026-03 (default: the current month)")
/* The first choice is the default. */
#define PER_PARAMETER(first, ...)                                                                  \
    {"per", PARAMETER_CHOICE, "what each row is for",                                              \
     (const char *const[]){first, __VA_ARGS__, NULL}, first}
// clang-format on

typedef struct {
    Call *call;
    Grouping grouping;
    Subtotals *sums;
} Report;

/* Clear it afterwards, whatever the result. Fails if `tenant` names no tenant. */
MUST_USE bool report_start(Call *call, Report *report, GError **error);
void report_clear(Report *report);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Report, report_clear)

typedef struct {
    Month first, last;
} Months;

/* Reads `period` and `through`. With neither, it gives the current month. */
MUST_USE bool report_months(const Call *call, Months *months, GError **error);

bool report_is_per(const Call *call, const char *choice);

/* Each serves as Column.applies. */
bool report_is_per_tenant(const void *call);
bool report_is_per_sku(const void *call);

/* The ids of all tenants, without that of unattributed usage. The caller frees them. */
char **report_all_tenants(const Call *call);

/* Whether the report is of the whole fleet, with no tenant or label to select or group by. */
bool report_is_of_fleet(const Report *report);

/* The sums of this key and these labels, or NULL if the filter of labels leaves them out. */
Wide *report_sums(Report *report, const char *const *key, const char *labels);

/* The same with the tenant's own labels. The filter `tenant` applies too. */
Wide *report_sums_of_tenant(Report *report, const char *const *key, const char *tenant);

/* Like call_row(), for the cells of the declared columns and then the row's labels. */
bool report_row(const Report *report, const SumRow *row, const Cell *cells);

/* A fraction to four places, which has no value unless the whole is above 0. */
Cell report_share_cell(Wide part, Wide whole);

/* Takes GPU time in the steps of its meter times GPU_PARTS. */
Cell report_gpu_time_cell(Wide parts_time);
