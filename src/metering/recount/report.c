#include "metering/recount/report.h"

const char *const report_result_names[] = {"agrees",  "late_data", "repaired",
                                           "drifted", "flawed",    NULL};

ReportResult report_result(const Report *report)
{
    return report->flaws          ? REPORT_FLAWED
           : report->alerts       ? REPORT_DRIFTED
           : report->repaired     ? REPORT_REPAIRED
           : report->late_batches ? REPORT_LATE_DATA
                                  : REPORT_AGREES;
}
