/* A stand-in for NVIDIA's library, for the demo and the tests. It marks itself as simulated, so no
 * real store takes what an agent reads from it.
 *
 * The file named by $SIMULATED_GPUS is read again for each reading. Its lines are:
 *     card UUID STATE BUSY_PERCENT SM_PERCENT MODEL...
 *     process CARD_INDEX LIST PID MEMORY_MIB FROM TO
 * STATE is ok, mig or lost, and LIST is compute or graphics. FROM and TO are Unix seconds.
 * A reading of -1 is not supported. With no such file there is no driver. */
#include "agent/gpu/nvml_types.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum {
    CARDS_MAX = 16,
    PROCESSES_MAX = 256
};

typedef struct {
    bool is_graphics;
    NvmlProcess record;
} Process;

struct NvmlDevice {
    char uuid[NVML_TEXT_BYTES], model[NVML_TEXT_BYTES];
    bool is_mig, is_lost;
    long busy_percent, sm_percent;
    Process processes[PROCESSES_MAX];
    size_t process_count;
};

struct NvmlSample {
    long sm_percent;
};

static NvmlDevice cards[CARDS_MAX];
static unsigned card_count;

const bool gpumeter_simulated = true;

static const char *next_word(char **rest, const char *separators)
{
    const char *word = strsep(rest, separators);
    return word ? word : "";
}

static long next_number(char **rest)
{
    return strtol(next_word(rest, " "), NULL, 10);
}

static void add_card(char *rest)
{
    NvmlDevice *card = &cards[card_count++];
    snprintf(card->uuid, sizeof card->uuid, "%s", next_word(&rest, " "));
    const char *state = next_word(&rest, " ");
    card->is_mig = strcmp(state, "mig") == 0;
    card->is_lost = strcmp(state, "lost") == 0;
    card->busy_percent = next_number(&rest);
    card->sm_percent = next_number(&rest);
    snprintf(card->model, sizeof card->model, "%s", next_word(&rest, "\n"));
    card->process_count = 0;
}

static void add_process(char *rest, long now_seconds)
{
    NvmlDevice *card = &cards[(size_t)next_number(&rest) % CARDS_MAX];
    Process process = {.is_graphics = strcmp(next_word(&rest, " "), "graphics") == 0};
    process.record.pid = (uint32_t)next_number(&rest);
    long memory_mib = next_number(&rest), from_seconds = next_number(&rest);
    process.record.memory_bytes = memory_mib < 0 ? UINT64_MAX : (uint64_t)memory_mib << 20;
    if (from_seconds <= now_seconds && now_seconds <= next_number(&rest) &&
        card->process_count < PROCESSES_MAX)
        card->processes[card->process_count++] = process;
}

static int load(void)
{
    const char *path = getenv("SIMULATED_GPUS");
    FILE *file = path ? fopen(path, "re") : NULL;
    if (!file)
        return NVML_NO_DRIVER;
    struct timeval now;
    gettimeofday(&now, NULL);
    card_count = 0;
    for (char line[256]; fgets(line, sizeof line, file);) {
        char *rest = line;
        const char *kind = next_word(&rest, " ");
        if (strcmp(kind, "card") == 0 && card_count < CARDS_MAX)
            add_card(rest);
        else if (strcmp(kind, "process") == 0)
            add_process(rest, now.tv_sec);
    }
    fclose(file);
    return NVML_OK;
}

int nvmlInit_v2(void)
{
    return load();
}

int nvmlShutdown(void)
{
    return NVML_OK;
}

const char *nvmlErrorString(int status)
{
    return status == NVML_NO_DRIVER ? "no driver" : status == NVML_CARD_LOST ? "lost" : "failed";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    int status = load();
    *count = card_count;
    return status;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, NvmlDevice **card)
{
    *card = &cards[index];
    return cards[index].is_lost ? NVML_CARD_LOST : NVML_OK;
}

int nvmlDeviceGetUUID(NvmlDevice *card, char *text, unsigned size)
{
    snprintf(text, size, "%s", card->uuid);
    return NVML_OK;
}

int nvmlDeviceGetName(NvmlDevice *card, char *text, unsigned size)
{
    snprintf(text, size, "%s", card->model);
    return NVML_OK;
}

int nvmlDeviceGetMigMode(NvmlDevice *card, unsigned *current, unsigned *pending)
{
    *current = *pending = card->is_mig;
    return NVML_OK;
}

int nvmlDeviceGetUtilizationRates(NvmlDevice *card, NvmlUtilization *utilization)
{
    *utilization = (NvmlUtilization){(uint32_t)card->busy_percent, 0};
    return card->busy_percent < 0 ? NVML_UNSUPPORTED : NVML_OK;
}

#ifdef EARLY_R535
#define PROCESS_BYTES NVML_PROCESS_R535_BYTES
const bool nvmlDeviceGetConfComputeMemSizeInfo = true;
#else
#define PROCESS_BYTES sizeof(NvmlProcess)
#endif

static int list_processes(const NvmlDevice *card, bool graphics, unsigned *count, char *records)
{
    size_t room = *count, found = 0;
    for (size_t i = 0; i < card->process_count; i++)
        if (card->processes[i].is_graphics == graphics && ++found <= room)
            memcpy(records + (found - 1) * PROCESS_BYTES, &card->processes[i].record,
                   sizeof(NvmlProcess));
    *count = (unsigned)found;
    return found <= room ? NVML_OK : NVML_TOO_SMALL;
}

int nvmlDeviceGetComputeRunningProcesses_v3(NvmlDevice *card, unsigned *count, void *records)
{
    return list_processes(card, false, count, records);
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(NvmlDevice *card, unsigned *count, void *records)
{
    return list_processes(card, true, count, records);
}

int nvmlGpmQueryDeviceSupport(NvmlDevice *card, NvmlGpmSupport *support)
{
    support->is_supported = card->sm_percent >= 0;
    return NVML_OK;
}

int nvmlGpmSampleAlloc(NvmlSample **sample)
{
    *sample = calloc(1, sizeof **sample);
    return NVML_OK;
}

int nvmlGpmSampleFree(NvmlSample *sample)
{
    free(sample);
    return NVML_OK;
}

int nvmlGpmSampleGet(NvmlDevice *card, NvmlSample *sample)
{
    sample->sm_percent = card->sm_percent;
    return NVML_OK;
}

int nvmlGpmMetricsGet(NvmlGpmRequest *request)
{
    NvmlGpmMetric *metric = &request->metrics[0];
    metric->status = metric->id == NVML_GPM_SM_ACTIVE ? NVML_OK : NVML_UNSUPPORTED;
    metric->percent = (double)request->later->sm_percent;
    return NVML_OK;
}
