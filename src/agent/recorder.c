#include "agent/recorder.h"

#include "agent/holds.h"

/* Two readings further apart than this say too little of the time between them: it is a gap. */
#define SPAN_MAX_MS (5 * MINUTE_MS)
#define DRIFT_MAX_MS (2 * SECOND_MS)
#define LEAD_MAX_MS HOUR_MS

/* Keeps a batch under BATCH_BYTES_MAX even when every name is as long as it may be. */
enum {
    RECORDS_PER_BATCH = 2048
};

struct Recorder {
    RecorderPlan plan;
    int64_t sequence;
    Reading *previous;
    int64_t previous_monotonic_ms;
    Range covers; /* of the open batch; it ends at the previous reading */
    GArray *records;
    GStringChunk *strings;
};

Recorder *recorder_new(RecorderPlan plan)
{
    Recorder *recorder = g_new(Recorder, 1);
    *recorder = (Recorder){.plan = plan,
                           .records = g_array_new(false, false, sizeof(Record)),
                           .strings = g_string_chunk_new(1024)};
    return recorder;
}

void recorder_free(Recorder *recorder)
{
    g_clear_pointer(&recorder->previous, reading_free);
    g_array_unref(recorder->records);
    g_string_chunk_free(recorder->strings);
    g_free(recorder);
}

static GBytes *seal(Recorder *recorder, const Record *records, size_t count, Moment now)
{
    const RecorderPlan *plan = &recorder->plan;
    BatchHeader header = {.kind = BATCH_READINGS,
                          .simulated = plan->simulated,
                          .run = plan->run,
                          .sequence = ++recorder->sequence,
                          .node = plan->node,
                          .sender = "",
                          .signed_ms = now.wall_ms,
                          .covers = recorder->covers};
    Digest secret = digest_of(BLOB_OF(plan->secret),
                              (Blob){(const uint8_t *)&header.sequence, sizeof header.sequence});
    return batch_seal(header, records, count, &plan->signer, secret);
}

void recorder_flush(Recorder *recorder, Moment now, GPtrArray *sealed)
{
    if (range_is_empty(recorder->covers))
        return;
    GArray *records = recorder->records;
    records_compact(records);
    do { /* A batch with no records still says that the node was watched, and idle. */
        guint count = MIN(records->len, RECORDS_PER_BATCH);
        g_ptr_array_add(sealed, seal(recorder, (const Record *)records->data, count, now));
        g_array_remove_range(records, 0, count);
    } while (records->len > 0);
    g_string_chunk_clear(recorder->strings);
    recorder->covers.from_ms = recorder->covers.to_ms;
}

static void restart_at(Recorder *recorder, int64_t instant_ms, Moment now, GPtrArray *sealed)
{
    recorder_flush(recorder, now, sealed);
    recorder->covers = (Range){instant_ms, instant_ms};
}

static void keep_text(Recorder *recorder, Record *record)
{
    const char **texts[] = {&record->owner, &record->session, &record->sku, &record->device};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        *texts[i] = g_string_chunk_insert_const(recorder->strings, *texts[i]);
}

/* Lengths come from the monotonic clock, so a step of the wall clock makes and loses no time. After
 * a step back, records run ahead of the clock rather than overlap, until idle time absorbs it. */
static void add_span(Recorder *recorder, const Reading *reading, Moment now, GPtrArray *sealed)
{
    int64_t elapsed_ms = now.monotonic_ms - recorder->previous_monotonic_ms;
    int64_t lead_ms = recorder->covers.to_ms + elapsed_ms - now.wall_ms;
    if (lead_ms < -DRIFT_MAX_MS || lead_ms > LEAD_MAX_MS)
        restart_at(recorder, now.wall_ms - elapsed_ms, now, sealed);

    Range span = {recorder->covers.to_ms, recorder->covers.to_ms + elapsed_ms};
    guint first = recorder->records->len;
    if (!range_is_empty(span))
        holds_between(recorder->previous, reading, span, recorder->records);
    for (guint i = first; i < recorder->records->len; i++)
        keep_text(recorder, &g_array_index(recorder->records, Record, i));
    bool absorbs = recorder->records->len == first && span.to_ms - now.wall_ms > DRIFT_MAX_MS;
    recorder->covers.to_ms = absorbs ? MAX(span.from_ms, now.wall_ms) : span.to_ms;

    /* Half a span early, or a reading that is a moment short would delay the batch by a whole one.
     */
    int64_t covered_ms = recorder->covers.to_ms - recorder->covers.from_ms;
    if (covered_ms + elapsed_ms / 2 >= recorder->plan.batch_interval_ms ||
        holders_differ(recorder->previous, reading))
        recorder_flush(recorder, now, sealed);
}

void recorder_take(Recorder *recorder, Reading *reading, Moment now, GPtrArray *sealed)
{
    bool follows = recorder->previous && !recorder->previous->is_blind && !reading->is_blind &&
                   now.monotonic_ms - recorder->previous_monotonic_ms <= SPAN_MAX_MS;
    if (follows)
        add_span(recorder, reading, now, sealed);
    else
        restart_at(recorder, MAX(now.wall_ms, recorder->covers.to_ms), now, sealed);
    g_clear_pointer(&recorder->previous, reading_free);
    recorder->previous = reading;
    recorder->previous_monotonic_ms = now.monotonic_ms;
}
