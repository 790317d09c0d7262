#include "invoicing/documents/share_labels_flow.h"

#include "metering/live/event_reading_flow.h"
#include "metering/live/label_finder_flow.h"
#include "metering/live/leases_sql.h"
#include "platform/kernel/epochs_sql.h"

struct ShareLabels {
    Store *store;
    const char *const *names;
    LabelFinder *finder;
    GHashTable *amended; /* the present labels of amended events, by event_key() */
    char *chosen;
};

static char *event_key(const char *source, const char *id)
{
    return g_strconcat(source, "\n", id, NULL);
}

static void note_amendment(const Record *event, void *amended)
{
    if (event_revision(event) > 0)
        g_hash_table_insert(amended, event_key(event_source(event), event->session),
                            g_strdup(record_labels(event)));
}

static bool splits_usage(const ShareLabels *labels)
{
    return !labels->names || *labels->names;
}

ShareLabels *share_labels_new(Store *store, const char *tenant, const char *const *names,
                              Range recounted)
{
    ShareLabels *labels = g_new(ShareLabels, 1);
    *labels = (ShareLabels){store, names, label_finder_new(store, tenant, EPOCH_LATEST),
                            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    if (splits_usage(labels) && !range_is_empty(recounted))
        events_visit(store, tenant, recounted, note_amendment, labels->amended);
    return labels;
}

void share_labels_free(ShareLabels *labels)
{
    label_finder_free(labels->finder);
    g_hash_table_unref(labels->amended);
    g_free(labels->chosen);
    g_free(labels);
}

char *share_labels_choose(const char *labels, const char *const *names)
{
    return names ? labels_select(labels, names) : labels_merge(LABEL_API_KEY "=", labels);
}

static const char *all_of(ShareLabels *labels, const Use *billed)
{
    if (!billed)
        return label_finder_of_tenant(labels->finder);
    Use use = *billed;
    if (use.meter->is_timed) {
        LeaseRecord lease;
        if (store_get_lease(labels->store, use.session, &lease))
            use.labels = lease.labels;
    } else if (g_hash_table_size(labels->amended) > 0) {
        g_autofree char *key = event_key(use.event_source, use.session);
        const char *present = g_hash_table_lookup(labels->amended, key);
        use.labels = present ? present : use.labels;
    }
    return label_finder_of_use(labels->finder, &use);
}

static const char *find(const Use *use, ShareKind kind, void *data)
{
    ShareLabels *labels = data;
    if (kind == SHARE_SESSION)
        return all_of(labels, use);
    if (!splits_usage(labels))
        return "";
    g_free(labels->chosen);
    return labels->chosen = share_labels_choose(all_of(labels, use), labels->names);
}

LabelSource share_labels_source(ShareLabels *labels)
{
    return (LabelSource){find, labels};
}
