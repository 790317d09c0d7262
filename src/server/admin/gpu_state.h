/* What a whole GPU is doing now. Its slices and its sessions count together. */
#pragma once

#include "record/record.h"

typedef enum {
    GPU_BUSY,
    GPU_IDLE,    /* allocated, and no kernel ran at the last reading */
    GPU_UNKNOWN, /* allocated, but its activity cannot be read */
    GPU_FREE,
    GPU_SILENT, /* its node is not reporting, or the GPU is lost or hung */
    GPU_STATES,
} GpuState;

/* Ends with NULL. */
extern const char *const gpu_state_names[GPU_STATES + 1];

/* What the last moment of a node's latest batch says about one GPU. */
typedef struct {
    bool is_unreachable;
    bool is_leased; /* a lease names it, though no agent may see it used */
    int allocations;
    int known_samples;      /* those that have an activity */
    int64_t busy_milligpus; /* their sum or, for slices, the highest */
} GpuFacts;

/* Where the busy time is unknown, the SM activity takes its place. */
void gpu_facts_add_sample(GpuFacts *facts, const SampleRecord *sample, bool is_of_slice);

GpuState gpu_state_of(GpuFacts facts);
