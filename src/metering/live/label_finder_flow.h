/* The labels under which one tenant's usage is grouped and filtered.
 *
 * For each name, the first of these that has it decides:
 *
 *   1. The event, with its API key, or the session's lease.
 *   2. The session's pod or container. If it had several, or they changed, the last to start
 * counts.
 *   3. The tenant.
 *
 * Prices and budgets must ignore the second, which is the tenant's own word. They use
 * Use.labels, the API key and the tenant's labels instead. */
#pragma once

#include "platform/db/store.h"
#include "record/record.h"

typedef struct LabelFinder LabelFinder;

/* Lives inside one transaction. It has the tenant's labels as of an epoch. */
LabelFinder *label_finder_new(Store *store, const char *tenant, int64_t last_epoch);
void label_finder_free(LabelFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LabelFinder, label_finder_free)

/* Each gives text that lasts until the finder's next call. */
const char *label_finder_of_use(LabelFinder *finder, const Use *use);
const char *label_finder_of_event(LabelFinder *finder, const Record *event);
const char *label_finder_of_tenant(const LabelFinder *finder);

/* `leased` are the labels of the session's lease, or NULL to have them looked up. */
const char *label_finder_of_session(LabelFinder *finder, const char *session, const char *leased);
