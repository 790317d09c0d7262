#include "store/evidence.h"

#include "store/sql.h"

static const StoredField batch_shape[] = {{"batch", STORED_BLOB, 0, sizeof(Blob)}, {0}};

static const StoredField count_shape[] = {
    COLUMN(IntakeCount, node),    COLUMN(IntakeCount, outcome),    COLUMN(IntakeCount, count),
    COLUMN(IntakeCount, last_ms), COLUMN(IntakeCount, audited_ms), {0},
};

STATEMENT(insert_batch, NULL,
          "INSERT INTO evidence (key_id, run, sequence, arrived_ms, batch)"
          " VALUES ($1, $2, $3, $4, $5) ON CONFLICT (key_id, run, sequence) DO NOTHING");
STATEMENT(select_batch, batch_shape,
          "SELECT batch FROM evidence WHERE key_id = $1 AND run = $2 AND sequence = $3");
STATEMENT(insert_entry, NULL,
          "INSERT INTO evidence_index (subject, kind, from_ms, to_ms, key_id, run, sequence)"
          " VALUES ($1, $2, $3, $4, $5, $6, $7)");
STATEMENT(select_batches, batch_shape,
          "SELECT batch FROM evidence_index JOIN evidence USING (key_id, run, sequence)"
          " WHERE subject = $1 AND kind = $2 AND to_ms > $3 AND from_ms < $4 AND to_ms <= $5");
STATEMENT(insert_request_key, NULL,
          "INSERT INTO request_keys (source, id, content, time_ms) VALUES ($1, $2, $3, $4)"
          " ON CONFLICT (source, id) DO NOTHING");
STATEMENT(select_request_content, integer_shape,
          "SELECT content FROM request_keys WHERE source = $1 AND id = $2");
#define LATER(column) column " = " GREATER("old." column, "excluded." column)
STATEMENT(add_count, count_shape,
          "INSERT INTO intake_counts AS old ({columns}) VALUES ({values})"
          " ON CONFLICT (node, outcome) DO UPDATE SET count = old.count + excluded.count, " LATER(
              "last_ms") ", " LATER("audited_ms"));
STATEMENT(select_count, count_shape,
          "SELECT {columns} FROM intake_counts WHERE node = $1 AND outcome = $2");
STATEMENT(select_counts, count_shape, "SELECT {columns} FROM intake_counts ORDER BY node, outcome");

static Seen compare_stored(Store *store, const Batch *batch)
{
    const BatchHeader *header = &batch->header;
    g_auto(Query) query =
        query_start(store, &select_batch,
                    WITH(INTEGER(header->key_id), INTEGER(header->run), INTEGER(header->sequence)));
    Blob stored;
    if (!query_next(&query, &stored))
        return SEEN_OTHER;
    stored.size = MIN(stored.size, batch->signed_bytes.size);
    return blob_equal(stored, batch->signed_bytes) ? SEEN_SAME : SEEN_OTHER;
}

static void file_under(Store *store, const BatchHeader *header, const char *subject, Range covers)
{
    sql_run(store, &insert_entry,
            WITH(TEXT(subject), INTEGER(header->kind), INTEGER(covers.from_ms),
                 INTEGER(covers.to_ms), INTEGER(header->key_id), INTEGER(header->run),
                 INTEGER(header->sequence)));
}

Seen store_add_batch(Store *store, const Batch *batch, int64_t arrived_ms)
{
    const BatchHeader *header = &batch->header;
    if (!sql_run(store, &insert_batch,
                 WITH(INTEGER(header->key_id), INTEGER(header->run), INTEGER(header->sequence),
                      INTEGER(arrived_ms), BLOB(batch->bytes))))
        return compare_stored(store, batch);

    if (header->kind == BATCH_READINGS) {
        file_under(store, header, header->node, header->covers);
        return SEEN_NEVER;
    }
    const Record *records = (const Record *)batch->records->data;
    for (guint i = 0; i < batch->records->len;) {
        const char *owner = records[i].owner;
        Range covers = NO_TIME;
        for (; i < batch->records->len && records[i].owner == owner; i++)
            covers = range_hull(covers, record_covers(&records[i]));
        file_under(store, header, owner, covers);
    }
    return SEEN_NEVER;
}

static int64_t content_digest(const Record *request)
{
    g_autoptr(GByteArray) content = g_byte_array_sized_new(256);
    g_autofree char *sku = g_ascii_strdown(request->sku, -1);
    Record origin = record_origin(request->owner, 0), folded = *request;
    folded.sku = sku;
    wire_put_text(content, request->owner);
    record_encode(content, &origin, &folded);
    return digest_id(digest_of(NO_KEY, blob_of_array(content)));
}

Seen store_add_request_key(Store *store, const Record *request)
{
    int64_t content = content_digest(request), stored = 0;
    if (sql_run(store, &insert_request_key,
                WITH(TEXT(request->source), TEXT(request->session), INTEGER(content),
                     INTEGER(request->span.from_ms))))
        return SEEN_NEVER;
    sql_get(store, &select_request_content, WITH(TEXT(request->source), TEXT(request->session)),
            &stored);
    return stored == content ? SEEN_SAME : SEEN_OTHER;
}

void store_visit_evidence(Store *store, const char *subject, BatchKind kind, Range range,
                          BatchVisitor visit, void *context)
{
    if (range_is_empty(range))
        return;
    int64_t last_end_ms = (int64_t)MIN((Wide)range.to_ms + batch_span_max_ms(kind), NEVER_MS);
    g_auto(Query) query = query_start(store, &select_batches,
                                      WITH(TEXT(subject), INTEGER(kind), INTEGER(range.from_ms),
                                           INTEGER(range.to_ms), INTEGER(last_end_ms)));
    for (Blob bytes; query_next(&query, &bytes);) {
        g_autoptr(GError) error = NULL;
        g_auto(Batch) batch;
        if (!batch_open(&batch, bytes, &error) ||
            !batch_decode(&batch, kind == BATCH_READINGS ? NULL : subject, &error)) {
            g_prefix_error(&error, "a batch of %s cannot be read: ", subject);
            store_spoil(store, error);
            return;
        }
        visit(&batch, context);
    }
}

void store_add_intake_count(Store *store, const IntakeCount *count)
{
    sql_put(store, &add_count, count);
}

IntakeCount store_get_intake_count(Store *store, const char *node, const char *outcome)
{
    IntakeCount count = {.node = node, .outcome = outcome};
    sql_get(store, &select_count, WITH(TEXT(node), TEXT(outcome)), &count);
    return count;
}

GArray *store_list_intake_counts(Store *store)
{
    return sql_list(store, &select_counts, WITH_NOTHING, sizeof(IntakeCount));
}
