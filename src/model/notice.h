/* How a finding reads to a person. Each function's result is the caller's to free. */
#pragma once

#include "model/finding.h"
#include "model/settings.h"

#define NOTICE_FROZEN "notice.frozen"
#define NOTICE_UNFROZEN "notice.unfrozen"
#define NOTICE_TEST "notice.test"

/* All that a notice on the finding says, as the arguments of one message. `name` is the tenant's.
 */
char *notice_arguments(const Finding *finding, const char *name, const Currency *currency);

/* The code of that notice's title. */
const char *notice_code(const Finding *finding);

/* The lines under the title. A tenant is not shown the operator's commands. */
char *notice_text(const Phrase *catalogue, const char *arguments, bool is_for_tenant);

/* What a person can do about it, in English. */
char *finding_remedy(const Finding *finding, const Currency *currency);
