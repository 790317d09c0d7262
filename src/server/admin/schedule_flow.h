/* Scheduled tasks, such as the daily reconciliation. Every server tries to claim each task when
 * it is due, and one succeeds, as platform/kernel/claims_sql.h explains. */
#pragma once

#include "platform/kernel/context.h"

/* A server calls this every few seconds, or else the others take over its work. */
MUST_USE bool schedule_heartbeat(Context *context, GError **error);

MUST_USE bool schedule_run_due(Context *context, GError **error);

/* One run of detection. It has a thread of its own so that no recount delays a freeze. */
MUST_USE bool schedule_detect(Context *context, GError **error);

/* Between those runs, checks only for surges, so that a leak stops within seconds of its limit. */
MUST_USE bool schedule_detect_surges(Context *context, GError **error);
