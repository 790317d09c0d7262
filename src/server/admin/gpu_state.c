#include "server/admin/gpu_state.h"

const char *const gpu_state_names[GPU_STATES + 1] = {[GPU_BUSY] = "busy",
                                                     [GPU_IDLE] = "idle",
                                                     [GPU_UNKNOWN] = "unknown",
                                                     [GPU_FREE] = "free",
                                                     [GPU_SILENT] = "silent"};

GpuState gpu_state_of(GpuFacts facts)
{
    if (facts.is_unreachable)
        return GPU_SILENT;
    if (facts.allocations == 0)
        return facts.is_leased ? GPU_IDLE : GPU_FREE;
    if (facts.busy_milligpus > IDLE_ACTIVITY_MAX_MILLIGPUS)
        return GPU_BUSY;
    return facts.known_samples < facts.allocations ? GPU_UNKNOWN : GPU_IDLE;
}
