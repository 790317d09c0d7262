/* What a tenant is told of a frozen API key, in its messages and in the portal's banner. As in
 * status_report.h, no operator's reason reaches the tenant. */
#pragma once

#include "accounts/receivables/label_suspension.h"
#include "base/currency.h"
#include "model/tenant.h"

typedef enum {
    KEY_FROZEN,
    KEY_UNFROZEN,
    KEY_TENANT_RESUMED, /* the key stays frozen, and no longer suspends its tenant */
} KeyNews;

/* The code of the message's title. */
const char *key_report_title(const LabelSuspension *freeze, KeyNews news);

/* The arguments that model/status_message.h renders. The caller frees them. `awaits_answer` is
 * whether the tenant's "this is mine" would lift the freeze of a leak. */
char *key_report_arguments(const Tenant *tenant, const Currency *currency,
                           const LabelSuspension *freeze, KeyNews news, bool awaits_answer);
