#include "metering/ingest/sacct_flow.h"

#include "metering/ingest/import_usage_flow.h"
#include "metering/ingest/leases_flow.h"
#include "metering/ingest/sacct.h"
#include "metering/ingest/sacct_sql.h"
#include "metering/live/attribution.h"
#include "metering/live/leases_sql.h"
#include "metering/live/owners_sql.h"
#include "platform/notify/raise_finding_flow.h"

enum {
    FINDINGS_MAX = 24 /* of one file */
};

/* One attempt. */
typedef struct {
    Import *import;
    Store *store;
    SacctFile *file;
    Sheet sheet;
    Faults faults;
    bool has_own_rows;
} Screening;

/* Call it before a row is moved or dropped, since a transaction may be tried again. */
static void copy_rows(Screening *screening)
{
    Sheet *sheet = &screening->sheet;
    if (screening->has_own_rows)
        return;
    screening->has_own_rows = true;
    sheet->values = g_array_copy(sheet->values);
    sheet->lines = g_array_copy(sheet->lines);
    sheet->classes =
        g_byte_array_append(g_byte_array_new(), sheet->classes->data, sheet->classes->len);
}

static void screening_clear(Screening *screening)
{
    faults_clear(&screening->faults);
    if (!screening->has_own_rows)
        return;
    g_array_unref(screening->sheet.values);
    g_array_unref(screening->sheet.lines);
    g_byte_array_unref(screening->sheet.classes);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Screening, screening_clear)

static RunRow run_row(const Screening *screening, guint position)
{
    const SacctNote *note = &g_array_index(screening->file->notes, SacctNote, position);
    return (RunRow){&g_array_index(screening->sheet.values, LeaseRecord, position),
                    note->is_local ? zone_name(screening->sheet.file->zone) : "",
                    note->other_start_ms};
}

static void take_pairing(Screening *screening, const RunRow *row)
{
    LeaseRecord *lease = row->lease;
    const LeaseRecord *known = row->known;
    lease->session = sheet_keep(&screening->sheet, known->session);
    int64_t length_ms = lease->span.to_ms - lease->span.from_ms;
    if (row->pairing == RUN_OTHER_HOUR)
        lease->span = (Range){known->span.from_ms, known->span.from_ms + length_ms};
    if (row->pairing != RUN_OTHER_ZONE)
        return;
    if (lease->job_state == JOB_RUNNING && known->span.to_ms - known->span.from_ms >= length_ms) {
        lease->span.to_ms = lease->span.from_ms + known->span.to_ms - known->span.from_ms;
        lease->job_state = known->job_state;
    }
    ptrdiff_t position = lease - (LeaseRecord *)screening->sheet.values->data;
    if (!screening->import->amend)
        faults_add(&screening->faults, g_array_index(screening->sheet.lines, int64_t, position),
                   "Start",
                   "\"%s\" is known to start at %s, but this row has %s, as if in another time "
                   "zone; check the zone, or give %s to move the job",
                   known->session, instant_format(known->span.from_ms, zone_utc()).text,
                   instant_format(lease->span.from_ms, zone_utc()).text,
                   screening->import->amend_label.text);
}

static void pair_runs(Screening *screening)
{
    g_autoptr(GArray) zones = store_list_imported_zones(screening->store);
    g_autoptr(GHashTable) jobs =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < screening->sheet.values->len; i++) {
        RunRow row = run_row(screening, i);
        if (sacct_run_may_have_moved(&row, zones))
            g_hash_table_insert(jobs, (char *)row.lease->job,
                                g_array_new(false, false, sizeof row));
    }
    if (g_hash_table_size(jobs) == 0)
        return;
    copy_rows(screening);
    g_autoptr(GPtrArray) in_order = g_ptr_array_new();
    for (guint i = 0; i < screening->sheet.values->len; i++) {
        RunRow row = run_row(screening, i);
        GArray *rows = g_hash_table_lookup(jobs, row.lease->job);
        if (rows && g_array_append_val(rows, row)->len == 1)
            g_ptr_array_add(in_order, rows);
    }
    for (guint i = 0; i < in_order->len; i++) {
        GArray *rows = in_order->pdata[i];
        g_autoptr(GArray) known =
            store_list_leases_of_job(screening->store, g_array_index(rows, RunRow, 0).lease->job);
        sacct_runs_pair(rows, known, zones);
        for (guint k = 0; k < rows->len; k++)
            if (g_array_index(rows, RunRow, k).known)
                take_pairing(screening, &g_array_index(rows, RunRow, k));
    }
}

static void remember_zones(const Screening *screening)
{
    ImportedZone last = {0};
    for (guint i = 0; i < screening->sheet.values->len; i++) {
        RunRow row = run_row(screening, i);
        Range start = {row.lease->span.from_ms, row.lease->span.from_ms + 1};
        if (last.zone && text_equal(last.zone, row.zone) &&
            text_equal(last.cluster, row.lease->cluster)) {
            last.starts = range_hull(last.starts, start);
            continue;
        }
        if (last.zone)
            store_add_imported_zone(screening->store, &last);
        last = (ImportedZone){row.lease->cluster, row.zone, start};
    }
    if (last.zone)
        store_add_imported_zone(screening->store, &last);
}

/* The first release read only gres/gpu. An upgrade changes no bill, so its months stay without the
 * other jobs. Returns the end of those months if the job starts in one, and else 0. */
static int64_t unbilled_until_ms(const Screening *screening, const char *owner, const char *cluster,
                                 Range span)
{
    int64_t until_ms = store_first_release_until_ms(screening->store), changes_ms = NEVER_MS;
    if (screening->file->rebills || span.from_ms >= until_ms + 2 * DAY_MS)
        return 0;
    g_autoptr(GArray) mappings = store_list_mappings(screening->store, owner);
    const char *tenant =
        payers_at(&(Payer){owner, cluster, NULL, mappings}, span.from_ms, &changes_ms).tenant;
    until_ms = store_tenants_month_end_ms(screening->store, tenant, until_ms);
    return span.from_ms < until_ms ? until_ms : 0;
}

/* Returns whether the job starts in one of those months, and counts it. */
static bool stays_unbilled(const Screening *screening, const char *owner, const char *cluster,
                           Range span)
{
    int64_t until_ms = unbilled_until_ms(screening, owner, cluster, span);
    if (until_ms == 0)
        return false;
    screening->file->invoiced_count++;
    screening->file->straddling_count += span.to_ms > until_ms;
    return true;
}

/* Whether the run was stored with a GRES that this import does not count. */
static bool had_accelerators(Store *store, const LeaseRecord *lease)
{
    g_autoptr(GArray) runs = store_list_leases_of_job(store, lease->job);
    for (guint i = 0; i < runs->len; i++) {
        const LeaseRecord *run = &g_array_index(runs, LeaseRecord, i);
        if (run->milligpus > 0 && lease_is_of_job(run, lease->job, lease->cluster) &&
            run->span.from_ms == lease->span.from_ms)
            return true;
    }
    return false;
}

/* A row that is cut short is taken only as a repeat, since the first release stored such rows. */
static bool keeps_row(Screening *screening, guint position)
{
    const SacctNote *note = &g_array_index(screening->file->notes, SacctNote, position);
    LeaseRecord lease = g_array_index(screening->sheet.values, LeaseRecord, position), known;
    if (note->is_gpu && !note->cut_column)
        return true;
    if (lease.milligpus == 0) {
        bool is_new = !had_accelerators(screening->store, &lease);
        screening->sheet.without_gpus += !is_new;
        return is_new;
    }
    bool is_known = lease_find_known(screening->store, &lease, &known);
    if (note->cut_column && !(is_known && lease_compare(&known, &lease) != LEASE_DIFFERS))
        faults_add(&screening->faults, g_array_index(screening->sheet.lines, int64_t, position),
                   note->cut_column, "it " SACCT_CUT_ADVICE);
    return is_known || note->is_gpu ||
           !stays_unbilled(screening, lease.owner, lease.cluster, lease.span);
}

static void drop_rows(Screening *screening)
{
    Sheet *sheet = &screening->sheet;
    guint kept = 0;
    for (guint i = 0; i < sheet->values->len; i++) {
        if (!keeps_row(screening, i)) {
            copy_rows(screening);
            continue;
        }
        g_array_index(sheet->values, LeaseRecord, kept) =
            g_array_index(sheet->values, LeaseRecord, i);
        g_array_index(sheet->lines, int64_t, kept) = g_array_index(sheet->lines, int64_t, i);
        sheet->classes->data[kept++] = sheet->classes->data[i];
    }
    g_array_set_size(sheet->values, kept);
}

static bool was_billed(Store *store, const UnbilledJob *job)
{
    g_autoptr(GArray) runs = store_list_leases_of_job(store, job->job);
    for (guint i = 0; i < runs->len; i++) {
        const LeaseRecord *run = &g_array_index(runs, LeaseRecord, i);
        if (run->milligpus > 0 && lease_is_of_job(run, job->job, job->cluster) &&
            run->span.from_ms == job->span.from_ms && run->span.to_ms >= job->span.to_ms)
            return true;
    }
    return false;
}

/* Raises one finding for each GRES and month. */
static void report_unbilled(Screening *screening)
{
    SacctFile *file = screening->file;
    Context *context = screening->import->context;
    g_autoptr(GHashTable) reported = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < file->unbilled->len; i++) {
        const UnbilledJob *job = &g_array_index(file->unbilled, UnbilledJob, i);
        if (!job->has_lease && was_billed(screening->store, job)) {
            screening->sheet.repeats++;
            continue;
        }
        if (job->has_lease ? unbilled_until_ms(screening, job->owner, job->cluster, job->span) != 0
                           : stays_unbilled(screening, job->owner, job->cluster, job->span))
            continue;
        if (!job->has_lease && file->unbilled_count++ == 0)
            file->unbilled_gres = job->gres;
        Date date = date_from_wall_ms(zone_wall_ms(context->settings.zone, job->span.from_ms));
        ShortText period = month_format(month_of_date(date));
        if (g_hash_table_size(reported) < FINDINGS_MAX &&
            g_hash_table_add(reported, g_strconcat(period.text, job->gres, NULL)))
            raise_review(context, "review.gres", "gres", job->gres, "period", period.text);
    }
}

static bool store_sacct(void *data, GError **error)
{
    Import *import = data;
    Sheet *original = import->sheet;
    SacctFile *file = original->reader;
    file->unbilled_count = file->invoiced_count = file->straddling_count = 0;
    g_auto(Screening) screening = {import, import->context->store, file, *original,
                                   FAULTS_OF(original->file->name)};
    store_lock(screening.store, "leases");
    pair_runs(&screening);
    remember_zones(&screening);
    drop_rows(&screening);
    report_unbilled(&screening);
    import->sheet = &screening.sheet;
    bool is_stored =
        faults_none(&screening.faults, ERROR_CONFLICT, error) && import_store_jobs(import, error);
    import->sheet = original;
    return is_stored;
}

bool import_sacct(Import *import, GError **error)
{
    return import_write(import, CHANGE_JOBS, store_sacct, error);
}
