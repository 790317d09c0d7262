/* Each GPU of the fleet at this moment, one node at a time. All of it is read inside a
 * transaction. */
#pragma once

#include "metering/nodes/nodes_sql.h"
#include "platform/kernel/context.h"
#include "server/admin/gpu_state.h"

typedef struct {
    const char *node, *device, *sku;
    GpuFacts facts;
    int64_t read_ms; /* the last moment that its node's batches cover */
} FleetGpu;

typedef struct Fleet Fleet;

Fleet *fleet_new(Context *context);
void fleet_free(Fleet *fleet);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Fleet, fleet_free)

/* An array of FleetGpu in order of device, which lasts until the next call. A retired node has
 * none. */
const GArray *fleet_read_node(Fleet *fleet, const Node *node);

/* Who has a GPU. A name is NULL if there is none, or if there are several. */
typedef struct {
    const char *tenant, *session;
    int64_t sessions;
} GpuUsers;

GpuUsers fleet_find_users(Fleet *fleet, const FleetGpu *gpu);
