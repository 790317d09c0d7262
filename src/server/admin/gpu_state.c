#include "server/admin/gpu_state.h"

const char *const gpu_state_names[GPU_STATES + 1] = {[GPU_BUSY] = "busy",
                                                     [GPU_IDLE] = "idle",
                                                     [GPU_UNKNOWN] = "unknown",
                                                     [GPU_FREE] = "free",
                                                     [GPU_SILENT] = "silent"};

void gpu_facts_add_sample(GpuFacts *facts, const SampleRecord *sample, bool is_of_slice)
{
    int64_t busy =
        sample->busy_milligpus != UNKNOWN ? sample->busy_milligpus : sample->sm_active_milligpus;
    if (busy == UNKNOWN)
        return;
    facts->known_samples++;
    facts->busy_milligpus = is_of_slice ? MAX(facts->busy_milligpus, busy)
                                        : MIN(facts->busy_milligpus + busy, WHOLE_GPU);
}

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
