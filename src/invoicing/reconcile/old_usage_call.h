/* Points an operator who has imported history to the billing start. */
#pragma once

#include "platform/kernel/call.h"

/* Warns if the change imported usage of months that will never be closed, or that a prepaid tenant
 * now pays for long afterwards. A store that has a billing start gets no warning. */
void old_usage_warn(Call *call, int64_t change_id);
