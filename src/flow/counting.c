#include "flow/counting.h"

#include "flow/journal.h"
#include "meter/cover.h"
#include "meter/meter.h"
#include "model/name.h"
#include "store/leases.h"
#include "store/tenants.h"
#include "store/usage.h"

typedef struct {
    bool leases_changed;
    GArray *leased_before; /* if they have, and agents have reported on the tenant */
} Touched;

struct Counting {
    Context *context;
    Tally *days, *fine_windows, *session_days;
    GHashTable *tenants; /* id to Touched */
    int64_t new_tenants;
};

static void touched_free(gpointer value)
{
    Touched *touched = value;
    g_clear_pointer(&touched->leased_before, g_array_unref);
    g_free(touched);
}

Counting *counting_new(Context *context)
{
    Counting *counting = g_new(Counting, 1);
    *counting = (Counting){
        .context = context,
        .days = tally_new((Windows){.kind = WINDOWS_UTC_DAY}, false),
        .fine_windows = tally_new((Windows){.kind = WINDOWS_FINE}, false),
        .session_days = tally_new((Windows){.kind = WINDOWS_UTC_DAY}, true),
        .tenants = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, touched_free),
    };
    return counting;
}

void counting_free(Counting *counting)
{
    tally_free(counting->days);
    tally_free(counting->fine_windows);
    tally_free(counting->session_days);
    g_hash_table_unref(counting->tenants);
    g_free(counting);
}

int64_t counting_new_tenants(const Counting *counting)
{
    return counting->new_tenants;
}

static void note_leased(const Record *lease, void *ranges)
{
    if (lease->millicards > 0)
        g_array_append_val(ranges, lease->span);
}

GArray *leased_time(Store *store, const char *tenant, Range range)
{
    GArray *cover = g_array_new(false, false, sizeof(Range));
    store_visit_leases(store, tenant, LEASES_ALL, range, note_leased, cover);
    cover_normalize(cover);
    return cover;
}

static Touched *touch(Counting *counting, const char *tenant)
{
    Touched *touched = g_hash_table_lookup(counting->tenants, tenant);
    if (touched)
        return touched;
    /* A hold and a lease that arrive at once must see each other. */
    store_lock(counting->context->store, "usage of %s", tenant);
    if (store_ensure_tenant(counting->context->store, tenant)) {
        audit(counting->context, "tenant.created", "tenant", tenant);
        counting->new_tenants++;
    }
    touched = g_new0(Touched, 1);
    g_hash_table_insert(counting->tenants, g_strdup(tenant), touched);
    return touched;
}

static void count_reading(Counting *counting, const Record *record, Metering metering)
{
    meter_record(counting->days, record, metering);
    meter_record(counting->fine_windows, record, metering);
    meter_record(counting->session_days, record, metering);
}

void counting_add_readings(Counting *counting, const GArray *records, Range covers)
{
    for (guint i = 0; i < records->len;) {
        const char *owner = g_array_index(records, Record, i).owner;
        touch(counting, tenant_of_owner(owner));
        g_autoptr(GArray) leased =
            leased_time(counting->context->store, tenant_of_owner(owner), covers);
        for (; i < records->len && g_array_index(records, Record, i).owner == owner; i++)
            count_reading(counting, &g_array_index(records, Record, i),
                          (Metering){.within = covers, .leased = leased});
    }
}

void counting_add_request(Counting *counting, const Record *request)
{
    touch(counting, tenant_of_owner(request->owner));
    meter_record(counting->days, request, (Metering){.within = ALL_TIME});
    meter_record(counting->fine_windows, request, (Metering){.within = ALL_TIME});
}

static void count_lease(Counting *counting, const Record *lease, bool taken_back)
{
    Store *store = counting->context->store;
    Touched *touched = touch(counting, lease->owner);
    if (!touched->leases_changed && store_has_evidence(store, lease->owner, BATCH_READINGS))
        touched->leased_before = leased_time(store, lease->owner, ALL_TIME);
    touched->leases_changed = true;
    /* An open lease grows by itself, so it is counted when it is read. */
    if (lease->span.to_ms != NEVER_MS)
        meter_record(counting->days, lease, (Metering){ALL_TIME, .taken_back = taken_back});
}

void counting_put_lease(Counting *counting, const Record *previous, const Record *lease)
{
    if (previous)
        count_lease(counting, previous, true);
    count_lease(counting, lease, false);
    store_put_lease(counting->context->store, lease);
}

typedef struct {
    Counting *counting;
    Metering metering;
} Recounting;

static void recount_hold(const Record *record, void *data)
{
    const Recounting *recounting = data;
    if (record->type == RECORD_HOLD)
        count_reading(recounting->counting, record, recounting->metering);
}

/* Counts, or takes back, the holds that agents saw at the moments in `cover` but not `except`. */
static void recount_holds(Counting *counting, const char *tenant, const GArray *cover,
                          const GArray *except, bool taken_back)
{
    for (guint i = 0; i < cover->len; i++) {
        g_autoptr(GArray) changed = cover_gaps(except, g_array_index(cover, Range, i));
        for (guint j = 0; j < changed->len; j++) {
            Range range = g_array_index(changed, Range, j);
            store_visit_evidence(counting->context->store, tenant, BATCH_READINGS, range,
                                 recount_hold,
                                 &(Recounting){counting, {range, .taken_back = taken_back}});
        }
    }
}

/* A lease is the authority for the time that it covers, also when it comes after the holds. */
static void yield_to_leases(gpointer tenant, gpointer value, gpointer data)
{
    Counting *counting = data;
    const GArray *before = ((Touched *)value)->leased_before;
    if (!before)
        return;
    g_autoptr(GArray) after = leased_time(counting->context->store, tenant, ALL_TIME);
    recount_holds(counting, tenant, after, before, true);
    recount_holds(counting, tenant, before, after, false);
}

static bool write_tally(Store *store, Tally *tally, void (*add)(Store *, const Usage *),
                        GError **error)
{
    const GPtrArray *rows = tally_rows(tally, error);
    for (guint i = 0; rows && i < rows->len; i++)
        add(store, rows->pdata[i]);
    return rows != NULL;
}

bool counting_commit(Counting *counting, GError **error)
{
    Store *store = counting->context->store;
    g_hash_table_foreach(counting->tenants, yield_to_leases, counting);
    return write_tally(store, counting->days, store_add_window_usage, error) &&
           write_tally(store, counting->fine_windows, store_add_window_usage, error) &&
           write_tally(store, counting->session_days, store_add_session_usage, error);
}
