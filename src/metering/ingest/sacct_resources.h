/* The cores and RAM of a Slurm job. */
#pragma once

#include "record/lease.h"

/* Cells of sacct. Each is empty if the file lacks its column. */
typedef struct {
    const char *alloc_tres; /* such as cpu=8,mem=62.50G,node=1 */
    const char *alloc_cpus; /* counts only if AllocTRES has no cpu */
    const char *req_mem;    /* likewise for mem. Before Slurm 21.08 it is per core or per node. */
} SacctAmounts;

/* Fills an array of RESOURCE_KINDS with steps, UNKNOWN or RESOURCE_UNREADABLE. */
void sacct_resources_read(SacctAmounts amounts, int64_t *resources);
