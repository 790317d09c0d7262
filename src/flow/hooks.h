/* Adds, tries and removes hooks. */
#pragma once

#include "flow/context.h"
#include "model/hook.h"

/* A known name keeps its secret and its messages. A new one is told of every suspension in force.
 * Gives a webhook's secret. */
bool hook_add(Context *context, Hook *hook, ShortText *secret, GError **error);

/* Calls it once, past the outbox. `failure` says why it did not confirm. */
bool hook_test(Context *context, const char *name, GError **failure, GError **error);

bool hook_remove(Context *context, const char *name, GError **error);

/* Where it points, without any password or path that is a secret. The caller frees it. */
char *hook_target(const Hook *hook);
