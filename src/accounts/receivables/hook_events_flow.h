/* Queues messages about a tenant for the hooks. Each lists the tenant's owners: the names, such as
 * Slurm accounts, that a hook has to suspend or resume.
 *
 * An account that never ran has nothing to stop, so hooks hear nothing of it unless it is frozen.
 * If it starts to run while it is suspended, they are told then. A hook is told of a resumption
 * only if it was told of the suspension. */
#pragma once

#include "platform/kernel/context.h"
#include "platform/notify/hook.h"

#include <jansson.h>

/* An array of Hook: those that do, or do not, take key messages. No channel is among them. */
GArray *hook_event_list_hooks(Store *store, bool takes_keys);

/* Inside a write transaction. Sends the data and the tenant's owners. */
void hook_event_send(Context *context, const Hook *hook, const char *type, const char *tenant,
                     json_t *data);

/* For a suspended tenant: whether the hook should know of that, and was not told. */
bool hook_event_is_untold(Store *store, const Hook *hook, const char *tenant);
