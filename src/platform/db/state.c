#include "platform/db/state.h"

#include "platform/db/connection.h"
#include "platform/db/sql.h"

typedef struct {
    const char *name, *value;
} SettingRow;

static const StoredField setting_shape[] = {
    COLUMN(SettingRow, name),
    COLUMN(SettingRow, value),
    {0},
};

QUERY(select_settings, setting_shape, "SELECT {columns} FROM settings");
QUERY(upsert_setting, setting_shape,
      "INSERT INTO settings ({columns}) VALUES ({values})"
      " ON CONFLICT (name) DO UPDATE SET value = excluded.value");
QUERY(select_counter, integer_shape, "SELECT value FROM marks WHERE name = $1");
QUERY(upsert_counter, NULL,
      "INSERT INTO marks (name, value) VALUES ($1, $2)"
      " ON CONFLICT (name) DO UPDATE SET value = excluded.value");

bool store_get_settings(Store *store, Settings *settings)
{
    *settings = settings_defaults();
    bool found = false;
    g_auto(ResultSet) results = result_set_open(store, &select_settings, WITH_NOTHING);
    for (SettingRow row; result_set_next(&results, &row); found = true) {
        g_autoptr(GError) error = NULL;
        if (!settings_set(settings, row.name, row.value, &error))
            store_abort(store, error);
    }
    return found;
}

void store_put_settings(Store *store, const Settings *settings)
{
    for (size_t i = 0; i < SETTINGS_COUNT; i++) {
        SettingText value = settings_get(settings, &settings_table[i]);
        if (settings_table[i].type != SETTING_BILLING_START)
            sql_put(store, &upsert_setting, &(SettingRow){settings_table[i].name, value.text});
    }
}

int64_t store_get_counter(Store *store, const char *name)
{
    int64_t value = 0;
    sql_get(store, &select_counter, WITH(TEXT(name)), &value);
    return value;
}

void store_put_counter(Store *store, const char *name, int64_t value)
{
    g_hash_table_remove(store->steady_counters, name);
    sql_run(store, &upsert_counter, WITH(TEXT(name), INTEGER(value)));
}

int64_t store_next_number(Store *store, const char *name)
{
    store_lock(store, "mark %s", name);
    int64_t number = store_get_counter(store, name) + 1;
    store_put_counter(store, name, number);
    return number;
}

int64_t store_get_steady_counter(Store *store, const char *name)
{
    if (!g_hash_table_contains(store->steady_counters, name))
        g_hash_table_insert(store->steady_counters, (char *)name,
                            g_memdup2(&(int64_t){store_get_counter(store, name)}, sizeof(int64_t)));
    return *(int64_t *)g_hash_table_lookup(store->steady_counters, name);
}
