#include "model/finding.h"

const char *const severity_names[] = {"low", "medium", "high", NULL};
const char *const response_names[] = {"review", "block", "freeze", "correct", "ask", NULL};
const char *const finding_state_names[] = {"open",    "confirmed", "dismissed", "planned",
                                           "expired", "cleared",   NULL};

Finding finding_blank(const char *kind, const char *tenant, Range span)
{
    return (Finding){.kind = kind,
                     .tenant = tenant,
                     .subject = "",
                     .span = span,
                     .code = "",
                     .arguments = "{}",
                     .cause = LIKELY_UNKNOWN,
                     .details = "{}",
                     .spared = "",
                     .amount_at_risk = AT_RISK_UNKNOWN,
                     .closed_by = "",
                     .comment = "",
                     .api_key = ""};
}
