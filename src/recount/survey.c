#include "recount/survey.h"

#include "recount/statements.h"

Stretch stretch_of(const BatchHeader *header, const Record *hold)
{
    return (Stretch){(Record *)hold,   header->key_id,   header->run,
                     header->sequence, header->sequence, text_equal(header->node, SERVER_NODE)};
}

static guint seat_hash(gconstpointer key)
{
    const Stretch *stretch = key;
    return g_str_hash(stretch->hold->session) * 31 + g_str_hash(stretch->hold->device);
}

static gboolean seat_equal(gconstpointer left_key, gconstpointer right_key)
{
    const Stretch *left = left_key, *right = right_key;
    return left->key_id == right->key_id && left->run == right->run &&
           text_equal(left->hold->session, right->hold->session) &&
           text_equal(left->hold->device, right->hold->device);
}

static void stretch_free(gpointer stretch)
{
    g_free(((Stretch *)stretch)->hold);
    g_free(stretch);
}

Survey survey_new(void)
{
    return (Survey){g_ptr_array_new_with_free_func(stretch_free),
                    g_hash_table_new(seat_hash, seat_equal), g_string_chunk_new(65536)};
}

void survey_clear(Survey *survey)
{
    g_hash_table_unref(survey->latest);
    g_ptr_array_unref(survey->stretches);
    g_string_chunk_free(survey->strings);
}

/* Only at the seam of two batches. So all that a stretch has from earlier batches ends before
 * anything in this one starts, and stretches that share a batch never contradict each other. */
static bool goes_on(const Stretch *stretch, const BatchHeader *header, Record hold)
{
    bool meets = stretch->last_sequence == header->sequence - 1 &&
                 stretch->hold->span.to_ms == hold.span.from_ms &&
                 hold.span.from_ms == header->covers.from_ms;
    hold.span = stretch->hold->span;
    return meets && record_equal(stretch->hold, &hold);
}

void survey_add(Survey *survey, const Batch *batch, Range range)
{
    for (guint i = 0; i < batch->records->len; i++) {
        Record hold = g_array_index(batch->records, Record, i);
        hold.span = range_overlap(hold.span, range);
        if (hold.type != RECORD_HOLD || range_is_empty(hold.span))
            continue;
        Stretch fresh = stretch_of(&batch->header, &hold);
        Stretch *stretch = g_hash_table_lookup(survey->latest, &fresh);
        if (stretch && goes_on(stretch, &batch->header, hold)) {
            stretch->hold->span.to_ms = hold.span.to_ms;
            stretch->last_sequence++;
            continue;
        }
        fresh.hold = record_kept(&hold, survey->strings);
        stretch = g_memdup2(&fresh, sizeof fresh);
        g_ptr_array_add(survey->stretches, stretch);
        g_hash_table_add(survey->latest, stretch);
    }
}
