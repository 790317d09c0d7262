/* What a node's GPUs were doing at one moment, and for whom. A reading owns all of its text. */
#pragma once

#include "record/record.h"

typedef struct {
    int64_t pid;
    int64_t memory_mib; /* or UNKNOWN */
} Process;

/* A job, pod, container or process, and its owner. Text that is not known is empty or NULL. */
typedef struct {
    const char *owner, *id, *cluster, *job, *lease;
    const char *why;    /* how the owner was found, for `probe` to show */
    const char *labels; /* those of its pod or container that --labels lists */
} GpuSession;

/* One session's own part of a shared GPU's readings, as an exporter measured it. */
typedef struct {
    int64_t memory_mib, busy_milligpus; /* each may be UNKNOWN */
} HolderUse;

#define UNMEASURED ((HolderUse){UNKNOWN, UNKNOWN})

/* One session's use of one GPU. */
typedef struct {
    GpuSession session;
    int64_t scheduled_milligpus; /* 0 if no scheduler allocated the GPU to it */
    /* The start and end that its scheduler gave, on the monotonic clock, or else empty. */
    Range exact;
    int64_t process_count;
    int64_t memory_mib; /* of those processes, or UNKNOWN */
    HolderUse measured;
} Holder;

/* The pod or Slurm job with which an exporter labels a GPU's metrics. */
typedef struct {
    const char *pod_namespace, *pod, *job;
    HolderUse use;
} ExporterLabels;

/* As the Container Device Interface names them. */
#define VENDOR_NVIDIA "nvidia.com"
#define VENDOR_AMD "amd.com"
#define VENDOR_HUAWEI "huawei.com"

/* A whole GPU, or a slice of one: a MIG slice, an AMD partition or a vNPU. */
typedef struct {
    const char *device, *model;
    const char *whole;  /* the GPU that a slice is part of, or else the same as `device` */
    GPtrArray *names;   /* that a scheduler may use for it: nvidia3, #0, a PCI address */
    const char *vendor; /* one of the above, or empty */
    int64_t index;      /* in its driver's order, or UNKNOWN; a MIG slice has its GPU's */
    int64_t minor;      /* of its device file, or UNKNOWN */
    int64_t memory_mib, busy_milligpus, sm_active_milligpus; /* each may be UNKNOWN */
    int64_t total_memory_mib;                                /* or UNKNOWN */
    bool lists_processes;
    GArray *processes, *exporter_labels; /* from its source */
    GArray *holders;                     /* from those, and from the schedulers */
} Gpu;

typedef struct {
    GPtrArray *gpus;
    GArray *faults;      /* of Record, with no time */
    GArray *counts;      /* of Record, with no time: tokens, and resets of their counters */
    GPtrArray *troubles; /* messages about what could not be read */
    GHashTable *unread;  /* the first such message of each cause, by the cause */
    bool has_failed;     /* no source could list its GPUs */
    bool is_incomplete;  /* a GPU is missing because it has never been readable */
    GStringChunk *strings;
} Reading;

Reading *reading_new(void);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* Returns text that the reading owns. Text that is not a valid name in a record is made one. */
const char *reading_keep(Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The new GPU's memory and activity start as UNKNOWN. */
Gpu *reading_add_gpu(Reading *reading, const char *device, const char *model);

/* Finds a GPU by its device or by any of its names. Returns NULL if there is none. */
Gpu *reading_find_gpu(const Reading *reading, const char *name);

/* Removes each GPU that has slices, because it is never billed beside them. */
void reading_remove_partitioned(Reading *reading);

void reading_add_fault(Reading *reading, const char *device, FaultKind kind, int64_t xid);

/* Reports something that could not be read, with what to do about it. `probe` and the log show the
 * message, and if the next reading has the trouble too, the server raises a finding. Messages with
 * one `format` have one cause, and make one finding on a node. */
void reading_add_trouble(Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Takes a message that is only shown, because no usage is lost, or a fault or a gap already raises
 * its finding. */
void reading_show_trouble(Reading *reading, char *message);

/* Adds what another source has read. For a GPU that both have, it fills in only unknown values. */
void reading_merge(Reading *reading, const Reading *other);

#define gpu_add_name(reading, gpu, ...)                                                            \
    g_ptr_array_add((gpu)->names, (char *)reading_keep((reading), __VA_ARGS__))

/* Ignores a pid that the GPU already has. */
void gpu_add_process(Gpu *gpu, Process process);

/* Returns whether the labels name a pod or a job. Of several rows of one, the highest use stays. */
bool gpu_add_exporter_labels(Reading *reading, Gpu *gpu, ExporterLabels labels);

/* Returns the session's current holder on the GPU, and adds one if there is none. */
Holder *gpu_holder(Reading *reading, Gpu *gpu, GpuSession session);

static inline bool holder_is_timed(const Holder *holder)
{
    return holder->exact.to_ms != 0;
}

static inline bool holder_has_ended(const Holder *holder)
{
    return holder_is_timed(holder) && holder->exact.to_ms != NEVER_MS;
}
