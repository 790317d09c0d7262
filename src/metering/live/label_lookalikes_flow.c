#include "metering/live/label_lookalikes_flow.h"

#include "metering/live/event_reading_flow.h"
#include "metering/live/label_finder_flow.h"
#include "metering/live/usage_flow.h"
#include "model/labels.h"
#include "model/name.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenants_sql.h"

enum {
    LOOKALIKES_MAX = 10,
    USES_WANTED = 100000,
    STRETCH_GROWTH = 8,
};

struct LabelLookalikes {
    LookalikeVisitor visit;
    void *data;
    GHashTable *names;       /* of the known labels */
    GHashTable *settled;     /* the labels that are known, or were reported */
    GHashTable *by_likeness; /* the known ones */
    int reported;
};

LabelLookalikes *label_lookalikes_new(LookalikeVisitor visit, void *data)
{
    LabelLookalikes *lookalikes = g_new(LabelLookalikes, 1);
    *lookalikes =
        (LabelLookalikes){visit, data, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    return lookalikes;
}

void label_lookalikes_free(LabelLookalikes *lookalikes)
{
    g_hash_table_unref(lookalikes->names);
    g_hash_table_unref(lookalikes->settled);
    g_hash_table_unref(lookalikes->by_likeness);
    g_free(lookalikes);
}

void label_lookalikes_add_known(LabelLookalikes *lookalikes, const char *labels)
{
    for (Label label; labels_next(&labels, &label);) {
        char *text = g_strndup(label.text, label.size);
        g_hash_table_add(lookalikes->names, label_name(label));
        g_hash_table_insert(lookalikes->by_likeness, name_likeness(text), g_strdup(text));
        g_hash_table_add(lookalikes->settled, text);
    }
}

static bool is_searching(const LabelLookalikes *lookalikes)
{
    return g_hash_table_size(lookalikes->names) > 0 && lookalikes->reported < LOOKALIKES_MAX;
}

void label_lookalikes_check(LabelLookalikes *lookalikes, const char *labels)
{
    for (Label label; is_searching(lookalikes) && labels_next(&labels, &label);) {
        g_autofree char *name = label_name(label), *text = g_strndup(label.text, label.size);
        if (!g_hash_table_contains(lookalikes->names, name) ||
            g_hash_table_contains(lookalikes->settled, text))
            continue;
        g_autofree char *likeness = name_likeness(text);
        const char *known = g_hash_table_lookup(lookalikes->by_likeness, likeness);
        if (!known)
            continue;
        lookalikes->visit(text, known, lookalikes->data);
        lookalikes->reported++;
        g_hash_table_add(lookalikes->settled, g_steal_pointer(&text));
    }
}

typedef struct {
    LabelLookalikes *lookalikes;
    LabelFinder *finder;
    int64_t uses;
} Search;

static void check_use(const Use *use, void *data)
{
    Search *search = data;
    search->uses++;
    label_lookalikes_check(search->lookalikes, label_finder_of_use(search->finder, use));
}

static void check_event(const Record *event, void *data)
{
    Search *search = data;
    search->uses++;
    label_lookalikes_check(search->lookalikes, label_finder_of_event(search->finder, event));
}

static void check_tenant(Search *search, Context *context, const char *tenant, Range range)
{
    g_autoptr(LabelFinder) finder = label_finder_new(context->store, tenant, EPOCH_LATEST);
    search->finder = finder;
    label_lookalikes_check(search->lookalikes, label_finder_of_tenant(finder));
    usage_visit_reserved(context, tenant, range, check_use, search);
    events_visit(context->store, tenant, range, check_event, search);
}

void label_lookalikes_check_usage(LabelLookalikes *lookalikes, Context *context, const char *tenant)
{
    if (!is_searching(lookalikes))
        return;
    g_autoptr(GArray) tenants = tenant ? NULL : store_list_tenants(context->store, "");
    Search search = {lookalikes};
    int64_t to_ms = context->now_ms + FUTURE_MAX_MS;
    for (int64_t age_ms = HOUR_MS; to_ms > INSTANT_MIN_MS; age_ms *= STRETCH_GROWTH) {
        Range range = {MAX(context->now_ms - age_ms, INSTANT_MIN_MS), to_ms};
        for (guint i = 0; i < (tenant ? 1 : tenants->len) && search.uses < USES_WANTED; i++)
            check_tenant(&search, context, tenant ? tenant : g_array_index(tenants, Tenant, i).id,
                         range);
        to_ms = range.from_ms;
    }
}
