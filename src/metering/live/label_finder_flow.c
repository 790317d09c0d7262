#include "metering/live/label_finder_flow.h"

#include "metering/live/allocations_sql.h"
#include "metering/live/leases_sql.h"
#include "platform/tenants/tenant_labels_sql.h"

struct LabelFinder {
    Store *store;
    char *of_tenant;
    char *session, *of_session; /* the last that was asked for, since its uses come together */
    char *of_event;
};

LabelFinder *label_finder_new(Store *store, const char *tenant, int64_t last_epoch)
{
    LabelFinder *finder = g_new(LabelFinder, 1);
    *finder =
        (LabelFinder){store, g_strdup(store_get_tenant_labels(store, tenant, last_epoch).labels)};
    return finder;
}

void label_finder_free(LabelFinder *finder)
{
    g_free(finder->of_tenant);
    g_free(finder->session);
    g_free(finder->of_session);
    g_free(finder->of_event);
    g_free(finder);
}

const char *label_finder_of_tenant(const LabelFinder *finder)
{
    return finder->of_tenant;
}

const char *label_finder_of_session(LabelFinder *finder, const char *session, const char *leased)
{
    if (g_strcmp0(finder->session, session) == 0)
        return finder->of_session;
    g_autofree char *own =
        labels_merge(leased ? leased : store_get_lease_labels(finder->store, session),
                     store_get_container_labels(finder->store, session));
    g_free(finder->session);
    g_free(finder->of_session);
    finder->session = g_strdup(session);
    return finder->of_session = labels_merge(own, finder->of_tenant);
}

/* Frees the event's own labels. */
static const char *over_tenant(LabelFinder *finder, char *own)
{
    g_free(finder->of_event);
    finder->of_event = labels_merge(own, finder->of_tenant);
    g_free(own);
    return finder->of_event;
}

const char *label_finder_of_event(LabelFinder *finder, const Record *event)
{
    return over_tenant(finder, event_labels(event));
}

const char *label_finder_of_use(LabelFinder *finder, const Use *use)
{
    return use->meter->is_timed
               ? label_finder_of_session(finder, use->session, use->labels)
               : over_tenant(finder, labels_with_api_key(use->labels, use->api_key));
}
