#include "metering/ingest/import_usage_flow.h"

#include "metering/ingest/events_flow.h"
#include "platform/kernel/import_flow.h"

#include "metering/evidence/attest_flow.h"
#include "metering/ingest/event_labels_flow.h"
#include "metering/ingest/leases_flow.h"
#include "metering/ingest/miscounts_flow.h"
#include "metering/ingest/sacct_sql.h"
#include "metering/ingest/session_class_flow.h"
#include "metering/ingest/session_class_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/live/owners_sql.h"
#include "metering/nodes/nodes_sql.h"
#include "model/document.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"

/* One attempt at storing a sheet of records. */
typedef struct {
    Import *import;
    Matching *matching;
    GPtrArray *accepted;        /* become evidence */
    GPtrArray *revisions;       /* those of them that are copies, and not the sheet's own values */
    GPtrArray *repeats;         /* requests whose labels are to be amended */
    GHashTable *invoiced_until; /* tenant to int64_t */
    const char *first_conflict;
    int64_t left_out_until_ms; /* see find_left_out_until_ms() */
    bool needs_unreadable;     /* a row to store has a resource that could not be read */
    Faults refusals;           /* of requests, whose conflicts do not stop the import */
} Attempt;

static Attempt attempt_start(Import *import)
{
    import->summary = (ImportSummary){.known = import->sheet->repeats,
                                      .without_gpus = import->sheet->without_gpus};
    faults_clear(&import->conflicts);
    return (Attempt){
        .import = import,
        .refusals = FAULTS_OF(import->sheet->file->name),
        .matching = matching_new(import->context, import->amend ? CAUSE_AMENDMENT : CAUSE_IMPORT),
        .accepted = g_ptr_array_new(),
        .repeats = g_ptr_array_new(),
        .revisions = g_ptr_array_new_with_free_func(g_free),
        .invoiced_until = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
}

static void attempt_clear(Attempt *attempt)
{
    matching_free(attempt->matching);
    faults_clear(&attempt->refusals);
    g_ptr_array_unref(attempt->accepted);
    g_ptr_array_unref(attempt->revisions);
    g_ptr_array_unref(attempt->repeats);
    g_hash_table_unref(attempt->invoiced_until);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Attempt, attempt_clear)

static bool is_invoiced_past(Attempt *attempt, const char *tenant, int64_t instant_ms)
{
    int64_t *until_ms = g_hash_table_lookup(attempt->invoiced_until, tenant);
    if (!until_ms) {
        until_ms = g_new(int64_t, 1);
        Store *store = attempt->import->context->store;
        g_autoptr(GArray) mappings = store_list_mappings(store, tenant);
        *until_ms = store_invoiced_until_ms(store, mappings->len > 0 ? "" : tenant);
        if (*until_ms == 0) /* Its first invoice may be for a month that is closed. */
            *until_ms = store_invoiced_until_ms(store, "");
        g_hash_table_insert(attempt->invoiced_until, g_strdup(tenant), until_ms);
    }
    return instant_ms < *until_ms;
}

/* The row would count again beside the one with the whole id. A row that is stored is a repeat. */
static void refuse_if_rounded(Faults *faults, const char *id, const char *tenant, int64_t line)
{
    bool is_id = name_is_rounded_number(id);
    if (is_id || name_is_rounded_number(tenant))
        faults_add(faults, line, is_id ? "id" : "tenant", "\"%s\" " ROUNDED_NUMBER_CAUSE,
                   is_id ? id : tenant);
}

static void take_all(Attempt *attempt, void (*take)(Attempt *, void *value, int64_t line))
{
    const Sheet *sheet = attempt->import->sheet;
    for (guint i = 0; i < sheet->values->len; i++) {
        if (i % 8192 == 8191)
            progress_report(sheet->progress, "storing", i, sheet->values->len);
        take(attempt, sheet->values->data + (size_t)i * g_array_get_element_size(sheet->values),
             g_array_index(sheet->lines, int64_t, i));
    }
}

static bool attempt_finish(Attempt *attempt, BatchKind kind, GError **error)
{
    Import *import = attempt->import;
    import->summary.quarantined =
        attest(import->context,
               (Attestation){kind, .then = kind == BATCH_REQUESTS ? matching_add_batch : NULL,
                             attempt->matching},
               attempt->accepted);
    if (attempt->accepted->len > 0)
        audit(import->context, "import.stored", "file", import->sheet->file->name, "new",
              decimal_format(import->summary.fresh, 1, 0).text, "changed",
              decimal_format(import->summary.changed, 1, 0).text);
    bool counted = matching_commit(attempt->matching, error);
    import->summary.new_tenants = counting_new_tenants(matching_counting(attempt->matching));
    return counted;
}

/* Returns whether the lease replaces the known one. */
static bool revises(Attempt *attempt, const LeaseRecord *known, LeaseRecord *lease, int64_t line)
{
    Import *import = attempt->import;
    LeaseChange change = lease_compare(known, lease);
    if (change == LEASE_KNOWN && import->amend && lease_adds_resources(known, lease)) {
        /* The row may be an earlier state of the job. */
        lease->span = known->span;
        lease->job_state = known->job_state;
        lease->suspended_ms = known->suspended_ms;
        change = LEASE_DIFFERS;
    }
    if (change == LEASE_KNOWN) {
        import->summary.without_resources += lease_adds_resources(known, lease);
        import->summary.known++;
        return false;
    }
    if (change == LEASE_ADVANCES) {
        import->summary.reaching_back +=
            is_invoiced_past(attempt, lease->owner, MIN(known->span.to_ms, lease->span.to_ms));
        return true;
    }
    if (!import->amend) {
        LeaseRecord shown = *lease;
        shown.labels = known->labels;
        g_autofree char *before = lease_describe(known), *after = lease_describe(&shown);
        faults_add(&import->conflicts, line, *lease->job ? "JobID" : "id",
                   "\"%s\" is known as %s, but this row has %s; give %s to change it",
                   lease->session, before, after, import->amend_label.text);
        return false;
    }
    import->summary.reaching_back += is_invoiced_past(attempt, known->owner, known->span.from_ms) ||
                                     is_invoiced_past(attempt, lease->owner, lease->span.from_ms);
    return true;
}

/* Returns whether this changes the price class of a known job. A later import may be the first that
 * has the QOS. */
static bool take_class(Attempt *attempt, const LeaseRecord *lease, bool is_known, int64_t line)
{
    Import *import = attempt->import;
    Store *store = import->context->store;
    guint8 given = import->sheet->classes->data[lease - (LeaseRecord *)import->sheet->values->data];
    PriceClass known = CLASS_ON_DEMAND;
    if (given != CLASS_UNSTATED && is_known)
        store_get_class(store, lease->session, EPOCH_LATEST, &known);
    if (given == CLASS_UNSTATED || given == known)
        return false;
    if (!is_known)
        session_store_class(import->context, lease->session, known, given);
    else if (!import->amend && !*lease->job)
        faults_add(&import->conflicts, line, "class",
                   "\"%s\" is known as %s, but this row has %s; give %s to change it",
                   lease->session, class_name(known), class_name(given), import->amend_label.text);
    return is_known && import->amend &&
           session_put_class(import->context, lease->session, given, CAUSE_CLASS);
}

/* The first release left out jobs with no GPUs. If it may have imported this file, those that it
 * could have seen stay out until an amendment. Returns the time of its last import then, or 0. */
static int64_t find_left_out_until_ms(const Import *import)
{
    Store *store = import->context->store;
    int64_t until_ms = import->amend ? 0 : store_first_release_imported_ms(store);
    const GArray *rows = import->sheet->values;
    for (guint i = 0; until_ms && i < rows->len; i++) {
        LeaseRecord row = g_array_index(rows, LeaseRecord, i), known;
        if (row.milligpus > 0 && row.span.from_ms <= until_ms &&
            lease_find_known(store, &row, &known) && !lease_has_resources(&known))
            return until_ms;
    }
    return 0;
}

static bool has_unreadable(const LeaseRecord *lease)
{
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        if (lease->resources[kind] == RESOURCE_UNREADABLE)
            return true;
    return false;
}

/* Takes a job with no GPUs that is not known. */
static bool is_left_out(Attempt *attempt, const LeaseRecord *lease, bool is_unreadable)
{
    if (!lease_has_resources(lease) && !is_unreadable)
        return true;
    int64_t seen_ms = lease->span.to_ms == NEVER_MS ? lease->span.from_ms : lease->span.to_ms;
    bool was_seen = seen_ms <= attempt->left_out_until_ms;
    attempt->import->summary.without_resources += was_seen;
    return was_seen;
}

/* The labels that a known lease is to have. Their text lasts as long as the sheet. */
static const char *labels_after(Attempt *attempt, const LeaseRecord *known,
                                const LeaseRecord *lease, int64_t line)
{
    Import *import = attempt->import;
    g_autofree char *labels = lease_labels_after(known, lease, import->amend);
    g_autoptr(GError) error = NULL;
    if (labels_check_size(labels, &error))
        return sheet_intern(import->sheet, labels);
    faults_add(&import->conflicts, line, NULL, "with those that \"%s\" has, this row %s",
               lease->session, error->message);
    return "";
}

/* The next revision of a known lease, or NULL if the row changes nothing. It is a copy, because the
 * transaction may be tried again. */
static LeaseRecord *revision_of(Attempt *attempt, const LeaseRecord *known, const LeaseRecord *row,
                                int64_t line)
{
    Import *import = attempt->import;
    Record revision = {.lease = *row};
    const char *labels = labels_after(attempt, known, row, line);
    if (lease_compare(known, row) == LEASE_KNOWN && !lease_adds_resources(known, row) &&
        !text_equal(labels, known->labels)) {
        revision = record_with_text_in(&(Record){.lease = *known}, import->sheet->strings);
        import->summary.reaching_back +=
            is_invoiced_past(attempt, known->owner, known->span.from_ms);
    } else if (!revises(attempt, known, &revision.lease, line)) {
        g_autofree char *amended = lease_labels_after(known, row, true);
        import->summary.other_labels += !text_equal(amended, known->labels);
        return NULL;
    }
    revision.lease.labels = labels;
    g_ptr_array_add(attempt->revisions, g_memdup2(&revision.lease, sizeof revision.lease));
    return attempt->revisions->pdata[attempt->revisions->len - 1];
}

static const char *without_empty_labels(Sheet *sheet, const char *labels)
{
    if (!strstr(labels, "=,") && !g_str_has_suffix(labels, "="))
        return labels;
    g_autofree char *kept = labels_merge(labels, "");
    return sheet_intern(sheet, kept);
}

static void take_lease(Attempt *attempt, void *value, int64_t line)
{
    LeaseRecord *lease = value;
    ImportSummary *summary = &attempt->import->summary;
    LeaseRecord known;
    bool is_known = lease_find_known(attempt->import->context->store, lease, &known);
    if (is_known) /* Text from the store would not last into another attempt. */
        lease->session = sheet_keep(attempt->import->sheet, lease->session);
    bool is_unreadable = has_unreadable(lease);
    lease_complete(is_known ? &known : NULL, lease);
    if (!is_known && lease->milligpus == 0 && is_left_out(attempt, lease, is_unreadable)) {
        summary->without_gpus++;
        return;
    }
    attempt->needs_unreadable |=
        is_unreadable && (!is_known || attempt->import->amend || lease_has_resources(&known));

    bool is_reclassified = take_class(attempt, lease, is_known, line);
    LeaseRecord *revision = is_known ? revision_of(attempt, &known, lease, line) : NULL;
    if (!is_known) {
        lease->labels = without_empty_labels(attempt->import->sheet, lease->labels);
        refuse_if_rounded(&attempt->import->conflicts, lease->session, lease->owner, line);
        summary->fresh++;
        summary->reaching_back += is_invoiced_past(attempt, lease->owner, lease->span.from_ms);
    } else if (revision) {
        lease = revision;
        summary->changed++;
    } else {
        summary->known -= is_reclassified;
        summary->changed += is_reclassified;
        summary->reaching_back +=
            is_reclassified && is_invoiced_past(attempt, lease->owner, lease->span.from_ms);
        return;
    }
    summary->open += lease->span.to_ms == NEVER_MS;
    lease_accept(attempt->import->context, attempt->matching, is_known ? &known : NULL, lease);
    if (is_known) {
        lease->cluster = sheet_intern(attempt->import->sheet, lease->cluster);
        lease->node = sheet_intern(attempt->import->sheet, lease->node);
    }
    g_ptr_array_add(attempt->accepted, lease);
}

static void check_gpus(Attempt *attempt, const LeaseRecord *lease, int64_t line)
{
    g_autoptr(GError) error = NULL;
    LeaseRecord current;
    Store *store = attempt->import->context->store;
    if (*lease->gpus && store_get_lease(store, lease->session, &current) &&
        !lease_fits_gpus(store, &current, &error))
        faults_add(&attempt->import->conflicts, line, "card_ids", "%s", error->message);
}

static void remember_node(gpointer name, gpointer span, gpointer store)
{
    store_add_scheduled_node(store, &(ScheduledNode){name, *(Range *)span});
}

bool import_store_jobs(void *data, GError **error)
{
    Import *import = data;
    store_lock(import->context->store, "leases");
    g_auto(Attempt) attempt = attempt_start(import);
    attempt.left_out_until_ms = find_left_out_until_ms(import);
    take_all(&attempt, take_lease);
    if (attempt.needs_unreadable)
        return faults_none(&import->sheet->unreadable_resources, ERROR_INPUT, error);
    g_hash_table_foreach(import->sheet->nodes, remember_node, import->context->store);
    for (guint i = 0; i < import->sheet->values->len; i++)
        check_gpus(&attempt, &g_array_index(import->sheet->values, LeaseRecord, i),
                   g_array_index(import->sheet->lines, int64_t, i));
    return faults_none(&import->conflicts, ERROR_CONFLICT, error) &&
           attempt_finish(&attempt, BATCH_LEASES, error);
}

bool import_jobs(Import *import, GError **error)
{
    return import_write(import, CHANGE_JOBS, import_store_jobs, error);
}

static void take_request(Attempt *attempt, void *value, int64_t line)
{
    Record *request = value;
    Import *import = attempt->import;
    Event event = {*request, true, .released = released_counts_of_row(&request->request)};
    switch (event_take_duplicate_key(import->context, &event, 1)) {
    case SEEN_NEVER:
        request->request.labels = without_empty_labels(import->sheet, request->request.labels);
        refuse_if_rounded(&attempt->refusals, request->session, request->owner, line);
        import->summary.fresh++;
        import->summary.reaching_back +=
            is_invoiced_past(attempt, request->owner, request->span.from_ms);
        g_ptr_array_add(attempt->accepted, request);
        break;
    case SEEN_SAME:
        import->summary.known++;
        if (import->amend)
            g_ptr_array_add(attempt->repeats, request);
        break;
    case SEEN_OTHER:
        if (import->summary.conflicts++ == 0)
            attempt->first_conflict = request->session;
        faults_add(&import->conflicts, line, "id",
                   "\"%s\" is known with other content, which is kept", request->session);
        break;
    }
}

static bool store_requests(void *data, GError **error)
{
    Import *import = data;
    g_auto(Attempt) attempt = attempt_start(import);
    take_all(&attempt, take_request);
    RelabelledEvents relabelled;
    if (!events_relabel(import->context, attempt.repeats, &relabelled, error))
        return false;
    import->summary.known -= relabelled.count;
    import->summary.changed = relabelled.count;
    import->summary.reaching_back += relabelled.reaching_back;
    import->summary.miscounted = miscounts_report(import->context, attempt.accepted);
    if (attempt.first_conflict)
        audit(import->context, "request.conflict", "file", import->sheet->file->name, "count",
              decimal_format(import->summary.conflicts, 1, 0).text, "id", attempt.first_conflict);
    return faults_none(&attempt.refusals, ERROR_INPUT, error) &&
           attempt_finish(&attempt, BATCH_REQUESTS, error);
}

bool import_requests(Import *import, GError **error)
{
    return import_write(import, CHANGE_TOKENS, store_requests, error);
}
