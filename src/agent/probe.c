#include "agent/probe.h"

#include "agent/counters.h"
#include "agent/observer.h"
#include "agent/shares.h"
#include "base/log.h"
#include "format/table_writer.h"
#include "model/sku.h"

/* A driver that has been idle can be slow to start. */
#define READ_TIMEOUT_MS (30 * SECOND_MS)
/* SM activity is measured between two readings. */
#define SETTLING_MS INT64_C(250)

static bool lists_labels(const void *options)
{
    return ((const Options *)options)->listed_labels->len > 0;
}

static const Column columns[] = {
    {"device"},
    {"sku"},
    {"tenant"},
    {"memory_mib", COLUMN_COUNT},
    {"busy", COLUMN_DECIMAL},
    {"sm_active", COLUMN_DECIMAL},
    {"model", .programs_only = true},
    {"sessions", .programs_only = true},
    {"why"},
    {"labels", .applies = lists_labels},
    {0},
};

static Cell number_cell(int64_t number, int places)
{
    return number == UNKNOWN ? NO_CELL : DECIMAL_CELL(number, places);
}

static void append(GString *list, const char *separator, const char *item)
{
    if (*item)
        g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
}

static void write_gpu(TableWriter *writer, const Gpu *gpu, Skus *skus)
{
    g_autoptr(GArray) shares = g_array_new(false, false, sizeof(Share));
    for (guint i = 0; i < gpu->holders->len; i++)
        if (!holder_has_ended(&g_array_index(gpu->holders, Holder, i)))
            g_array_append_vals(shares, &(Share){&g_array_index(gpu->holders, Holder, i)}, 1);
    shares_split(gpu, shares);

    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) owners = g_string_new(NULL), sessions = g_string_new(NULL),
                       why = g_string_new(NULL), labels = g_string_new(NULL);
    for (guint i = 0; i < shares->len; i++) {
        const Share *share = &g_array_index(shares, Share, i);
        const GpuSession *session = &share->holder->session;
        if (share->milligpus > 0 && g_hash_table_add(seen, (char *)session->owner))
            append(owners, ",", session->owner);
        append(sessions, ",", session->id);
        append(labels, "; ", session->labels);
        append(why, "; ", session->why);
        if (share->milligpus != WHOLE_GPU)
            g_string_append_printf(why, " (%s of the GPU)",
                                   decimal_format(share->milligpus, WHOLE_GPU, 0).text);
    }
    table_writer_row(
        writer, (const Cell[]){
                    TEXT_CELL(gpu->device), TEXT_CELL(skus_find(skus, &meter_gpu_time, gpu->model)),
                    TEXT_CELL(owners->str), number_cell(gpu->memory_mib, 0),
                    number_cell(gpu->busy_milligpus, 3), number_cell(gpu->sm_active_milligpus, 3),
                    TEXT_CELL(gpu->model), TEXT_CELL(sessions->str),
                    TEXT_CELL(why->len ? why->str : "nobody holds it"), TEXT_CELL(labels->str)});
}

static bool find_format(const char *name, Format *format, GError **error)
{
    for (*format = FORMAT_TABLE; format_names[*format]; ++*format)
        if (g_ascii_strcasecmp(format_names[*format], name) == 0)
            return true;
    return fail(error, ERROR_USAGE, "--format is \"%s\"; give table, csv or json",
                text_excerpt(name).text);
}

static bool needs_second_reading(const Reading *reading)
{
    for (guint i = 0; i < reading->gpus->len; i++) {
        const Gpu *gpu = reading->gpus->pdata[i];
        if (gpu->lists_processes && gpu->sm_active_milligpus == UNKNOWN)
            return true;
    }
    return false;
}

bool probe(Options *options, bool *has_trouble, GError **error)
{
    Format format;
    options->read_timeout_ms = READ_TIMEOUT_MS;
    g_autoptr(Observer) observer =
        find_format(options->format, &format, error) ? observer_new(options, error) : NULL;
    g_autoptr(Counters) counters =
        observer ? counters_open(options, observer_boot(observer), error) : NULL;
    if (!counters)
        return false;
    g_autoptr(Reading) reading = observer_read(observer);
    if (needs_second_reading(reading)) {
        g_usleep(SETTLING_MS * 1000);
        reading_free(reading);
        reading = observer_read(observer);
    }
    if (reading->has_failed)
        return fail(error, ERROR_SYSTEM, "%s", (char *)reading->troubles->pdata[0]);
    counters_read(counters, reading);

    g_autoptr(TableWriter) writer = table_writer_new(stdout, format, columns, options);
    g_autoptr(Skus) skus = skus_new();
    for (guint i = 0; i < reading->gpus->len; i++)
        write_gpu(writer, reading->gpus->pdata[i], skus);
    table_writer_end(writer, NULL);
    fflush(stdout);
    if (observer_is_simulated(observer))
        log_line("these GPUs are SIMULATED");
    for (guint i = 0; i < reading->troubles->len; i++)
        log_line("%s", (char *)reading->troubles->pdata[i]);
    *has_trouble = reading->troubles->len > 0;
    return true;
}
