#include "store/evidence.h"

#include "store/rounds.h"
#include "store/sql.h"

typedef struct {
    const char *part;
    Blob batch;
} Entry;

static const StoredField entry_shape[] = {COLUMN(Entry, part), COLUMN(Entry, batch), {0}};

static const StoredField id_shape[] = {
    COLUMN(BatchId, key_id), COLUMN(BatchId, run), COLUMN(BatchId, sequence), {0}};

static const StoredField evidence_shape[] = {
    COLUMN_AS("key_id", Evidence, id.key_id),
    COLUMN_AS("run", Evidence, id.run),
    COLUMN_AS("sequence", Evidence, id.sequence),
    COLUMN(Evidence, kind),
    COLUMN_AS("from_ms", Evidence, covers.from_ms),
    COLUMN_AS("to_ms", Evidence, covers.to_ms),
    COLUMN(Evidence, arrived_ms),
    COLUMN(Evidence, round),
    COLUMN_AS("batch", Evidence, bytes),
    {0},
};

static const StoredField count_shape[] = {
    COLUMN(IntakeCount, node),    COLUMN(IntakeCount, outcome),    COLUMN(IntakeCount, count),
    COLUMN(IntakeCount, last_ms), COLUMN(IntakeCount, audited_ms), {0},
};

#define ID_IS " key_id = $1 AND run = $2 AND sequence = $3"
#define BY_ID " ORDER BY key_id, run, sequence"
#define ID_VALUES(id) INTEGER((id).key_id), INTEGER((id).run), INTEGER((id).sequence)

STATEMENT(insert_batch, evidence_shape,
          "INSERT INTO evidence ({columns}) VALUES ({values})"
          " ON CONFLICT (key_id, run, sequence) DO NOTHING");
STATEMENT(admit_batch, NULL, "UPDATE evidence SET round = $4 WHERE" ID_IS " AND round = $5");
STATEMENT(select_waiting, id_shape,
          "SELECT {columns} FROM evidence WHERE round = $1 AND to_ms > $2 AND from_ms < $3"
          " ORDER BY to_ms, sequence");
STATEMENT(select_batch, evidence_shape, "SELECT {columns} FROM evidence WHERE" ID_IS);
STATEMENT(select_time, evidence_shape,
          "SELECT {columns} FROM evidence WHERE kind = $1 AND to_ms > $2 AND from_ms < $3"
          " AND to_ms <= $4 AND round <= $5 ORDER BY to_ms");
STATEMENT(select_round, evidence_shape, "SELECT {columns} FROM evidence WHERE round = $1" BY_ID);
STATEMENT(select_all, evidence_shape, "SELECT {columns} FROM evidence" BY_ID);
STATEMENT(select_first_end, integer_shape,
          "SELECT to_ms FROM evidence WHERE kind = $1 ORDER BY to_ms LIMIT 1");
STATEMENT(select_first_start, integer_shape,
          "SELECT from_ms FROM evidence WHERE kind = $1 ORDER BY from_ms LIMIT 1");
STATEMENT(select_last_end, integer_shape,
          "SELECT to_ms FROM evidence WHERE kind = $1 ORDER BY to_ms DESC LIMIT 1");
STATEMENT(insert_entry, NULL,
          "INSERT INTO evidence_index (key_id, run, sequence, subject, kind, part, from_ms, to_ms)"
          " VALUES ($1, $2, $3, $4, $5, $6, $7, $8)");
STATEMENT(select_entries, entry_shape,
          "SELECT part, batch FROM evidence_index AS entry JOIN evidence"
          " USING (key_id, run, sequence) WHERE subject = $1 AND entry.kind = $2"
          " AND entry.to_ms > $3 AND entry.from_ms < $4 AND entry.to_ms <= $5 AND round <= $6");
STATEMENT(select_lost, id_shape,
          "SELECT DISTINCT {columns} FROM evidence_index AS entry WHERE NOT EXISTS"
          " (SELECT 1 FROM evidence WHERE key_id = entry.key_id AND run = entry.run"
          " AND sequence = entry.sequence)");
#define LATER(column) column " = " GREATER("old." column, "excluded." column)
STATEMENT(add_count, count_shape,
          "INSERT INTO intake_counts AS old ({columns}) VALUES ({values})"
          " ON CONFLICT (node, outcome) DO UPDATE SET count = old.count + excluded.count, " LATER(
              "last_ms") ", " LATER("audited_ms"));
STATEMENT(select_count, count_shape,
          "SELECT {columns} FROM intake_counts WHERE node = $1 AND outcome = $2");
STATEMENT(select_counts, count_shape, "SELECT {columns} FROM intake_counts ORDER BY node, outcome");

static Seen compare_stored(Store *store, BatchId id, Blob signed_bytes)
{
    g_auto(Query) query = query_start(store, &select_batch, WITH(ID_VALUES(id)));
    Evidence stored;
    if (!query_next(&query, &stored))
        return SEEN_OTHER;
    stored.bytes.size = MIN(stored.bytes.size, signed_bytes.size);
    return blob_equal(stored.bytes, signed_bytes) ? SEEN_SAME : SEEN_OTHER;
}

Seen store_add_batch(Store *store, const Batch *batch, int64_t arrived_ms, bool is_overdue)
{
    const BatchHeader *header = &batch->header;
    Evidence evidence = {{header->key_id, header->run, header->sequence},
                         header->kind,
                         header->covers,
                         arrived_ms,
                         is_overdue ? ROUND_WAITING : store_open_round(store),
                         batch->bytes};
    if (!sql_put(store, &insert_batch, &evidence))
        return compare_stored(store, evidence.id, batch->signed_bytes);
    store_index_batch(store, batch);
    if (!is_overdue)
        store_note_changed(store, header->covers);
    return SEEN_NEVER;
}

bool store_admit_batch(Store *store, BatchId id)
{
    return sql_run(store, &admit_batch,
                   WITH(ID_VALUES(id), INTEGER(store_open_round(store)), INTEGER(ROUND_WAITING)));
}

GArray *store_list_waiting(Store *store, Range range)
{
    return sql_list(store, &select_waiting,
                    WITH(INTEGER(ROUND_WAITING), INTEGER(range.from_ms), INTEGER(range.to_ms)),
                    sizeof(BatchId));
}

static void scan(Store *store, const Statement *statement, Parameters parameters,
                 EvidenceVisitor visit, void *context)
{
    g_auto(Query) query = query_start(store, statement, parameters);
    Evidence evidence;
    while (query_next(&query, &evidence) && visit(&evidence, context))
        continue;
}

void store_scan_batch(Store *store, BatchId id, EvidenceVisitor visit, void *context)
{
    scan(store, &select_batch, WITH(ID_VALUES(id)), visit, context);
}

static int64_t last_end_ms(BatchKind kind, Range range)
{
    return (int64_t)MIN((Wide)range.to_ms + batch_span_max_ms(kind), NEVER_MS);
}

void store_scan_time(Store *store, BatchKind kind, Range range, int64_t last_round,
                     EvidenceVisitor visit, void *context)
{
    scan(store, &select_time,
         WITH(INTEGER(kind), INTEGER(range.from_ms), INTEGER(range.to_ms),
              INTEGER(last_end_ms(kind, range)), INTEGER(last_round)),
         visit, context);
}

void store_scan_round(Store *store, int64_t round, EvidenceVisitor visit, void *context)
{
    scan(store, &select_round, WITH(INTEGER(round)), visit, context);
}

void store_scan_all(Store *store, EvidenceVisitor visit, void *context)
{
    scan(store, &select_all, WITH_NOTHING, visit, context);
}

Range store_evidence_extent(Store *store)
{
    Range extent = NO_TIME;
    for (BatchKind kind = BATCH_READINGS; kind <= BATCH_REQUESTS; kind++) {
        bool is_bounded = batch_span_max_ms(kind) != NEVER_MS;
        Range range;
        if (!sql_get(store, is_bounded ? &select_first_end : &select_first_start,
                     WITH(INTEGER(kind)), &range.from_ms) ||
            !sql_get(store, &select_last_end, WITH(INTEGER(kind)), &range.to_ms))
            continue;
        range.from_ms = MAX(range.from_ms, 0) - (is_bounded ? batch_span_max_ms(kind) : 0);
        extent = range_hull(extent, range);
    }
    return extent;
}

static void file_under(Store *store, const BatchHeader *header, const char *subject, BatchKind kind,
                       const char *part, Range covers)
{
    sql_run(store, &insert_entry,
            WITH(ID_VALUES(*header), TEXT(subject), INTEGER(kind), TEXT(part),
                 INTEGER(covers.from_ms), INTEGER(covers.to_ms)));
}

static void index_part(Store *store, const BatchHeader *header, const Record *first,
                       const Record *end)
{
    bool is_readings = header->kind == BATCH_READINGS;
    g_autoptr(GHashTable) subjects = g_hash_table_new(g_str_hash, g_str_equal);
    Range covers = NO_TIME;
    for (const Record *record = first; record < end; record++) {
        if (is_readings && !record_is_event(record))
            continue;
        covers = range_hull(covers, record_covers(record));
        g_hash_table_add(subjects, (char *)record->owner);
        if (header->kind == BATCH_REQUESTS && *record->api_key)
            g_hash_table_add(subjects, (char *)record->api_key);
        if (header->kind == BATCH_REQUESTS && record->needs_mapping)
            g_hash_table_add(subjects, "");
    }
    GHashTableIter next;
    g_hash_table_iter_init(&next, subjects);
    for (gpointer subject; g_hash_table_iter_next(&next, &subject, NULL);)
        file_under(store, header, subject, is_readings ? BATCH_REQUESTS : header->kind,
                   first->owner, covers);
}

void store_index_batch(Store *store, const Batch *batch)
{
    const BatchHeader *header = &batch->header;
    if (header->kind == BATCH_READINGS)
        file_under(store, header, header->node, BATCH_READINGS, "", header->covers);
    const Record *records = (const Record *)batch->records->data;
    for (guint first = 0, end = 0; first < batch->records->len; first = end) {
        while (end < batch->records->len && records[end].owner == records[first].owner)
            end++;
        index_part(store, header, records + first, records + end);
    }
}

static void visit_entries(Store *store, const char *subject, BatchKind kind, Range range,
                          BatchVisitor visit, void *context)
{
    if (range_is_empty(range))
        return;
    g_auto(Query) query =
        query_start(store, &select_entries,
                    WITH(TEXT(subject), INTEGER(kind), INTEGER(range.from_ms), INTEGER(range.to_ms),
                         INTEGER(last_end_ms(kind, range)), INTEGER(ROUND_LATEST)));
    for (Entry entry; query_next(&query, &entry);) {
        g_autoptr(GError) error = NULL;
        g_auto(Batch) batch;
        if (!batch_open(&batch, entry.batch, &error) ||
            !batch_decode(&batch, kind == BATCH_READINGS ? NULL : entry.part, &error)) {
            g_prefix_error(&error, "a batch of %s cannot be read: ", subject);
            store_spoil(store, error);
            return;
        }
        visit(&batch, context);
    }
}

void store_visit_readings(Store *store, const char *node, Range range, BatchVisitor visit,
                          void *context)
{
    visit_entries(store, node, BATCH_READINGS, range, visit, context);
}

void store_visit_events(Store *store, const char *subject, Range range, BatchVisitor visit,
                        void *context)
{
    visit_entries(store, subject, BATCH_REQUESTS, range, visit, context);
}

void store_visit_lease_batches(Store *store, const char *owner, Range range, BatchVisitor visit,
                               void *context)
{
    visit_entries(store, owner, BATCH_LEASES, range, visit, context);
}

GArray *store_list_lost_batches(Store *store)
{
    return sql_list(store, &select_lost, WITH_NOTHING, sizeof(BatchId));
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
