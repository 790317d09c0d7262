/* What a tenant did with the fleet's GPUs: the time that it was sold, and how busy that was.
 *
 * Stored sums of busy time are by session. They serve for a session whose allocations all have the
 * same share of a GPU and, if nodes are asked for, the same node. The samples of any other session
 * are read from evidence, so nothing is estimated. */
#pragma once

#include "platform/kernel/context.h"

/* Quantities are in the steps of GPU time. */
typedef struct {
    const char *model; /* as its source named it */
    const char *node;  /* empty if it is not known or not asked for */
    const char *labels;
    Wide sold;
    Wide measured, busy; /* the GPU time whose busy time is known, and the busy part of that */
} GpuUse;

typedef struct {
    Range range;
    bool with_labels, with_busy_time;
    GHashTable *nodes; /* the node of each GPU, by device; NULL if nodes are not asked for */
    void (*visit)(const GpuUse *use, void *data);
    void *data;
} GpuUseQuery;

/* A lease is on the nodes of the GPUs that it names, else on the node that it names, and else on
 * the nodes where agents saw it, in proportion to what they saw. Time whose evidence has expired
 * has only what was sold, with the tenant's labels. */
void gpu_use_visit(Context *context, const char *tenant, const GpuUseQuery *query);
