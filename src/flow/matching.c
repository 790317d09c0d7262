#include "flow/matching.h"

#include "flow/holds.h"
#include "model/sku.h"
#include "store/holds.h"
#include "store/leases.h"
#include "store/owners.h"

struct Matching {
    Store *store;
    Counting *counting;
    Facts *facts;
    Judging *judging;
};

Matching *matching_new(Context *context, Counting *counting)
{
    Matching *matching = g_new(Matching, 1);
    Facts *facts = facts_new(context->store);
    *matching =
        (Matching){context->store, counting, facts, judging_new(context->store, facts, counting)};
    return matching;
}

void matching_free(Matching *matching)
{
    judging_free(matching->judging);
    facts_free(matching->facts);
    g_free(matching);
}

void matching_add_readings(Matching *matching, const Batch *batch)
{
    judging_add_batch(matching->judging, batch);
}

static bool is_untyped(const Record *lease)
{
    return sku_compare(lease->sku, UNTYPED_SKU) == 0;
}

static void drop_charges(Matching *matching, const Record *lease)
{
    g_autoptr(GArray) charges = store_list_charges(matching->store, lease->session);
    for (guint i = 0; i < charges->len; i++) {
        const Record *charge = &g_array_index(charges, Record, i);
        counting_take_back(matching->counting, charge);
        judging_doubt_time(matching->judging, charge->owner, charge->span);
    }
    store_drop_charges(matching->store, lease->session);
}

/* A charge for each stretch of the lease that one tenant pays. */
static void add_charges(Matching *matching, const Record *lease, const char *model)
{
    Payer payer = facts_payer(matching->facts, lease);
    Record charge = *lease;
    charge.sku = model ? model : lease->sku;
    for (Range rest = lease->span; lease->millicards > 0; rest.from_ms = charge.span.to_ms) {
        charge.span = rest;
        charge.owner = payer_at(&payer, rest.from_ms, &charge.span.to_ms);
        store_add_charge(matching->store, &charge);
        counting_add(matching->counting, &charge);
        judging_doubt_time(matching->judging, charge.owner, charge.span);
        if (charge.span.to_ms == rest.to_ms)
            break;
    }
}

static void charge_again(Matching *matching, const Record *lease)
{
    drop_charges(matching, lease);
    add_charges(matching, lease,
                is_untyped(lease) ? store_model_seen(matching->store, lease) : NULL);
}

void matching_put_lease(Matching *matching, const Record *previous, const Record *lease)
{
    store_put_lease(matching->store, previous, lease);
    if (previous) {
        judging_doubt_lease(matching->judging, previous);
        charge_again(matching, lease);
    } else {
        add_charges(matching, lease, NULL);
    }
    judging_doubt_lease(matching->judging, lease);
}

static void find_payer_again(Matching *matching, const Record *lease)
{
    charge_again(matching, lease);
    judging_doubt_lease(matching->judging, lease);
}

typedef struct {
    Matching *matching;
    GHashTable *owners;
} Remapping;

static bool remap_lease(const Record *lease, void *data)
{
    const Remapping *remapping = data;
    if (g_hash_table_contains(remapping->owners, lease->owner))
        find_payer_again(remapping->matching, lease);
    return true;
}

void matching_put_mappings(Matching *matching, const GPtrArray *mappings)
{
    if (mappings->len == 0)
        return;
    g_autoptr(GHashTable) owners = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < mappings->len; i++) {
        const Record *mapping = mappings->pdata[i];
        store_put_mapping(matching->store, mapping);
        g_hash_table_add(owners, (char *)mapping->owner);
    }
    facts_forget(matching->facts);
    store_visit_leases(matching->store, "", remap_lease, &(Remapping){matching, owners});
    judging_doubt_owners(matching->judging, owners);
}

void matching_put_assignment(Matching *matching, const Record *assignment)
{
    store_put_assignment(matching->store, assignment);
    Record lease;
    if (store_get_lease(matching->store, assignment->session, &lease))
        find_payer_again(matching, &lease);
    judging_doubt_session(matching->judging, assignment->session);
}

/* A lease that names no model takes that of its holds. No verdict depends on which. */
static void take_model_seen(gpointer id, gpointer same G_GNUC_UNUSED, gpointer data)
{
    Matching *matching = data;
    Record lease;
    if (store_get_lease(matching->store, id, &lease) && is_untyped(&lease))
        charge_again(matching, &lease);
}

bool matching_commit(Matching *matching, GError **error)
{
    g_hash_table_foreach(judging_settle(matching->judging), take_model_seen, matching);
    return counting_commit(matching->counting, error);
}
