#include "leases.h"

#include "changes.h"
#include "check_usage.h"
#include "decisions.h"
#include "metering/ingest/import_usage_flow.h"
#include "metering/ingest/job_file.h"
#include "metering/ingest/leases_flow.h"
#include "servers.h"

typedef struct {
    int id; /* its place among the model's */
    Lease lease;
    bool closes, amends;
} Declaration;

typedef struct {
    int id;
    Lease lease;
    int64_t change_id;
    bool is_imported;
} Revision;

static GArray *revisions;

/* Of those in force, the last outside this change; or NULL. */
static const Revision *last_revision(int id, int64_t without_change_id)
{
    const Revision *last = NULL;
    FOR_EACH(Revision, revision, revisions)
        if (revision->id == id && is_in_force(revision->change_id) &&
            revision->change_id != without_change_id)
            last = revision;
    return last;
}

static const Revision *revision_of(int64_t change_id)
{
    const Revision *revision = (const Revision *)revisions->data;
    while (revision->change_id != change_id)
        revision++;
    return revision;
}

static bool is_imported(int id)
{
    FOR_EACH(Revision, revision, revisions)
        if (revision->id == id && revision->is_imported && is_in_force(revision->change_id))
            return true;
    return false;
}

/* A lease whose import is undone keeps its place, and covers no time. */
static void update_model(int id)
{
    GArray *leases = world.model.leases;
    const Revision *last = last_revision(id, ANY);
    g_array_set_size(leases, MAX(leases->len, (guint)id + 1));
    g_array_index(leases, Lease, id) = last ? last->lease : (Lease){.gpu = ANY};
}

static void revise(Revision revision)
{
    g_array_append_val(revisions, revision);
    update_model(revision.id);
}

static Declaration roll_declaration(const GArray *known)
{
    Declaration declaration = {(int)known->len};
    Lease *lease = &declaration.lease;
    if (known->len > 0 && !one_in(4))
        declaration.id = one_in(2) ? (int)known->len - 1 : roll((int)known->len);
    if (!last_revision(declaration.id, ANY)) {
        lease->owner = roll(TENANTS);
        lease->gpu = one_in(3) ? ANY : roll(GPUS);
        lease->sku = lease->gpu == ANY ? roll(NODES) : lease->gpu / GPUS_PER_NODE;
        lease->milligpus = lease->gpu == ANY ? PICK(int64_t, 125, 8000, 100000000) : 1000;
        lease->millicores = PICK(int64_t, 0, 500, 32000);
        if (lease->gpu == ANY && lease->millicores > 0 && one_in(2))
            lease->milligpus = 0;
        lease->labels = roll_labels();
        lease->span = (Range){one_in(3) ? roll_past_ms() : server_now_ms(), NEVER_MS};
        return declaration;
    }
    *lease = g_array_index(known, Lease, declaration.id);
    declaration.closes = !one_in(3);
    if (declaration.closes && (lease->span.to_ms == NEVER_MS || one_in(2))) {
        int64_t end_ms = one_in(2) ? roll_past_ms() : server_now_ms();
        lease->span.to_ms = MAX(end_ms, lease->span.from_ms + SECOND_MS);
    } else if (!declaration.closes && !one_in(3)) {
        lease->owner = roll(TENANTS);
        lease->labels = one_in(2) ? lease->labels : roll_labels();
    }
    declaration.amends = one_in(2);
    return declaration;
}

static bool passes_one_gpu(const Declaration *declaration)
{
    for (guint id = 0; id < world.model.leases->len; id++) {
        const Lease *other = &g_array_index(world.model.leases, Lease, id);
        if ((int)id != declaration->id && other->gpu != ANY &&
            other->gpu == declaration->lease.gpu &&
            range_touches(other->span, declaration->lease.span))
            return true;
    }
    return false;
}

static bool is_built_on(int64_t change_id)
{
    const Revision *own = revision_of(change_id), *other = last_revision(own->id, change_id);
    return other && (other > own || passes_one_gpu(&(Declaration){own->id, other->lease}));
}

static void undo_revision(int64_t change_id)
{
    update_model(revision_of(change_id)->id);
    count_occurrence(LEASE_UNDONE);
}

static const ChangeKind amendments = {CHANGE_AMENDMENT, is_built_on, undo_revision};

void import_job(void)
{
    static const ChangeKind jobs = {CHANGE_JOBS, is_built_on, undo_revision};
    revisions = revisions ? revisions : NEW_ARRAY(Revision);
    int id = roll((int)world.model.leases->len + 1);
    id = last_revision(id, ANY) ? (int)world.model.leases->len : id;
    Lease job = {roll(TENANTS), .gpu = ANY};
    job.sku = roll(NODES);
    job.milligpus = PICK(int64_t, 1000, 8000);
    job.millicores = PICK(int64_t, 0, 4000);
    job.labels = roll_labels();
    job.span.to_ms = roll_past_ms();
    job.span.from_ms =
        MAX(job.span.to_ms - PICK(int64_t, MINUTE_MS, 2 * DAY_MS), world.start_ms - 1);
    if (range_is_empty(job.span))
        return;
    g_autofree char *text =
        g_strdup_printf("id,tenant,gpu_model,gpus,start,end,cpus,label.qos,label.state\n"
                        "lease-%d,%s,%s,%" PRId64 ",%s,%s,%" PRId64 ",%s,%s\n",
                        id, owner_names[job.owner], sku_names[job.sku], job.milligpus / 1000,
                        time_text(job.span.from_ms).text, time_text(job.span.to_ms).text,
                        job.millicores / 1000, qos_text(job.labels), state_text(job.labels));
    revise((Revision){
        id, job, load_file(&(FileKind){&jobs, job_file_read, import_jobs}, text, false), true});
    check_usage_at_times(ACKNOWLEDGED_IS_STORED);
}

static LeaseCall call_of(const Declaration *declaration, const char *id, const char *labels)
{
    const Lease *lease = &declaration->lease;
    LeaseCall call = {record_blank(RECORD_LEASE).lease, true, declaration->amends};
    call.lease.session = id;
    call.lease.owner = owner_names[lease->owner];
    call.lease.sku = lease->milligpus > 0 ? sku_names[lease->sku] : "";
    call.lease.gpus = lease->gpu == ANY ? "" : gpu_names[lease->gpu];
    call.lease.milligpus = lease->milligpus;
    call.lease.resources[RESOURCE_CPU] = lease->millicores;
    call.lease.labels = labels;
    call.lease.span =
        (Range){lease->span.from_ms, declaration->closes ? lease->span.to_ms : NEVER_MS};
    return call;
}

void declare_lease(void)
{
    GArray *leases = world.model.leases;
    revisions = revisions ? revisions : NEW_ARRAY(Revision);
    Declaration declaration = roll_declaration(leases);
    const Lease *declared = &declaration.lease;
    const Lease *known =
        last_revision(declaration.id, ANY) ? &g_array_index(leases, Lease, declaration.id) : NULL;
    bool has_same_terms =
        known && known->owner == declared->owner && known->labels == declared->labels;
    bool is_repeat = has_same_terms && range_equal(known->span, declared->span);
    bool differs = known && !is_repeat && (!has_same_terms || known->span.to_ms != NEVER_MS);
    bool is_conflict = differs && !declaration.amends, is_too_much = passes_one_gpu(&declaration);

    g_autofree char *id = g_strdup_printf("lease-%d", declaration.id);
    g_autofree char *labels = g_strdup_printf("qos=%s,state=%s", qos_text(declared->labels),
                                              state_text(declared->labels));
    LeaseCall call = call_of(&declaration, id, labels);
    call.is_restricted = one_in(3) && !is_imported(declaration.id);
    trace("%s %s%s: %s has %" PRId64 " of %s [%s] and %" PRId64 " of cpu from %s to %s, with %s",
          id, declaration.closes ? "closes" : "opens",
          !declaration.amends  ? ""
          : call.is_restricted ? ", for a control plane to amend"
                               : ", to amend",
          call.lease.owner, declared->milligpus, call.lease.sku, call.lease.gpus,
          declared->millicores, time_text(declared->span.from_ms).text,
          time_text(call.lease.span.to_ms).text, labels);
    Attempt attempt = {0};
    attempt_begin(&attempt, 1);
    attempt.context->actor = "control plane";
    bool is_done =
        (declaration.closes ? lease_close : lease_open)(attempt.context, &call, &attempt.error);
    bool is_refused = attempt_was_refused(&attempt, ERROR_CONFLICT);
    require(is_refused == (is_conflict || is_too_much),
            is_too_much ? GPUS_ARE_CONSERVED : ONCE_ONLY, "%s is %s", id,
            is_refused ? "refused" : "not refused");
    if (attempt_end(&attempt, is_done || is_refused) && !is_refused) {
        require(call.changed != is_repeat, ONCE_ONLY,
                "a repeat of %s is not told apart from a change", id);
        g_autoptr(GArray) before =
            differs && call.is_restricted ? model_pieces(&world.model, INSTANT_MAX_MS) : NULL;
        world.result->counts[LEASE_RELABELLED] += known && known->labels != declared->labels;
        world.result->counts[LEASE_WITHOUT_GPUS] += !known && declared->milligpus == 0;
        if (!is_repeat)
            revise((Revision){declaration.id, *declared,
                              differs ? changes_add(&amendments, IN_FORCE) : 0});
        if (before)
            decisions_note_amendment(before);
        world.result->counts[LEASE_REPEATED] += is_repeat;
        world.result->counts[LEASE_AMENDED] += differs;
    }
    if (is_refused) {
        trace("  it is refused");
        count_occurrence(LEASE_CONFLICTING);
    }
    check_usage_at_times(is_repeat || is_conflict ? ONCE_ONLY : ACKNOWLEDGED_IS_STORED);
}
