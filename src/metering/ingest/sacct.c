#include "metering/ingest/sacct.h"

#include "metering/ingest/alloc_tres.h"
#include "metering/ingest/host_list.h"
#include "metering/ingest/job_file.h"
#include "metering/ingest/sacct_forms.h"
#include "metering/ingest/sacct_labels.h"
#include "metering/ingest/sacct_resources.h"
#include "model/name.h"

#include <inttypes.h>

/* The width of Account in sacct's table, unless another is asked for. */
#define ACCOUNT_WIDTH 10

enum {
    JOB_ID,
    JOB_ID_RAW,
    ACCOUNT,
    CLUSTER,
    STATE,
    START,
    END,
    ELAPSED_RAW,
    ELAPSED,
    SUSPENDED,
    RESOURCES,
    QOS,
    NODES,
    ALLOC_CPUS,
    REQ_MEM
};

static const TableColumn columns[] = {
    [JOB_ID] = {"JobID"},
    [JOB_ID_RAW] = {"JobIDRaw"},
    [ACCOUNT] = {"Account", true},
    [CLUSTER] = {"Cluster"},
    [STATE] = {"State"},
    [START] = {"Start", true},
    [END] = {"End"},
    [ELAPSED_RAW] = {"ElapsedRaw"},
    [ELAPSED] = {"Elapsed"},
    [SUSPENDED] = {"Suspended"},
    [RESOURCES] = {"AllocTRES", true},
    [QOS] = {"QOS"},
    [NODES] = {"NodeList"},
    [ALLOC_CPUS] = {"AllocCPUS"},
    [REQ_MEM] = {"ReqMem"},
    {0},
};

static const char *const free_text[] = {"JobName",       "Comment",    "AdminComment",
                                        "SystemComment", "SubmitLine", "WorkDir",
                                        "Constraints",   "Extra",      NULL};

static bool has_time(const TableRow *row, int column)
{
    return row_has(row, column) && g_ascii_strcasecmp(row->cells[column], "Unknown") != 0 &&
           g_ascii_strcasecmp(row->cells[column], "None") != 0;
}

/* [DAYS-][HOURS:]MINUTES:SECONDS */
static int64_t read_duration_ms(TableRow *row, int column)
{
    static const int64_t units_ms[] = {SECOND_MS, MINUTE_MS, HOUR_MS, DAY_MS};
    static GRegex *shape;
    if (g_once_init_enter(&shape))
        g_once_init_leave(
            &shape, g_regex_new("^((\\d{1,4}-)?\\d\\d?:)?\\d\\d?:\\d\\d$", G_REGEX_RAW, 0, NULL));
    if (!g_regex_match(shape, row->cells[column], 0, NULL)) {
        row_fault(row, column, "is not a length of time, such as 1-02:03:04");
        return 0;
    }
    g_auto(GStrv) parts = g_strsplit_set(row->cells[column], "-:", G_N_ELEMENTS(units_ms));
    int64_t duration_ms = 0;
    for (guint count = g_strv_length(parts), i = 0; i < count; i++)
        duration_ms += g_ascii_strtoll(parts[count - 1 - i], NULL, 10) * units_ms[i];
    return duration_ms;
}

static bool is_running(const TableRow *row)
{
    const char *state = row->cells[STATE];
    if (g_ascii_strcasecmp(state, "RUNNING") == 0 || g_ascii_strcasecmp(state, "SUSPENDED") == 0)
        return true;
    return row->in_file[END] ? !has_time(row, END) : !row_has(row, STATE);
}

/* The instants that a cell can mean. They differ only in the hour that repeats in autumn. */
typedef struct {
    int64_t instants_ms[2];
    bool is_local;
} Moment;

static Moment read_moment(const Sheet *sheet, TableRow *row, int column)
{
    const Zone *zone = row->file->zone;
    WrittenTime time;
    bool is_local = written_time_parse(row->cells[column], row->file->date_order, &time, NULL) &&
                    !time.has_offset;
    int64_t first_ms = 0;
    if (is_local && time.has_clock &&
        range_contains((Range){INSTANT_MIN_MS + DAY_MS, sheet->now_ms + DAY_MS}, time.wall_ms) &&
        zone_resolve(zone, time.wall_ms, &first_ms) == 2) {
        int64_t next_day_ms = first_ms + DAY_MS;
        row->traits->used_zone = true;
        return (Moment){{first_ms, time.wall_ms - zone_wall_ms(zone, next_day_ms) + next_day_ms},
                        true};
    }
    first_ms = sheet_past_instant_ms(sheet, row, column);
    return (Moment){{first_ms, first_ms}, is_local};
}

/* Picks the start and the end that leave room for the run, and the least to spare. If two pairs fit
 * equally, it is the earlier, and the start is ambiguous. */
static Range choose_times(Moment start, Moment end, int64_t length_ms, bool *is_ambiguous)
{
    *is_ambiguous = false;
    Range best = {start.instants_ms[0], end.instants_ms[1]};
    for (int i = 0; i < 4; i++) {
        Range pair = {start.instants_ms[i / 2], end.instants_ms[i % 2]};
        int64_t pair_ms = pair.to_ms - pair.from_ms, best_ms = best.to_ms - best.from_ms;
        if (pair_ms >= length_ms && pair_ms < best_ms)
            best = pair;
        else if (pair_ms == best_ms && pair.from_ms != best.from_ms)
            *is_ambiguous = true;
    }
    return best;
}

/* Returns UNKNOWN if the row does not have it. */
static int64_t read_elapsed_ms(TableRow *row)
{
    if (row_has(row, ELAPSED_RAW))
        return row_decimal(row, ELAPSED_RAW, 0, INT32_MAX) * SECOND_MS;
    if (row_has(row, ELAPSED))
        return read_duration_ms(row, ELAPSED);
    if (!has_time(row, END))
        row_fault(row, END,
                  "is not an end time, and the row has neither ElapsedRaw nor Elapsed; ask sacct "
                  "for ElapsedRaw");
    return UNKNOWN;
}

/* From the job's start to its end, which is the start again if the row has none. */
static Range read_allocated(Sheet *sheet, TableRow *row, int64_t length_ms, SacctNote *note)
{
    Moment start = read_moment(sheet, row, START);
    note->is_local = start.is_local;
    bool is_start_repeated = start.instants_ms[0] != start.instants_ms[1];
    note->other_start_ms = is_start_repeated ? start.instants_ms[1] : 0;
    note->is_start_ambiguous = is_start_repeated;
    if (!has_time(row, END))
        return (Range){start.instants_ms[0], start.instants_ms[0]};
    Moment end = read_moment(sheet, row, END);
    if (length_ms == UNKNOWN && (is_start_repeated || end.instants_ms[0] != end.instants_ms[1]))
        row_fault(row, is_start_repeated ? START : END,
                  "occurs twice, because the clocks go back; ask sacct for ElapsedRaw, or run it "
                  "with SLURM_TIME_FORMAT=%s");
    Range allocated = choose_times(start, end, length_ms, &note->is_start_ambiguous);
    if (is_start_repeated && allocated.from_ms == start.instants_ms[1])
        note->other_start_ms = start.instants_ms[0];
    return allocated;
}

static void read_times(Sheet *sheet, TableRow *row, LeaseRecord *lease, SacctNote *note)
{
    int64_t suspended_ms = row_has(row, SUSPENDED) ? read_duration_ms(row, SUSPENDED) : 0;
    int64_t elapsed_ms = read_elapsed_ms(row);
    Range allocated = read_allocated(
        sheet, row, elapsed_ms == UNKNOWN ? UNKNOWN : elapsed_ms + suspended_ms, note);
    int64_t start_ms = allocated.from_ms, allocated_ms = allocated.to_ms - start_ms;
    elapsed_ms = elapsed_ms == UNKNOWN ? MAX(0, allocated_ms - suspended_ms) : elapsed_ms;
    if (row->sound && allocated_ms < 0)
        row_fault(row, END,
                  note->is_local && allocated_ms >= -HOUR_MS
                      ? "is before the start; if the clocks went back during the job, give the "
                        "cluster's time zone with --timezone"
                      : "is before the start");
    if (row->sound && start_ms + elapsed_ms > sheet->now_ms + FUTURE_MAX_MS)
        row_fault(row, row_has(row, ELAPSED_RAW) ? ELAPSED_RAW : ELAPSED,
                  "reaches more than a day into the future");
    if (row->sound && note->is_start_ambiguous)
        sheet_remark(sheet, row,
                     "its start occurs twice, because the clocks go back. It is billed for the "
                     "right length, but may be an hour off; SLURM_TIME_FORMAT=%%s avoids this");
    lease->span = (Range){start_ms, start_ms + elapsed_ms};
    lease->suspended_ms = MAX(suspended_ms, allocated_ms - elapsed_ms);
    lease->job_state = is_running(row) ? JOB_RUNNING : JOB_ENDED;
}

/* The name of a column that identifies the job or its payer, and that sacct has cut short. An
 * account's own name may end in a +. */
static const char *find_cut_name(const SacctFile *file, const TableRow *row)
{
    static const int names[] = {JOB_ID, JOB_ID_RAW, CLUSTER, ACCOUNT};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        const char *cell = row->cells[names[i]];
        if (g_str_has_suffix(cell, "+") &&
            (names[i] != ACCOUNT || file->is_table || strlen(cell) == ACCOUNT_WIDTH))
            return columns[names[i]].name;
    }
    return NULL;
}

static void add_leases(Sheet *sheet, TableRow *row, int id_column, LeaseRecord lease,
                       const GArray *kinds, SacctNote note)
{
    GArray *notes = ((SacctFile *)sheet->reader)->notes;
    int price_class = text_choose(row->cells[QOS], class_names);
    for (guint i = 0; row->sound && i < kinds->len; i++) {
        const Accelerators *kind = &g_array_index(kinds, Accelerators, i);
        lease.sku = kind->sku;
        lease.milligpus = kind->milligpus;
        note.is_gpu = kind->is_gpu;
        /* A requeue keeps the job's id, and has another start. */
        g_autofree char *session =
            g_strdup_printf("%s%s%s@%" PRId64 "%s%s", lease.cluster, *lease.cluster ? "/" : "",
                            row->cells[id_column], lease.span.from_ms / SECOND_MS,
                            kinds->len > 1 ? "/" : "", kinds->len > 1 ? lease.sku : "");
        lease.session = session;
        if (name_check(session, NULL))
            sheet_add_lease(sheet, row, id_column, lease,
                            price_class > 0 ? (guint8)price_class : CLASS_UNSTATED);
        else
            row_fault(row, id_column,
                      "is too long: with its cluster, start and GPU type it must fit in 255 bytes");
        if (notes->len < sheet->values->len)
            g_array_append_val(notes, note);
        /* A job with several types of GPU has its cores and RAM once. */
        for (int resource = 0; resource < RESOURCE_KINDS; resource++)
            lease.resources[resource] = UNKNOWN;
    }
}

static const char *keep(SacctFile *file, const char *text)
{
    return g_string_chunk_insert_const(file->strings, text);
}

static LeaseRecord read_job(Sheet *sheet, TableRow *row, const char *id)
{
    LeaseRecord lease = record_blank(RECORD_LEASE).lease;
    sacct_labels_tidy(row);
    lease.labels = row->labels->str;
    lease.owner = row_optional_name(row, ACCOUNT);
    lease.job = row_has(row, JOB_ID_RAW) ? row_name(row, JOB_ID_RAW) : id;
    lease.cluster =
        row_has(row, CLUSTER) || !sheet->cluster ? row_optional_name(row, CLUSTER) : sheet->cluster;
    sacct_resources_read(
        (SacctAmounts){row->cells[RESOURCES], row->cells[ALLOC_CPUS], row->cells[REQ_MEM]},
        lease.resources);
    if (MIN(lease.resources[RESOURCE_CPU], lease.resources[RESOURCE_RAM]) == RESOURCE_UNREADABLE)
        faults_add(&sheet->unreadable_resources, row->line, columns[RESOURCES].name,
                   "the cores or the memory of \"%s\" cannot be read, here or in AllocCPUS or "
                   "ReqMem; give sacct --noconvert",
                   text_excerpt(row->cells[RESOURCES]).text);
    return lease;
}

/* The first release passed over such rows, so a fault in one is reported, and stops no import. */
static void take_job_without_gpus(Sheet *sheet, const TableRow *original, int id_column)
{
    TableRow row = *original;
    row.faults = &sheet->remarks;
    LeaseRecord lease = read_job(sheet, &row, row.cells[id_column]);
    if (!lease_has_resources(&lease) && lease.resources[RESOURCE_CPU] != RESOURCE_UNREADABLE) {
        sheet->without_gpus++;
        return;
    }
    SacctNote note = {0};
    const char *cut_column = find_cut_name(sheet->reader, &row);
    if (cut_column) {
        faults_add(row.faults, row.line, cut_column, "it " SACCT_CUT_ADVICE);
        row.sound = false;
    }
    read_times(sheet, &row, &lease, &note);
    g_autoptr(GArray) kinds = g_array_new(false, false, sizeof(Accelerators));
    g_array_append_vals(kinds, &(Accelerators){NO_GPU_SKU}, 1);
    add_leases(sheet, &row, id_column, lease, kinds, note);
    if (row.sound)
        return;
    sheet->without_gpus++;
    sheet_remark(sheet, &row,
                 "this job has no GPUs, so it is left out, and its cores and RAM are not billed");
}

static void take_row(TableRow *row, void *context)
{
    Sheet *sheet = context;
    SacctFile *file = sheet->reader;
    int id_column = row->in_file[JOB_ID] || !row->in_file[JOB_ID_RAW] ? JOB_ID : JOB_ID_RAW;
    const char *id = row_name(row, id_column);
    if (!row->sound)
        return;
    if (strchr(id, '.')) { /* A step repeats its job's resources. */
        sheet->job_steps++;
        return;
    }
    g_auto(AllocTres) tres = alloc_tres_read(row->cells[RESOURCES], file->gres_sizes);
    file->has_resources |= row_has(row, RESOURCES);
    file->has_gres |= tres.has_gres;
    bool has_lease = tres.accelerators->len > 0;
    if (tres.is_unreadable)
        row_fault(row, RESOURCES, "has GPUs that cannot be read; give sacct --noconvert");
    else if (tres.is_cut && !has_lease)
        row_fault(row, RESOURCES, SACCT_CUT_ADVICE);
    if (!has_time(row, START)) {
        sheet->without_gpus++;
        return;
    }
    if (!has_lease && !tres.unbilled) {
        take_job_without_gpus(sheet, row, id_column);
        return;
    }
    LeaseRecord lease = read_job(sheet, row, id);
    SacctNote note = {.cut_column =
                          tres.is_cut ? columns[RESOURCES].name : find_cut_name(file, row)};
    read_times(sheet, row, &lease, &note);
    const char *unbilled = tres.unbilled ? keep(file, text_excerpt(tres.unbilled).text) : NULL;
    if (unbilled) {
        UnbilledJob job = {unbilled,
                           keep(file, lease.owner),
                           keep(file, lease.cluster),
                           keep(file, lease.job),
                           lease.span,
                           has_lease};
        g_array_append_val(file->unbilled, job);
    }
    if (!has_lease)
        return;
    file->ignored_gres = unbilled ? unbilled : file->ignored_gres;
    sheet_add_nodes(sheet, row, NODES, lease.span);
    add_leases(sheet, row, id_column, lease, tres.accelerators, note);
}

bool sacct_read(Sheet *sheet, GError **error)
{
    SacctFile *file = sheet->reader;
    file->notes = g_array_new(false, false, sizeof(SacctNote));
    file->unbilled = g_array_new(false, false, sizeof(UnbilledJob));
    file->strings = g_string_chunk_new(1024);
    const InputFile *original = sheet->file;
    g_auto(SacctText) text;
    if (!sacct_text_make(&text, original, error))
        return false;
    file->is_table = text.is_table;
    sheet->free_text = free_text;
    sheet->label_names = sacct_label_names;
    sheet->file = &text.file;
    bool is_read = sheet_read(sheet, columns, sizeof(LeaseRecord), take_row, error);
    sheet->file = original;
    return is_read;
}

void sacct_file_clear(SacctFile *file)
{
    g_clear_pointer(&file->gres_sizes, g_array_unref);
    g_clear_pointer(&file->notes, g_array_unref);
    g_clear_pointer(&file->unbilled, g_array_unref);
    g_clear_pointer(&file->strings, g_string_chunk_free);
}
