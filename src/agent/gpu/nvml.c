#include "agent/gpu/nvml_library.h"
#include "agent/gpu/sku.h"
#include "agent/gpu/source.h"
#include "model/name.h"

enum {
    LIST_ATTEMPTS_MAX = 4,
    LIST_SLACK = 32,
    PROCESSES_MAX = 65536
};

typedef struct {
    Source source;
    NvmlLibrary library;
    bool started;
    GHashTable *last_samples; /* of GPM, by UUID */
} Nvml;

static void add_holder(GArray *holders, const NvmlProcess *process)
{
    for (guint i = 0; i < holders->len; i++)
        if (g_array_index(holders, Holder, i).pid == process->pid)
            return;
    uint64_t memory_mib = process->memory_bytes >> 20;
    Holder holder = {.pid = process->pid,
                     .memory_mib =
                         memory_mib <= SAMPLE_MEMORY_MAX_MIB ? (int64_t)memory_mib : UNKNOWN};
    g_array_append_val(holders, holder);
}

static int add_processes(ProcessList processes, NvmlDevice *device, GArray *holders)
{
    unsigned needed = 0;
    for (int attempt = 0; processes.list && attempt < LIST_ATTEMPTS_MAX; attempt++) {
        unsigned room = MIN(needed, PROCESSES_MAX) + LIST_SLACK;
        g_autofree char *records = g_malloc0_n(room, NVML_PROCESS_R535_BYTES);
        needed = room;
        int status = processes.list(device, &needed, records);
        if (status == NVML_TOO_SMALL || (status == NVML_OK && needed > room))
            continue;
        for (unsigned i = 0; status == NVML_OK && i < needed; i++)
            add_holder(holders, (const NvmlProcess *)(records + i * processes.record_bytes));
        return status;
    }
    return processes.list ? NVML_TOO_SMALL : NVML_UNSUPPORTED;
}

static int read_holders(const NvmlLibrary *library, NvmlDevice *device, GArray *holders)
{
    int status = add_processes(library->compute, device, holders);
    add_processes(library->mps, device, holders);
    /* A display server sits on every card, and must not halve the share of whoever computes. */
    if (holders->len == 0)
        add_processes(library->graphics, device, holders);
    return status;
}

/* GPM tells what happened between two samples, so a card's first reading has no answer. */
static int64_t read_sm_active_millicards(Nvml *nvml, NvmlDevice *device, const char *uuid)
{
    const NvmlLibrary *library = &nvml->library;
    NvmlGpmSupport support = {.version = 1};
    NvmlGpmRequest request = {1, 1, g_hash_table_lookup(nvml->last_samples, uuid),
                              .metrics = {{NVML_GPM_SM_ACTIVE}}};
    if (!library->gpm_support || library->gpm_support(device, &support) != NVML_OK ||
        !support.is_supported || library->gpm_allocate(&request.later) != NVML_OK)
        return UNKNOWN;
    bool sampled = library->gpm_sample(device, request.later) == NVML_OK;
    bool known = sampled && request.earlier && library->gpm_metrics(&request) == NVML_OK &&
                 request.metrics[0].status == NVML_OK;
    if (request.earlier)
        library->gpm_free(request.earlier);
    if (!sampled)
        library->gpm_free(g_steal_pointer(&request.later));
    g_hash_table_insert(nvml->last_samples, g_strdup(uuid), request.later);
    /* The driver's fraction becomes an integer here, before anything is counted. */
    double percent = request.metrics[0].percent;
    return known && percent >= 0 && percent <= 100 ? (int64_t)(percent * 10 + 0.5) : UNKNOWN;
}

static bool is_partitioned(const NvmlLibrary *library, NvmlDevice *device)
{
    unsigned current = 0, pending = 0;
    return library->mig_mode && library->mig_mode(device, &current, &pending) == NVML_OK && current;
}

static int read_card(Nvml *nvml, unsigned index, Reading *reading)
{
    const NvmlLibrary *library = &nvml->library;
    NvmlDevice *device = NULL;
    char uuid[NVML_TEXT_BYTES + 1] = "", model[NVML_TEXT_BYTES + 1] = "";
    int status = library->device(index, &device);
    status = status ? status : library->uuid(device, uuid, NVML_TEXT_BYTES);
    status = status ? status : library->name(device, model, NVML_TEXT_BYTES);
    if (status != NVML_OK)
        return status;
    if (text_is_empty(uuid) || !name_check(uuid, NULL) || !name_check(model, NULL))
        return NVML_UNSUPPORTED;
    if (is_partitioned(library, device)) {
        reading_add_trouble(reading, "%s is in MIG mode, and is not metered", uuid);
        return NVML_OK;
    }

    g_autofree char *sku = sku_of_model(model);
    Card *card = reading_add_card(reading, uuid, sku);
    NvmlUtilization utilization;
    if (library->utilization(device, &utilization) == NVML_OK && utilization.gpu_percent <= 100)
        card->busy_millicards = utilization.gpu_percent * WHOLE_CARD / 100;
    card->sm_active_millicards = read_sm_active_millicards(nvml, device, uuid);
    status = read_holders(library, device, card->holders);
    if (status != NVML_OK)
        g_array_set_size(reading->cards, reading->cards->len - 1);
    return status;
}

static void read_cards(Source *source, Reading *reading)
{
    Nvml *nvml = (Nvml *)source;
    const NvmlLibrary *library = &nvml->library;
    int status = nvml->started ? NVML_OK : library->init();
    nvml->started = status == NVML_OK;
    unsigned count = 0;
    status = status ? status : library->count(&count);
    reading->is_blind = status != NVML_OK;
    if (reading->is_blind)
        reading_add_trouble(reading, "no card can be read: %s", library->describe(status));
    for (unsigned index = 0; !reading->is_blind && index < count; index++) {
        status = read_card(nvml, index, reading);
        if (status != NVML_OK)
            reading_add_trouble(reading, "card %u cannot be read, and is not metered: %s", index,
                                library->describe(status));
    }
}

static void free_sample(gpointer uuid G_GNUC_UNUSED, gpointer sample, gpointer nvml)
{
    if (sample)
        ((Nvml *)nvml)->library.gpm_free(sample);
}

static void close_nvml(Source *source)
{
    Nvml *nvml = (Nvml *)source;
    g_hash_table_foreach(nvml->last_samples, free_sample, nvml);
    g_hash_table_unref(nvml->last_samples);
    if (nvml->started)
        nvml->library.shutdown();
    g_free(nvml);
}

Source *nvml_open(GError **error)
{
    NvmlLibrary library;
    if (!nvml_library_load(&library, error))
        return NULL;
    Nvml *nvml = g_new(Nvml, 1);
    *nvml = (Nvml){{read_cards, close_nvml, library.simulated},
                   library,
                   .last_samples = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    return &nvml->source;
}
