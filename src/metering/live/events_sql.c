#include "metering/live/events_sql.h"

#include "platform/db/sql.h"

typedef struct {
    int64_t content, time_ms;
} DuplicateKey;

static const StoredField key_shape[] = {
    COLUMN(DuplicateKey, content), COLUMN(DuplicateKey, time_ms), {0}};

static const StoredField conflict_shape[] = {
    COLUMN(Conflict, source),
    COLUMN(Conflict, id),
    COLUMN(Conflict, content),
    COLUMN(Conflict, sender),
    COLUMN(Conflict, count),
    COLUMN(Conflict, last_ms),
    {0},
};

static const StoredField feed_shape[] = {
    COLUMN(MeterFeed, meter),
    COLUMN(MeterFeed, event_type),
    COLUMN(MeterFeed, value_field),
    COLUMN(MeterFeed, sku_field),
    {0},
};

static const StoredField tokens_shape[] = {
    COLUMN(CountedTokens, day_ms),
    COLUMN(CountedTokens, model),
    COLUMN(CountedTokens, input_tokens),
    COLUMN(CountedTokens, output_tokens),
    {0},
};

QUERY(insert_key, key_shape,
      "INSERT INTO event_keys ({columns}, source, id) VALUES ({values}, $3, $4)"
      " ON CONFLICT (source, id) DO NOTHING");
QUERY(add_to_key, key_shape,
      "INSERT INTO event_keys AS old ({columns}, source, id) VALUES ({values}, $3, $4)"
      " ON CONFLICT (source, id) DO UPDATE SET content = old.content + excluded.content");
QUERY(select_key, key_shape, "SELECT {columns} FROM event_keys WHERE source = $1 AND id = $2");
QUERY(delete_key, NULL, "DELETE FROM event_keys WHERE source = $1 AND id = $2 AND time_ms = $3");
QUERY(add_conflict, conflict_shape,
      "INSERT INTO conflicts AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (source, id, content) DO UPDATE SET count = old.count + excluded.count,"
      " sender = excluded.sender, last_ms = excluded.last_ms");
QUERY(select_conflicts, conflict_shape,
      "SELECT {columns} FROM conflicts ORDER BY source, id, content");
QUERY(select_feeds, feed_shape, "SELECT {columns} FROM meters ORDER BY name");
QUERY(insert_feed, feed_shape, "INSERT INTO meters ({columns}, name) VALUES ({values}, $5)");
QUERY(select_priced, integer_shape,
      "SELECT 1 FROM prices WHERE meter IN ($1, $1 || '" MONTHLY_KEY_ENDING "') LIMIT 1");
QUERY(add_tokens, tokens_shape,
      "INSERT INTO counted_tokens AS old ({columns}) VALUES ({values})"
      " ON CONFLICT (day_ms, model) DO UPDATE"
      " SET input_tokens = old.input_tokens + excluded.input_tokens,"
      " output_tokens = old.output_tokens + excluded.output_tokens");
QUERY(select_tokens, tokens_shape,
      "SELECT {columns} FROM counted_tokens WHERE day_ms >= $1 AND day_ms < $2"
      " ORDER BY day_ms, model");

/* The digest has 48 bits, so that those of all of an event's records can be added. */
int64_t event_content_digest(const Record *event)
{
    g_autoptr(GByteArray) content = g_byte_array_sized_new(256);
    g_autofree char *sku = g_ascii_strdown(event->sku, -1);
    Record folded = *event;
    folded.sku = sku;
    folded.span = (Range){0, 0};
    event_set_labels(&folded, "", 0);
    event_set_skew(&folded, 0);
    if (event->type == RECORD_REQUEST) {
        folded.request.dialect = event->request.dialect != DIALECT_NONE;
        folded.request.needs_mapping = folded.request.stated_total = 0;
        folded.request.network = "";
    } else {
        folded.quantity.needs_mapping = 0;
    }
    RecordStream stream = record_stream_start(event->owner, 0);
    wire_put_text(content, event->owner);
    record_encode(content, &stream, &folded);
    return digest_id(digest_of(NO_KEY, blob_of_array(content))) / 65536;
}

void store_restore_duplicate_key(Store *store, const Record *record)
{
    sql_put_with(store, &add_to_key,
                 &(DuplicateKey){event_content_digest(record), record->span.from_ms},
                 WITH(TEXT(event_source(record)), TEXT(record->session)));
}

bool store_has_duplicate_key(Store *store, const Record *event, int64_t content, bool has_time)
{
    DuplicateKey stored;
    return sql_get(store, &select_key, WITH(TEXT(event_source(event)), TEXT(event->session)),
                   &stored) &&
           stored.content == content && (!has_time || stored.time_ms == event->span.from_ms);
}

Seen store_add_duplicate_key(Store *store, const Record *event, int64_t content, bool has_time)
{
    Parameters id = WITH(TEXT(event_source(event)), TEXT(event->session));
    if (sql_put_with(store, &insert_key, &(DuplicateKey){content, event->span.from_ms}, id))
        return SEEN_NEVER;
    return store_has_duplicate_key(store, event, content, has_time) ? SEEN_SAME : SEEN_OTHER;
}

bool store_get_event_time(Store *store, const char *source, const char *id, int64_t *time_ms)
{
    DuplicateKey key = {0};
    bool is_found = sql_get(store, &select_key, WITH(TEXT(source), TEXT(id)), &key);
    *time_ms = key.time_ms;
    return is_found;
}

void store_drop_duplicate_key(Store *store, const Record *event)
{
    sql_run(store, &delete_key,
            WITH(TEXT(event_source(event)), TEXT(event->session), INTEGER(event->span.from_ms)));
}

void store_add_conflict(Store *store, const Conflict *conflict)
{
    sql_put(store, &add_conflict, conflict);
}

GArray *store_list_conflicts(Store *store)
{
    return sql_list(store, &select_conflicts, WITH_NOTHING, sizeof(Conflict));
}

GArray *store_list_feeds(Store *store)
{
    return sql_list(store, &select_feeds, WITH_NOTHING, sizeof(MeterFeed));
}

void store_add_feed(Store *store, const MeterFeed *feed)
{
    sql_put_with(store, &insert_feed, feed, WITH(TEXT(feed->meter->name)));
}

bool store_meter_has_prices(Store *store, const Meter *meter)
{
    int64_t one;
    return sql_get(store, &select_priced, WITH(TEXT(meter->key)), &one);
}

void store_add_counted_tokens(Store *store, const CountedTokens *tokens)
{
    sql_put(store, &add_tokens, tokens);
}

GArray *store_list_counted_tokens(Store *store, Range range)
{
    return sql_list(store, &select_tokens, WITH(INTEGER(range.from_ms), INTEGER(range.to_ms)),
                    sizeof(CountedTokens));
}
