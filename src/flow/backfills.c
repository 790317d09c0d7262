#include "flow/backfills.h"

#include "model/name.h"
#include "store/rules.h"

#define KEPT_MS (3 * HOUR_MS)

/* No session has this name. */
#define ANY_SOURCE "\n"

struct Backfills {
    const Context *context;
    GHashTable *latest; /* int64_t, by tenant */
    GHashTable *latest_events;
};

static GHashTable *instants_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
}

Backfills *backfills_new(const Context *context)
{
    Backfills *backfills = g_new(Backfills, 1);
    *backfills = (Backfills){context, instants_new(), instants_new()};
    return backfills;
}

void backfills_free(Backfills *backfills)
{
    g_hash_table_unref(backfills->latest);
    g_hash_table_unref(backfills->latest_events);
    g_free(backfills);
}

static void keep_later(GHashTable *instants, const char *tenant, int64_t instant_ms)
{
    int64_t *known_ms = g_hash_table_lookup(instants, tenant);
    if (known_ms)
        *known_ms = MAX(*known_ms, instant_ms);
    else
        g_hash_table_insert(instants, g_strdup(tenant), g_memdup2(&instant_ms, sizeof instant_ms));
}

void backfills_add(Backfills *backfills, const Record *record)
{
    const Context *context = backfills->context;
    const char *tenant = tenant_of_owner(record->owner);
    int64_t until_ms = record_covers(record).to_ms;
    keep_later(backfills->latest, tenant, until_ms == NEVER_MS ? context->now_ms : until_ms);
    if (record_is_event(record))
        keep_later(backfills->latest_events, tenant, until_ms);
    else if (record->type != RECORD_SAMPLE && until_ms > context->now_ms - KEPT_MS)
        store_add_backfill(context->store, &(Backfill){tenant, record->session, until_ms});
}

static void store_all(Store *store, GHashTable *instants, const char *source)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, instants);
    for (gpointer tenant, until_ms; g_hash_table_iter_next(&next, &tenant, &until_ms);)
        store_add_backfill(store, &(Backfill){tenant, source, *(int64_t *)until_ms});
}

void backfills_commit(Backfills *backfills)
{
    store_all(backfills->context->store, backfills->latest, ANY_SOURCE);
    store_all(backfills->context->store, backfills->latest_events, "");
}

void backfills_note_overdue(Store *store, const BatchHeader *header)
{
    store_add_backfill(store, &(Backfill){"", header->node, header->covers.to_ms});
}

int64_t tenant_backfilled_until_ms(Store *store, const char *tenant)
{
    return store_backfilled_until_ms(store, tenant, ANY_SOURCE);
}

int64_t session_backfilled_until_ms(Store *store, const char *tenant, const char *session)
{
    return store_backfilled_until_ms(store, tenant, session);
}

int64_t node_backfilled_until_ms(Store *store, const char *node)
{
    return store_backfilled_until_ms(store, "", node);
}

void backfills_expire(const Context *context)
{
    store_expire_backfills(context->store, context->now_ms - KEPT_MS, ANY_SOURCE);
}
