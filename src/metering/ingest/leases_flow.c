#include "metering/ingest/leases_flow.h"

#include "metering/evidence/attest_flow.h"
#include "metering/ingest/lease_origin_flow.h"
#include "metering/ingest/session_class_flow.h"
#include "metering/ingest/session_class_sql.h"
#include "metering/live/leases_sql.h"
#include "metering/nodes/nodes_sql.h"
#include "model/document.h"
#include "model/sku.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"

static Range allocated_time(const LeaseRecord *job)
{
    return (Range){job->span.from_ms, job->span.to_ms + job->suspended_ms};
}

bool lease_find_known(Store *store, LeaseRecord *declared, LeaseRecord *known)
{
    if (store_get_lease(store, declared->session, known))
        return true;
    g_autoptr(GArray) runs = *declared->job ? store_list_leases_of_job(store, declared->job) : NULL;
    for (guint i = 0; runs && i < runs->len; i++) {
        *known = g_array_index(runs, LeaseRecord, i);
        if (lease_is_of_job(known, declared->job, declared->cluster) &&
            sku_compare(known->sku, declared->sku) == 0 &&
            (known->span.from_ms == declared->span.from_ms ||
             !range_is_empty(range_overlap(allocated_time(known), allocated_time(declared))))) {
            declared->session = known->session;
            return true;
        }
    }
    return false;
}

void lease_accept(Context *context, Matching *matching, const LeaseRecord *known,
                  LeaseRecord *declared)
{
    LeaseChange change = known ? lease_compare(known, declared) : LEASE_ADVANCES;
    if (change != LEASE_ADVANCES) { /* One that is known has new resources or labels. */
        g_autofree char *before = lease_describe(known), *after = lease_describe(declared);
        audit(context, "lease.amended", "id", declared->session, "before", before, "after", after);
    }
    if (known && change != LEASE_DIFFERS) {
        declared->cluster = *declared->cluster ? declared->cluster : known->cluster;
        declared->node = known->node;
    }
    declared->revision = known ? known->revision + 1 : 0;
    matching_put_lease(matching, known, declared);
}

/* Returns the share of one GPU that the leases have at an instant. *other_id is set to one of them
 * other than `lease`. */
static int64_t leased_milligpus(const GArray *leases, int64_t instant_ms, const LeaseRecord *lease,
                                const char **other_id)
{
    int64_t milligpus = 0;
    for (guint i = 0; i < leases->len; i++) {
        const LeaseRecord *other = &g_array_index(leases, LeaseRecord, i);
        if (!range_contains(other->span, instant_ms))
            continue;
        milligpus += other->milligpus / MAX(lease_gpus_count(other->gpus), 1);
        if (!text_equal(other->session, lease->session))
            *other_id = other->session;
    }
    return milligpus;
}

bool lease_fits_gpus(Store *store, const LeaseRecord *lease, GError **error)
{
    g_auto(GStrv) devices = g_strsplit(lease->gpus, ",", -1);
    for (char **device = devices; *device; device++) {
        g_autoptr(GArray) leases = store_list_leases_on(store, *device, lease->span);
        for (guint i = 0; i < leases->len; i++) {
            int64_t instant_ms =
                MAX(g_array_index(leases, LeaseRecord, i).span.from_ms, lease->span.from_ms);
            const char *other_id = "";
            if (leased_milligpus(leases, instant_ms, lease, &other_id) > WHOLE_GPU)
                return fail(error, ERROR_CONFLICT,
                            "%s is also leased to \"%s\" at %s, and the shares add up to more than "
                            "one GPU; close or amend that lease first",
                            *device, other_id, instant_format(instant_ms, zone_utc()).text);
        }
    }
    return true;
}

typedef struct {
    Context *context;
    LeaseCall *call;
    LeaseRecord declared;
    bool closes;
} Declaration;

static bool complete_close(const Declaration *declaration, const LeaseRecord *known,
                           LeaseRecord *declared, GError **error)
{
    if (!known)
        return fail(error, ERROR_NOT_FOUND,
                    "there is no lease \"%s\"; `leases list` shows the leases", declared->session);
    int64_t end_ms = declared->span.to_ms;
    const char *labels = declared->labels;
    *declared = *known;
    declared->labels = labels;
    if (end_ms != NEVER_MS)
        declared->span.to_ms = end_ms;
    else if (known->span.to_ms == NEVER_MS)
        declared->span.to_ms = MAX(declaration->context->now_ms, known->span.from_ms);
    return declared->span.to_ms >= declared->span.from_ms ||
           fail(error, ERROR_INPUT, "%s %s is before the lease's start, %s; give a later end",
                declaration->call->end_label.text,
                instant_format(declared->span.to_ms, zone_utc()).text,
                instant_format(known->span.from_ms, zone_utc()).text);
}

static bool allow_amendment(Store *store, LeaseCall *call, const LeaseRecord *known,
                            const LeaseRecord *declared, GError **error)
{
    if (!call->is_restricted)
        return true;
    call->may_need_approval =
        MIN(known->span.from_ms, declared->span.from_ms) < store_invoiced_until_ms(store, "");
    return !lease_was_imported(store, known) ||
           fail(error, ERROR_DENIED,
                "\"%s\" was imported from a file, so only an admin may amend it; give a new lease "
                "another id, or ask an admin to run `import jobs --amend`",
                known->session);
}

/* Gives the declaration all the labels that the lease is to have, and returns how it differs. The
 * call that closes a lease may add labels without an amendment. */
static LeaseChange take_labels(Store *store, const LeaseRecord *known, LeaseRecord *declared)
{
    g_autofree char *labels = labels_merge(declared->labels, known ? known->labels : "");
    declared->labels = store_keep_text(store, labels);
    if (!known)
        return LEASE_ADVANCES;
    LeaseChange change = lease_compare(known, declared);
    bool needs_amendment = change == LEASE_ADVANCES ? !labels_match(labels, known->labels)
                                                    : !text_equal(labels, known->labels);
    if (needs_amendment && change == LEASE_KNOWN && !lease_adds_resources(known, declared)) {
        *declared = *known;
        declared->labels = store_keep_text(store, labels);
    }
    return needs_amendment ? LEASE_DIFFERS : change;
}

static bool declare_lease(void *data, GError **error)
{
    const Declaration *declaration = data;
    Context *context = declaration->context;
    LeaseCall *call = declaration->call;
    store_lock(context->store, "leases");
    LeaseRecord declared = declaration->declared, found;
    const LeaseRecord *known = lease_find_known(context->store, &declared, &found) ? &found : NULL;
    if (known && known->job_state != JOB_NONE)
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" is a Slurm job, which only `import sacct` changes", declared.session);
    if (known && known->milligpus > 0 && call->omits_gpus)
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" is a lease of GPUs; give its GPUs again beside the other resources, or "
                    "use another id",
                    declared.session);
    if (declaration->closes && !complete_close(declaration, known, &declared, error))
        return false;
    if (!declaration->closes && !call->has_start)
        declared.span.from_ms = known ? known->span.from_ms : context->now_ms;

    const char *class_cause =
        known && call->is_restricted ? CAUSE_CLASS CAUSE_TO_APPROVE : CAUSE_CLASS;
    bool is_reclassified = call->has_class && session_put_class(context, declared.session,
                                                                call->price_class, class_cause);
    store_get_class(context->store, declared.session, EPOCH_LATEST, &call->price_class);
    call->has_lost_resources = lease_cancels(known, &declared) && lease_has_resources(&declared);
    lease_complete(known, &declared);
    LeaseChange change = take_labels(context->store, known, &declared);
    if (!labels_check_size(declared.labels, error))
        return fail_within(error, "with those that \"%s\" has, this call ", declared.session);
    if (known && lease_adds_resources(known, &declared))
        change = LEASE_DIFFERS;
    if (known && call->amend && (is_reclassified || change == LEASE_DIFFERS) &&
        !allow_amendment(context->store, call, known, &declared, error))
        return false;
    if (is_reclassified && known && !call->amend)
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" is known with another class; give %s to change it", declared.session,
                    call->amend_label.text);
    call->changed = change != LEASE_KNOWN || is_reclassified;
    if (known && call->amend && (is_reclassified || change == LEASE_DIFFERS))
        change_summarize(context, "change.amendment", "id", declared.session);
    if (change == LEASE_KNOWN) {
        call->lease = *known;
        return true;
    }
    if (change == LEASE_DIFFERS && !call->amend) {
        g_autofree char *before = lease_describe(known), *after = lease_describe(&declared);
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" is known as %s, but was now given as %s; give %s to change it",
                    declared.session, before, after, call->amend_label.text);
    }
    if (known && !declaration->closes && known->span.to_ms != NEVER_MS) /* It stays closed. */
        declared.span.to_ms = MAX(known->span.to_ms, declared.span.from_ms);

    const char *cause = change != LEASE_DIFFERS ? CAUSE_LEASE
                        : call->is_restricted   ? CAUSE_AMENDMENT CAUSE_TO_APPROVE
                                                : CAUSE_AMENDMENT;
    g_autoptr(Matching) matching = matching_new(context, cause);
    lease_accept(context, matching, known, &declared);
    call->lease = declared;
    if (*declared.node)
        store_add_scheduled_node(
            context->store,
            &(ScheduledNode){declared.node,
                             range_overlap(declared.span, (Range){0, context->now_ms + 1})});
    attest_record(context, BATCH_LEASES, &(Record){.lease = declared});
    call->new_tenants = counting_new_tenants(matching_counting(matching));
    return lease_fits_gpus(context->store, &declared, error) && matching_commit(matching, error);
}

static bool write_declaration(Declaration declaration, GError **error)
{
    Context *context = declaration.context;
    return declaration.call->amend
               ? change_write(context, CHANGE_AMENDMENT, declare_lease, &declaration, error)
               : store_write(context->store, declare_lease, &declaration, error);
}

bool lease_open(Context *context, LeaseCall *call, GError **error)
{
    return write_declaration((Declaration){context, call, call->lease, false}, error);
}

bool lease_close(Context *context, LeaseCall *call, GError **error)
{
    return write_declaration((Declaration){context, call, call->lease, true}, error);
}
