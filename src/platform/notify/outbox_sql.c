#include "platform/notify/outbox_sql.h"

#include "platform/db/sql.h"

static const StoredField hook_shape[] = {
    COLUMN(Hook, name),
    COLUMN(Hook, url),
    COLUMN(Hook, command),
    COLUMN(Hook, cluster),
    COLUMN(Hook, salt),
    COLUMN(Hook, kind),
    COLUMN(Hook, takes_keys),
    COLUMN(Hook, severity),
    COLUMN(Hook, recipients),
    COLUMN(Hook, sender),
    COLUMN(Hook, login),
    COLUMN_AS("sealed_secret", Hook, encrypted_secret),
    COLUMN(Hook, language),
    COLUMN(Hook, tells_tenants),
    COLUMN(Hook, is_plain),
    COLUMN(Hook, certificates),
    COLUMN(Hook, account),
    COLUMN(Hook, messages_per_minute),
    COLUMN(Hook, paused_until_ms),
    {0},
};

static const StoredField message_shape[] = {
    COLUMN(Message, position),     COLUMN(Message, id),
    COLUMN(Message, hook),         COLUMN(Message, type),
    COLUMN(Message, tenant),       COLUMN(Message, is_ordered),
    COLUMN(Message, body),         COLUMN(Message, made_ms),
    COLUMN(Message, attempts),     COLUMN(Message, next_ms),
    COLUMN(Message, delivered_ms), COLUMN(Message, failure),
    COLUMN(Message, recipient),    COLUMN(Message, is_urgent),
    COLUMN(Message, is_blocked),   {0},
};

QUERY(select_hook, hook_shape, "SELECT {columns} FROM hooks WHERE name = $1");
QUERY(select_hooks, hook_shape, "SELECT {columns} FROM hooks ORDER BY name");
QUERY(upsert_hook, hook_shape,
      "INSERT INTO hooks ({columns}) VALUES ({values})"
      " ON CONFLICT (name) DO UPDATE SET ({columns}) = ({values})");
QUERY(pause_hook, NULL,
      "UPDATE hooks SET paused_until_ms = $2 WHERE name = $1 AND paused_until_ms < $2");
QUERY(end_pauses, NULL, "UPDATE hooks SET paused_until_ms = 0");
QUERY(delete_hook, NULL, "DELETE FROM hooks WHERE name = $1");
QUERY(delete_waiting, NULL, "DELETE FROM outbox WHERE hook = $1 AND delivered_ms = 0");
QUERY(insert_message, message_shape, "INSERT INTO outbox ({columns}) VALUES ({values})");
QUERY(update_message, NULL,
      "UPDATE outbox SET attempts = $2, next_ms = $3, delivered_ms = $4, failure = $5"
      " WHERE position = $1 AND delivered_ms = 0");
QUERY(select_due, message_shape,
      "SELECT {columns} FROM outbox WHERE delivered_ms = 0 AND hook = $1 AND is_urgent = $2"
      " AND is_blocked = 0 AND next_ms <= $3 ORDER BY next_ms, position LIMIT 1");

/* The + keeps the planners from outbox_due, with which they would read the hook's whole backlog. */
#define WAITING_FOR_TENANT " WHERE hook = $1 AND tenant = $2 AND delivered_ms + 0 = 0"
QUERY(select_first_ordered, integer_shape,
      "SELECT position FROM outbox" WAITING_FOR_TENANT
      " AND recipient = $3 AND is_ordered <> 0 ORDER BY position LIMIT 1");
QUERY(make_urgent, NULL, "UPDATE outbox SET is_urgent = 1" WAITING_FOR_TENANT);
QUERY(unblock, NULL, "UPDATE outbox SET is_blocked = 0 WHERE position = $1");
QUERY(select_last_ordered_type, text_shape,
      "SELECT type FROM outbox WHERE hook = $1 AND tenant = $2 AND is_ordered <> 0"
      " AND recipient = '' ORDER BY position DESC LIMIT 1");
QUERY(select_last_body, text_shape,
      "SELECT body FROM outbox WHERE hook = $1 AND tenant = $2 AND type = $3 ORDER BY position "
      "DESC LIMIT 1");
QUERY(hasten, NULL, "UPDATE outbox SET next_ms = $1 WHERE delivered_ms = 0 AND failure <> ''");
QUERY(select_given_up, message_shape,
      "SELECT {columns} FROM outbox WHERE hook = $1 AND delivered_ms < 0 ORDER BY position");
QUERY(select_later_ordered, integer_shape,
      "SELECT position FROM outbox WHERE hook = $1 AND tenant = $2 AND recipient = $3"
      " AND position > $4 AND is_ordered <> 0 ORDER BY position LIMIT 1");
QUERY(requeue, NULL, "UPDATE outbox SET delivered_ms = 0, next_ms = $2 WHERE position = $1");
QUERY(select_messages, message_shape,
      "SELECT {columns} FROM outbox WHERE position > $1 ORDER BY position");

bool store_get_hook(Store *store, const char *name, Hook *hook)
{
    return sql_get(store, &select_hook, WITH(TEXT(name)), hook);
}

void store_put_hook(Store *store, const Hook *hook)
{
    sql_put(store, &upsert_hook, hook);
}

void store_pause_hook(Store *store, const char *name, int64_t until_ms)
{
    sql_run(store, &pause_hook, WITH(TEXT(name), INTEGER(until_ms)));
}

void store_end_hook_pauses(Store *store)
{
    sql_run(store, &end_pauses, WITH_NOTHING);
}

int64_t store_drop_hook(Store *store, const char *name)
{
    sql_run(store, &delete_hook, WITH(TEXT(name)));
    return sql_run(store, &delete_waiting, WITH(TEXT(name)));
}

GArray *store_list_hooks(Store *store)
{
    return sql_list(store, &select_hooks, WITH_NOTHING, sizeof(Hook));
}

void store_add_message(Store *store, const Message *message)
{
    sql_put(store, &insert_message, message);
}

void store_update_message(Store *store, const Message *message)
{
    sql_run(store, &update_message,
            WITH(INTEGER(message->position), INTEGER(message->attempts), INTEGER(message->next_ms),
                 INTEGER(message->delivered_ms), TEXT(message->failure)));
}

bool store_get_due_message(Store *store, const char *hook, bool is_urgent, int64_t now_ms,
                           Message *message)
{
    return sql_get(store, &select_due, WITH(TEXT(hook), INTEGER(is_urgent), INTEGER(now_ms)),
                   message);
}

int64_t store_first_ordered_message(Store *store, const Message *like)
{
    int64_t position = 0;
    sql_get(store, &select_first_ordered,
            WITH(TEXT(like->hook), TEXT(like->tenant), TEXT(like->recipient)), &position);
    return position;
}

void store_unblock_message(Store *store, int64_t position)
{
    sql_run(store, &unblock, WITH(INTEGER(position)));
}

void store_make_messages_urgent(Store *store, const char *hook, const char *tenant)
{
    sql_run(store, &make_urgent, WITH(TEXT(hook), TEXT(tenant)));
}

const char *store_last_ordered_type(Store *store, const char *hook, const char *tenant)
{
    const char *type = "";
    sql_get(store, &select_last_ordered_type, WITH(TEXT(hook), TEXT(tenant)), &type);
    return type;
}

const char *store_last_body(Store *store, const char *hook, const char *tenant, const char *type)
{
    const char *body = "{}";
    sql_get(store, &select_last_body, WITH(TEXT(hook), TEXT(tenant), TEXT(type)), &body);
    return body;
}

void store_hasten_messages(Store *store, int64_t now_ms)
{
    sql_run(store, &hasten, WITH(INTEGER(now_ms)));
}

GArray *store_list_given_up_messages(Store *store, const char *hook)
{
    return sql_list(store, &select_given_up, WITH(TEXT(hook)), sizeof(Message));
}

bool store_has_later_ordered_message(Store *store, const Message *like)
{
    return sql_get(
        store, &select_later_ordered,
        WITH(TEXT(like->hook), TEXT(like->tenant), TEXT(like->recipient), INTEGER(like->position)),
        &(int64_t){0});
}

void store_requeue_message(Store *store, int64_t position, int64_t now_ms)
{
    sql_run(store, &requeue, WITH(INTEGER(position), INTEGER(now_ms)));
}

void store_visit_messages(Store *store, int64_t after_position,
                          bool (*visit)(const Message *message, void *context), void *context)
{
    g_auto(ResultSet) results =
        result_set_open(store, &select_messages, WITH(INTEGER(after_position)));
    Message message;
    while (result_set_next(&results, &message) && visit(&message, context))
        continue;
}
