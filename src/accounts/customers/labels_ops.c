#include "metering/live/event_reading_flow.h"
#include "metering/live/label_finder_flow.h"
#include "metering/live/usage_flow.h"
#include "platform/kernel/call.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/tenants/tenants_sql.h"

enum {
    VALUES_MAX = 100, /* that are listed for one name */
    NAMES_MAX = 1000,
};

typedef struct {
    const char *filter;
    GTree *names; /* each with a tree of its values */
    LabelFinder *finder;
} Search;

static int compare_texts(gconstpointer left, gconstpointer right, gpointer data G_GNUC_UNUSED)
{
    return strcmp(left, right);
}

static void note_labels(const Search *search, const char *labels)
{
    Label label;
    for (const char *rest = labels_match(labels, search->filter) ? labels : "";
         labels_next(&rest, &label);) {
        g_autofree char *name = label_name(label);
        GTree *values = g_tree_lookup(search->names, name);
        if (!values && g_tree_nnodes(search->names) < NAMES_MAX) {
            values = g_tree_new_full(compare_texts, NULL, g_free, NULL);
            g_tree_insert(search->names, g_steal_pointer(&name), values);
        }
        if (values && g_tree_nnodes(values) < VALUES_MAX)
            g_tree_insert(values, label_value(label), NULL);
    }
}

static void note_use(const Use *use, void *search)
{
    note_labels(search, label_finder_of_use(((Search *)search)->finder, use));
}

static void note_event(const Record *event, void *search)
{
    note_labels(search, label_finder_of_event(((Search *)search)->finder, event));
}

static bool search_tenant(const Call *call, const Tenant *tenant, Search search, GError **error)
{
    Context *context = call->context;
    Range range;
    if (!call_range(call, context_zone(context, tenant->timezone), &range, error))
        return false;
    g_autoptr(LabelFinder) finder = label_finder_new(context->store, tenant->id, EPOCH_LATEST);
    search.finder = finder;
    note_labels(&search, label_finder_of_tenant(finder));
    if (!call_is_on(call, "of-tenants")) {
        usage_visit_reserved(context, tenant->id, range, note_use, &search);
        events_visit(context->store, tenant->id, range, note_event, &search);
    }
    return true;
}

static bool list_labels(Call *call, GError **error)
{
    g_autofree char *filter = call_labels(call, error);
    if (!filter)
        return false;
    g_autoptr(GTree) names =
        g_tree_new_full(compare_texts, NULL, g_free, (GDestroyNotify)g_tree_unref);
    g_autoptr(GArray) tenants = store_list_tenants(call->context->store, "");
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        if (call_selects(call, "tenant", tenant->id) &&
            !search_tenant(call, tenant, (Search){filter, names}, error))
            return false;
    }
    for (GTreeNode *name = g_tree_node_first(names); name; name = g_tree_node_next(name))
        for (GTreeNode *value = g_tree_node_first(g_tree_node_value(name)); value;
             value = g_tree_node_next(value))
            call_cells(call, TEXT_CELL(g_tree_node_key(name)), TEXT_CELL(g_tree_node_key(value)));
    return true;
}

const Operation labels_list_operation = {
    .command = "labels list",
    .summary = "List the labels in use: up to 1,000 names, with up to 100 values of each",
    .method = "GET",
    .route = "/api/v1/labels",
    .roles = FOR_READERS_AND_THE_TENANT,
    .honours_project = true,
    .parameters = (const Parameter[]){TENANT_FILTER,
                                      RANGE_FILTER,
                                      LABEL_FILTER,
                                      {"of-tenants", PARAMETER_SWITCH,
                                       "only the labels of tenants, and not of their usage"},
                                      {0}},
    .columns = (const Column[]){{"name", .key_rank = 1}, {"value", .key_rank = 2}, {0}},
    .handle = list_labels,
};
