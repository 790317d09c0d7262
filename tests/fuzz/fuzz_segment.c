/* The input is taken both as a segment's file and as its content, which packing must not change. */
#include "archive/segment.h"
#include "target.h"

static bool take_content(Blob content)
{
    g_autoptr(GByteArray) again = g_byte_array_new();
    WireReader reader = {content};
    for (SegmentEntry entry; segment_next(&reader, &entry);)
        segment_append(again, &entry);
    if (reader.broken || again->len == 0)
        return false;
    g_assert(blob_equal(blob_of_array(again), content));
    g_autoptr(GBytes) file = segment_pack(content),
                      unpacked = segment_unpack(blob_of_bytes(file), NULL);
    g_assert(unpacked && blob_equal(blob_of_bytes(unpacked), content));
    return true;
}

static bool take_segment(Blob input)
{
    g_autoptr(GBytes) content = segment_unpack(input, NULL);
    return take_content(content ? blob_of_bytes(content) : input);
}

static void add_segments(GPtrArray *seeds)
{
    g_autoptr(GPtrArray) batches = target_seeds(&batch_target);
    GByteArray *content = g_byte_array_new();
    for (guint i = 0; i <= batches->len; i++)
        segment_append(content, &(SegmentEntry){START_MS + i * MINUTE_MS, i / 2,
                                                blob_of_bytes(batches->pdata[i % batches->len])});
    g_ptr_array_add(seeds, segment_pack(blob_of_array(content)));
    g_ptr_array_add(seeds, g_byte_array_free_to_bytes(content));
}

const Target segment_target = {"segment", take_segment, add_segments};
