#include "metering/ingest/session_class_flow.h"

#include "metering/evidence/changed_days_flow.h"
#include "metering/ingest/session_class_sql.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "model/document.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/epochs_sql.h"

static void remember_cause(Context *context, const char *cause, const char *tenant,
                           const char *session, Range span)
{
    g_autofree char *source = g_strconcat("session ", session, NULL);
    changed_days_add_terms(context, &(Cause){tenant, cause, source, span});
}

void session_store_class(Context *context, const char *session, PriceClass before, PriceClass after)
{
    store_put_class(context->store, session, after);
    change_replace(context,
                   (ReplacedValue){session, FIELD_OF_CLASS, decimal_format(before, 1, 0).text,
                                   decimal_format(after, 1, 0).text});
}

bool session_put_class(Context *context, const char *session, PriceClass price_class,
                       const char *cause)
{
    Store *store = context->store;
    PriceClass before;
    store_get_class(store, session, EPOCH_LATEST, &before);
    if (before == price_class)
        return false;
    session_store_class(context, session, before, price_class);
    audit(context, "session.classified", "session", session, "before", class_name(before), "after",
          class_name(price_class));
    g_autoptr(GArray) lease_segments = store_list_lease_segments(store, session);
    for (guint i = 0; i < lease_segments->len; i++)
        remember_cause(context, cause, g_array_index(lease_segments, LeaseSegment, i).tenant,
                       session, g_array_index(lease_segments, LeaseSegment, i).span);
    g_autoptr(GArray) allocations =
        store_list_allocations_by(store, ALLOCATIONS_BY_SESSION, session);
    for (guint i = 0; i < allocations->len; i++)
        FOR_EACH_PAYER (each,
                        attribution_payers(g_array_index(allocations, Allocation, i).attribution))
            remember_cause(context, cause, each.tenant, session,
                           g_array_index(allocations, Allocation, i).seen.span);
    return true;
}

typedef struct {
    Context *context;
    const char *session;
    PriceClass price_class;
} Classification;

static bool store_class(void *data, GError **error)
{
    const Classification *classification = data;
    Store *store = classification->context->store;
    store_lock(store, "leases");
    g_autoptr(GArray) allocations =
        store_list_allocations_by(store, ALLOCATIONS_BY_SESSION, classification->session);
    const char *lease =
        allocations->len > 0 ? g_array_index(allocations, Allocation, 0).attribution.lease : "";
    if (*lease && !text_equal(lease, classification->session))
        return fail(error, ERROR_CONFLICT,
                    "\"%s\" belongs to the lease \"%s\"; classify that lease instead",
                    classification->session, lease);
    LeaseRecord known;
    if (allocations->len == 0 && !store_get_lease(store, classification->session, &known))
        return fail(
            error, ERROR_NOT_FOUND,
            "there is no session \"%s\"; give its full name, as `usage --window session` lists it. "
            "A Slurm job's name has its cluster and start, as in hpc/506@1772618400",
            classification->session);
    if (session_put_class(classification->context, classification->session,
                          classification->price_class, CAUSE_CLASS))
        change_summarize(classification->context, "change.class", "session",
                         classification->session, "class", class_name(classification->price_class));
    return true;
}

bool session_classify(Context *context, const char *session, PriceClass price_class, GError **error)
{
    return change_write(context, CHANGE_CLASS, store_class,
                        &(Classification){context, session, price_class}, error);
}
