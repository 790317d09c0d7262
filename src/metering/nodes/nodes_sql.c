#include "metering/nodes/nodes_sql.h"

#include "platform/db/sql.h"

static const StoredField node_shape[] = {
    COLUMN(Node, name),
    COLUMN(Node, added_ms),
    COLUMN(Node, retired_ms),
    COLUMN(Node, last_seen_ms),
    COLUMN(Node, version),
    COLUMN(Node, trouble),
    COLUMN(Node, skew_ms),
    COLUMN_AS("resend_from_ms", Node, resend.from_ms),
    COLUMN_AS("resend_to_ms", Node, resend.to_ms),
    COLUMN(Node, inventory_digest),
    {0},
};

static const StoredField interval_shape[] = {
    COLUMN_AS("node", CoverageInterval, source.node),
    COLUMN_AS("key_id", CoverageInterval, source.key_id),
    COLUMN_AS("run", CoverageInterval, source.run),
    COLUMN_AS("first_sequence", CoverageInterval, source.first_sequence),
    COLUMN_AS("last_sequence", CoverageInterval, source.last_sequence),
    COLUMN_AS("from_ms", CoverageInterval, span.from_ms),
    COLUMN_AS("to_ms", CoverageInterval, span.to_ms),
    COLUMN_AS("first_arrived_ms", CoverageInterval, arrived.from_ms),
    COLUMN_AS("last_arrived_ms", CoverageInterval, arrived.to_ms),
    COLUMN(CoverageInterval, boot),
    COLUMN(CoverageInterval, signed_off),
    {0},
};

static const StoredField scheduled_shape[] = {
    COLUMN(ScheduledNode, name),
    COLUMN_AS("from_ms", ScheduledNode, span.from_ms),
    COLUMN_AS("to_ms", ScheduledNode, span.to_ms),
    {0},
};

QUERY(upsert_scheduled, scheduled_shape,
      "INSERT INTO scheduled_nodes AS old ({columns}) VALUES ({values}) ON CONFLICT (name)"
      " DO UPDATE SET to_ms = " GREATER("old.to_ms", "excluded.to_ms") ", from_ms = -" GREATER(
          "-old.from_ms", "-excluded.from_ms"));
QUERY(select_scheduled, scheduled_shape, "SELECT {columns} FROM scheduled_nodes ORDER BY name");
QUERY(select_node, node_shape, "SELECT {columns} FROM nodes WHERE name = $1");
QUERY(select_nodes, node_shape, "SELECT {columns} FROM nodes WHERE name >= $1 ORDER BY name");
QUERY(upsert_node, node_shape,
      "INSERT INTO nodes ({columns}) VALUES ({values})"
      " ON CONFLICT (name) DO UPDATE SET ({columns}) = ({values})");
QUERY(extend_interval, NULL,
      "UPDATE watches SET last_sequence = $4, to_ms = $7, last_arrived_ms = $8, signed_off = $9"
      " WHERE node = $1 AND key_id = $2 AND run = $3 AND last_sequence = $5"
      " AND from_ms <= $6 AND to_ms >= $6 AND to_ms <= $7");
/* Coverage outlasts evidence, so an expired batch that is sent again may already have its row. */
QUERY(insert_interval, interval_shape,
      "INSERT INTO watches ({columns}) VALUES ({values}) ON CONFLICT DO NOTHING");
QUERY(select_coverage, interval_shape,
      "SELECT {columns} FROM watches WHERE node = $1 ORDER BY from_ms, first_sequence");
QUERY(select_later, integer_shape,
      "SELECT last_sequence FROM watches"
      " WHERE node = $1 AND key_id = $2 AND run = $3 AND last_sequence >= $4 LIMIT 1");

bool store_get_node(Store *store, const char *name, Node *node)
{
    return sql_get(store, &select_node, WITH(TEXT(name)), node);
}

void store_put_node(Store *store, const Node *node)
{
    sql_put(store, &upsert_node, node);
}

GArray *store_list_nodes(Store *store, const char *first_name)
{
    return sql_list(store, &select_nodes, WITH(TEXT(first_name)), sizeof(Node));
}

bool store_add_coverage(Store *store, const CoverageInterval *interval)
{
    const BatchSource *source = &interval->source;
    if (sql_run(store, &extend_interval,
                WITH(TEXT(source->node), INTEGER(source->key_id), INTEGER(source->run),
                     INTEGER(source->last_sequence), INTEGER(source->first_sequence - 1),
                     INTEGER(interval->span.from_ms), INTEGER(interval->span.to_ms),
                     INTEGER(interval->arrived.to_ms), INTEGER(interval->signed_off))))
        return true;
    sql_put(store, &insert_interval, interval);
    return false;
}

GArray *store_list_coverage(Store *store, const char *node)
{
    return sql_list(store, &select_coverage, WITH(TEXT(node)), sizeof(CoverageInterval));
}

bool store_has_later_batch(Store *store, const BatchSource *source)
{
    int64_t sequence;
    return sql_get(store, &select_later,
                   WITH(TEXT(source->node), INTEGER(source->key_id), INTEGER(source->run),
                        INTEGER(source->last_sequence)),
                   &sequence);
}

void store_add_scheduled_node(Store *store, const ScheduledNode *node)
{
    sql_put(store, &upsert_scheduled, node);
}

GArray *store_list_scheduled_nodes(Store *store)
{
    return sql_list(store, &select_scheduled, WITH_NOTHING, sizeof(ScheduledNode));
}
