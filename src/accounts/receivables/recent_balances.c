#include "accounts/receivables/recent_balances.h"

typedef struct {
    RecentBalance recent;   /* its time is 0 until it is put */
    int64_t entry_position; /* the last ledger entry that may be the tenant's */
} Slot;

static GMutex lock;
static GHashTable *slots; /* by tenant; NULL while the cache is off */
static int64_t first_ledger_length, known_ledger_length;

void recent_balances_start(int64_t ledger_length)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_clear_pointer(&slots, g_hash_table_unref);
    slots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    first_ledger_length = known_ledger_length = ledger_length;
}

void recent_balances_stop(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    g_clear_pointer(&slots, g_hash_table_unref);
}

int64_t recent_balances_ledger_length(void)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    return slots ? known_ledger_length : -1;
}

static Slot *find_or_add(const char *tenant)
{
    Slot *slot = g_hash_table_lookup(slots, tenant);
    if (!slot) {
        slot = g_memdup2(&(Slot){.entry_position = first_ledger_length}, sizeof *slot);
        g_hash_table_insert(slots, g_strdup(tenant), slot);
    }
    return slot;
}

void recent_balances_note_entry(const char *tenant, int64_t position)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    if (!slots || position != known_ledger_length + 1)
        return;
    known_ledger_length = position;
    find_or_add(tenant)->entry_position = position;
}

void recent_balances_put(const char *tenant, const RecentBalance *recent)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    Slot *slot = slots ? find_or_add(tenant) : NULL;
    if (!slot || recent->ledger_length < slot->entry_position)
        return;
    slot->recent = *recent;
    Balance *balance = &slot->recent.balance;
    balance->unpriced_meter = g_intern_string(balance->unpriced_meter);
    balance->unpriced_sku = g_intern_string(balance->unpriced_sku);
}

bool recent_balances_get(const char *tenant, RecentBalance *recent)
{
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    const Slot *slot = slots ? g_hash_table_lookup(slots, tenant) : NULL;
    if (!slot || !slot->recent.time_ms || slot->recent.ledger_length < slot->entry_position)
        return false;
    *recent = slot->recent;
    return true;
}
