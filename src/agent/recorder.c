#include "agent/recorder.h"

#include "agent/allocations.h"

/* The time between two readings that are further apart than this is a gap, and is not billed. */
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
    int64_t previous_monotonic_ms, signed_monotonic_ms;
    Range covers; /* of the open batch; it ends where the last span did */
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

/* The caller sets only the members of `header` that end a run. */
static GBytes *sign_next(const Recorder *recorder, BatchHeader header, const GArray *records,
                         Moment now)
{
    const RecorderPlan *plan = &recorder->plan;
    header.kind = BATCH_READINGS;
    header.simulated = plan->simulated;
    header.run = plan->run;
    header.boot = plan->boot;
    header.sequence = recorder->sequence + 1;
    header.node = plan->node;
    header.sender = VERSION;
    header.signed_ms = now.wall_ms;
    header.covers = recorder->covers;
    Digest secret = digest_of(BLOB_OF(plan->secret),
                              (Blob){(const uint8_t *)&header.sequence, sizeof header.sequence});
    return batch_sign(header, (const Record *)records->data, records->len, &plan->signer, secret);
}

GBytes *recorder_draft(Recorder *recorder, Moment now)
{
    return recorder->records->len > 0
               ? sign_next(recorder, (BatchHeader){0}, recorder->records, now)
               : NULL;
}

/* A set of labels can be as long as all the names of its record together. */
static guint records_per_batch(const GArray *records)
{
    for (guint i = 0; i < records->len; i++)
        if (!text_is_empty(record_labels(&g_array_index(records, Record, i))))
            return RECORDS_PER_BATCH / 3;
    return RECORDS_PER_BATCH;
}

/* The server counts only one batch for a device at any moment. Records that do not fit in one
 * batch are therefore split by device, and within a device only as a last resort. */
static GArray *take_records(GArray *records)
{
    GArray *taken = g_array_new(false, false, sizeof(Record));
    Record *all = (Record *)records->data;
    guint limit = records_per_batch(records);
    const char *only_device = records->len > limit ? record_device(&all[0]) : NULL;
    guint left = 0;
    bool takes = false;
    for (guint i = 0; i < records->len; i++) {
        if (all[i].type != RECORD_SAMPLE)
            takes = !only_device ||
                    (text_equal(record_device(&all[i]), only_device) && taken->len < limit);
        if (takes)
            g_array_append_val(taken, all[i]);
        else
            all[left++] = all[i];
    }
    g_array_set_size(records, left);
    return taken;
}

/* A batch with no records still says that the node was observed and idle. One that covers no time
 * says only that the agent is running. */
static void flush(Recorder *recorder, BatchHeader ending, Moment now, GPtrArray *batches)
{
    do {
        g_autoptr(GArray) records = take_records(recorder->records);
        bool is_last = recorder->records->len == 0;
        g_ptr_array_add(batches,
                        sign_next(recorder, is_last ? ending : (BatchHeader){0}, records, now));
        recorder->sequence++;
    } while (recorder->records->len > 0);
    g_string_chunk_clear(recorder->strings);
    recorder->covers.from_ms = recorder->covers.to_ms;
    recorder->signed_monotonic_ms = now.monotonic_ms;
}

static void restart_at(Recorder *recorder, int64_t instant_ms, Moment now, GPtrArray *batches)
{
    if (!range_is_empty(recorder->covers))
        flush(recorder, (BatchHeader){0}, now, batches);
    /* A clock that is not yet set must not make batches that no server can read. */
    instant_ms = MAX(instant_ms, INSTANT_MIN_MS);
    recorder->covers = (Range){instant_ms, instant_ms};
}

void recorder_sign_off(Recorder *recorder, const Signer *successor, Moment now, GPtrArray *batches)
{
    if (recorder->covers.to_ms == 0)
        restart_at(recorder, now.wall_ms, now, batches);
    BatchHeader ending = {.signs_off = true, .has_successor = successor != NULL};
    if (successor)
        ending.successor = successor->public_key;
    flush(recorder, ending, now, batches);
    if (successor) {
        recorder->plan.signer = *successor;
        recorder->plan.secret =
            digest_of(BLOB_OF(recorder->plan.secret), BLOB_OF(successor->public_key));
        recorder->sequence = 0;
    }
}

static void keep_text(Recorder *recorder, Record *record)
{
    *record = record_with_text_in(record, recorder->strings);
}

/* Adds the time since the previous reading. The lead is how far records run ahead of the wall
 * clock, and an idle span absorbs it. */
static void add_span(Recorder *recorder, const Reading *reading, Moment now, GPtrArray *batches)
{
    int64_t elapsed_ms = now.monotonic_ms - recorder->previous_monotonic_ms;
    int64_t lead_ms = recorder->covers.to_ms + elapsed_ms - MAX(now.wall_ms, INSTANT_MIN_MS);
    if (lead_ms < -DRIFT_MAX_MS || lead_ms > LEAD_MAX_MS)
        restart_at(recorder, now.wall_ms - elapsed_ms, now, batches);

    Range span = {recorder->covers.to_ms, recorder->covers.to_ms + elapsed_ms};
    guint first = recorder->records->len;
    if (!range_is_empty(span))
        allocations_between(recorder->previous, reading, span, span.to_ms - now.monotonic_ms,
                            recorder->records);
    for (guint i = first; i < recorder->records->len; i++)
        keep_text(recorder, &g_array_index(recorder->records, Record, i));
    bool absorbs = recorder->records->len == first && span.to_ms - now.wall_ms > DRIFT_MAX_MS;
    recorder->covers.to_ms = absorbs ? MAX(span.from_ms, now.wall_ms) : span.to_ms;
}

/* Token counts are dated at the last instant that the batch covers. */
static void add_counts(Recorder *recorder, const Reading *reading)
{
    for (guint i = 0; i < reading->counts->len; i++) {
        recorder->covers.to_ms = MAX(recorder->covers.to_ms, recorder->covers.from_ms + 1);
        Record count = g_array_index(reading->counts, Record, i);
        int64_t instant_ms = recorder->covers.to_ms - 1;
        count.span = (Range){instant_ms, instant_ms + (count.type == RECORD_FAULT)};
        keep_text(recorder, &count);
        g_array_append_val(recorder->records, count);
    }
}

static bool is_due(const Recorder *recorder, const Reading *reading, Moment now)
{
    if (!recorder->previous)
        return true;
    /* Half a span of slack keeps a slightly early reading from delaying the batch by a span. */
    int64_t early_ms = (now.monotonic_ms - recorder->previous_monotonic_ms) / 2;
    return now.monotonic_ms + early_ms - recorder->signed_monotonic_ms >=
               recorder->plan.batch_interval_ms ||
           recorder->records->len > RECORDS_PER_BATCH / 2 ||
           allocations_changed(recorder->previous, reading);
}

void recorder_take(Recorder *recorder, Reading *reading, Moment now, GPtrArray *batches)
{
    bool follows = recorder->previous && !recorder->previous->has_failed &&
                   now.monotonic_ms - recorder->previous_monotonic_ms <= SPAN_MAX_MS;
    if (follows && !reading->has_failed)
        add_span(recorder, reading, now, batches);
    else if (!recorder->previous || !reading->has_failed)
        restart_at(recorder, MAX(now.wall_ms, recorder->covers.to_ms), now, batches);
    add_counts(recorder, reading);
    allocations_compact(recorder->records);
    if (is_due(recorder, reading, now))
        flush(recorder, (BatchHeader){0}, now, batches);
    g_clear_pointer(&recorder->previous, reading_free);
    recorder->previous = reading;
    recorder->previous_monotonic_ms = now.monotonic_ms;
}
