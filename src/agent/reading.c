#include "agent/reading.h"

#include "model/name.h"

/* More processes than fit in a GPU's memory. This bounds the records of one reading. */
enum {
    PROCESSES_MAX = 1000
};

static void gpu_free(gpointer data)
{
    Gpu *gpu = data;
    g_ptr_array_unref(gpu->names);
    g_array_unref(gpu->processes);
    g_array_unref(gpu->exporter_labels);
    g_array_unref(gpu->holders);
    g_free(gpu);
}

Reading *reading_new(void)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){.gpus = g_ptr_array_new_with_free_func(gpu_free),
                         .faults = g_array_new(false, false, sizeof(Record)),
                         .counts = g_array_new(false, false, sizeof(Record)),
                         .troubles = g_ptr_array_new_with_free_func(g_free),
                         .unread = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                         .strings = g_string_chunk_new(1024)};
    return reading;
}

void reading_free(Reading *reading)
{
    g_ptr_array_unref(reading->gpus);
    g_array_unref(reading->faults);
    g_array_unref(reading->counts);
    g_ptr_array_unref(reading->troubles);
    g_hash_table_unref(reading->unread);
    g_string_chunk_free(reading->strings);
    g_free(reading);
}

const char *reading_keep(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (name_check(text, NULL))
        return g_string_chunk_insert(reading->strings, text);
    /* The hash keeps apart texts whose excerpts are equal. */
    g_autofree char *safe = g_strdup_printf("%s~%08x", text_excerpt(text).text, g_str_hash(text));
    return g_string_chunk_insert(reading->strings, safe);
}

static const char *keep(Reading *reading, const char *text)
{
    return text_is_empty(text) ? "" : reading_keep(reading, "%s", text);
}

Gpu *reading_add_gpu(Reading *reading, const char *device, const char *model)
{
    g_assert(*device);
    Gpu *gpu = g_new(Gpu, 1);
    *gpu = (Gpu){keep(reading, device),
                 *model ? keep(reading, model) : UNTYPED_SKU,
                 .names = g_ptr_array_new(),
                 .vendor = "",
                 .index = UNKNOWN,
                 .minor = UNKNOWN,
                 .memory_mib = UNKNOWN,
                 .total_memory_mib = UNKNOWN,
                 .busy_milligpus = UNKNOWN,
                 .sm_active_milligpus = UNKNOWN,
                 .processes = g_array_new(false, false, sizeof(Process)),
                 .exporter_labels = g_array_new(false, false, sizeof(ExporterLabels)),
                 .holders = g_array_new(false, false, sizeof(Holder))};
    gpu->whole = gpu->device;
    g_ptr_array_add(reading->gpus, gpu);
    return gpu;
}

Gpu *reading_find_gpu(const Reading *reading, const char *name)
{
    for (guint i = 0; i < reading->gpus->len; i++) {
        Gpu *gpu = reading->gpus->pdata[i];
        if (text_equal(gpu->device, name) ||
            g_ptr_array_find_with_equal_func(gpu->names, name, g_str_equal, NULL))
            return gpu;
    }
    return NULL;
}

static bool has_slices(const Reading *reading, const Gpu *gpu)
{
    for (guint i = 0; i < reading->gpus->len; i++) {
        const Gpu *other = reading->gpus->pdata[i];
        if (other != gpu && text_equal(other->whole, gpu->device))
            return true;
    }
    return false;
}

void reading_remove_partitioned(Reading *reading)
{
    for (guint i = reading->gpus->len; i-- > 0;)
        if (has_slices(reading, reading->gpus->pdata[i]))
            g_ptr_array_remove_index(reading->gpus, i);
}

void reading_add_fault(Reading *reading, const char *device, FaultKind kind, int64_t xid)
{
    Record record = record_blank(RECORD_FAULT);
    record.fault.device = keep(reading, device);
    record.fault.kind = kind;
    record.fault.xid = xid;
    for (guint i = 0; i < reading->faults->len; i++)
        if (record_equal(&g_array_index(reading->faults, Record, i), &record))
            return;
    g_array_append_val(reading->faults, record);
}

void reading_show_trouble(Reading *reading, char *message)
{
    if (g_ptr_array_find_with_equal_func(reading->troubles, message, g_str_equal, NULL))
        g_free(message);
    else
        g_ptr_array_add(reading->troubles, message);
}

static void add_unread(gpointer cause, gpointer message, gpointer reading)
{
    GHashTable *unread = ((Reading *)reading)->unread;
    if (!g_hash_table_contains(unread, cause))
        g_hash_table_insert(unread, g_strdup(cause), g_strdup(message));
}

void reading_add_trouble(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *cause = g_strdup_printf("%08x", g_str_hash(format));
    add_unread(cause, message, reading);
    reading_show_trouble(reading, message);
}

void gpu_add_process(Gpu *gpu, Process process)
{
    for (guint i = 0; i < gpu->processes->len; i++)
        if (g_array_index(gpu->processes, Process, i).pid == process.pid)
            return;
    if (gpu->processes->len < PROCESSES_MAX)
        g_array_append_val(gpu->processes, process);
}

bool gpu_add_exporter_labels(Reading *reading, Gpu *gpu, ExporterLabels labels)
{
    if (text_is_empty(labels.job) &&
        (text_is_empty(labels.pod) || text_is_empty(labels.pod_namespace)))
        return false;
    for (guint i = 0; i < gpu->exporter_labels->len; i++) {
        ExporterLabels *known = &g_array_index(gpu->exporter_labels, ExporterLabels, i);
        if (text_equal(known->pod_namespace, labels.pod_namespace) &&
            text_equal(known->pod, labels.pod) && text_equal(known->job, labels.job)) {
            known->use.memory_mib = MAX(known->use.memory_mib, labels.use.memory_mib);
            known->use.busy_milligpus = MAX(known->use.busy_milligpus, labels.use.busy_milligpus);
            return true;
        }
    }
    ExporterLabels kept = {keep(reading, labels.pod_namespace), keep(reading, labels.pod),
                           keep(reading, labels.job), labels.use};
    if (gpu->exporter_labels->len < PROCESSES_MAX)
        g_array_append_val(gpu->exporter_labels, kept);
    return true;
}

Holder *gpu_holder(Reading *reading, Gpu *gpu, GpuSession session)
{
    const char *id = keep(reading, session.id);
    for (guint i = 0; i < gpu->holders->len; i++) {
        Holder *holder = &g_array_index(gpu->holders, Holder, i);
        if (text_equal(holder->session.id, id) && !holder_has_ended(holder))
            return holder;
    }
    Holder holder = {
        {keep(reading, session.owner), id, keep(reading, session.cluster),
         keep(reading, session.job), keep(reading, session.lease), keep(reading, session.why),
         g_string_chunk_insert(reading->strings, session.labels ? session.labels : "")},
        .measured = UNMEASURED};
    g_array_append_val(gpu->holders, holder);
    return &g_array_index(gpu->holders, Holder, gpu->holders->len - 1);
}

static void fill_in(int64_t *value, int64_t other)
{
    *value = *value == UNKNOWN ? other : *value;
}

static void merge_gpu(Reading *reading, Gpu *gpu, const Gpu *other)
{
    gpu->vendor = other->vendor;
    fill_in(&gpu->index, other->index);
    fill_in(&gpu->minor, other->minor);
    fill_in(&gpu->memory_mib, other->memory_mib);
    fill_in(&gpu->total_memory_mib, other->total_memory_mib);
    fill_in(&gpu->busy_milligpus, other->busy_milligpus);
    fill_in(&gpu->sm_active_milligpus, other->sm_active_milligpus);
    gpu->lists_processes |= other->lists_processes;
    /* A later source's names may rest on a guess of the minor number. */
    bool has_names = gpu->names->len > 0;
    for (guint i = 0; !has_names && i < other->names->len; i++)
        g_ptr_array_add(gpu->names, (char *)keep(reading, other->names->pdata[i]));
    for (guint i = 0; i < other->processes->len; i++)
        gpu_add_process(gpu, g_array_index(other->processes, Process, i));
    for (guint i = 0; i < other->exporter_labels->len; i++)
        gpu_add_exporter_labels(reading, gpu,
                                g_array_index(other->exporter_labels, ExporterLabels, i));
}

/* Two sources can partition one GPU differently, and no part of it may be billed twice. */
static bool has_part_of(const Reading *reading, guint gpu_count, const char *whole)
{
    for (guint i = 0; i < gpu_count; i++)
        if (text_equal(((Gpu *)reading->gpus->pdata[i])->whole, whole))
            return true;
    return false;
}

void reading_merge(Reading *reading, const Reading *other)
{
    reading->is_incomplete |= other->is_incomplete;
    for (guint known_count = reading->gpus->len, i = 0; i < other->gpus->len; i++) {
        const Gpu *given = other->gpus->pdata[i];
        Gpu *gpu = reading_find_gpu(reading, given->device);
        if (!gpu && !has_part_of(reading, known_count, given->whole)) {
            gpu = reading_add_gpu(reading, given->device, given->model);
            gpu->whole = keep(reading, given->whole);
        }
        if (gpu)
            merge_gpu(reading, gpu, given);
    }
    for (guint i = 0; i < other->faults->len; i++) {
        const FaultRecord *fault = &g_array_index(other->faults, Record, i).fault;
        reading_add_fault(reading, fault->device, (FaultKind)fault->kind, fault->xid);
    }
    for (guint i = 0; i < other->troubles->len; i++)
        reading_show_trouble(reading, g_strdup(other->troubles->pdata[i]));
    g_hash_table_foreach(other->unread, add_unread, reading);
}
