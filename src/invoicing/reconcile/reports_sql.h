/* The reports of reconciliations. */
#pragma once

#include "metering/recount/report.h"
#include "platform/db/store.h"

/* `rows` is an array of Comparison. */
void store_add_report(Store *store, const Report *report, const GArray *rows);

/* An array of Report in order of epoch, from this one on. */
GArray *store_list_reports(Store *store, int64_t first_epoch);
GArray *store_list_comparisons(Store *store, int64_t epoch);
bool store_get_report(Store *store, int64_t epoch, Report *report);
bool store_get_last_report(Store *store, Report *report);
