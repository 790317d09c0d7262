/* Labels are compared exactly, so usage with qos=High silently misses a price for qos=high. This
 * finds labels that look like a known one, as name_likeness() has it, and are not known themselves.
 */
#pragma once

#include "platform/kernel/context.h"

typedef struct LabelLookalikes LabelLookalikes;

/* Gets each such label once, and the first ten only. Both are NAME=VALUE. */
typedef void (*LookalikeVisitor)(const char *label, const char *known, void *data);

LabelLookalikes *label_lookalikes_new(LookalikeVisitor visit, void *data);
void label_lookalikes_free(LabelLookalikes *lookalikes);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelLookalikes, label_lookalikes_free)

/* Both take a set of labels. */
void label_lookalikes_add_known(LabelLookalikes *lookalikes, const char *labels);
void label_lookalikes_check(LabelLookalikes *lookalikes, const char *labels);

/* Checks the labels of a tenant, or with NULL of all, and those of their latest usage. It reads
 * further and further back, until it has seen 100,000 sessions and events. */
void label_lookalikes_check_usage(LabelLookalikes *lookalikes, Context *context,
                                  const char *tenant);
