#include "archive/segment.h"

#include <zstd.h>

#define MAGIC "GMS"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    COMPRESSION_LEVEL = 9,
};

void segment_append(GByteArray *content, const SegmentEntry *entry)
{
    wire_put_unsigned(content, (uint64_t)entry->arrived_ms);
    wire_put_unsigned(content, (uint64_t)entry->round);
    wire_put_sized(content, entry->batch);
}

bool segment_next(WireReader *content, SegmentEntry *entry)
{
    if (content->rest.size == 0)
        return false;
    entry->arrived_ms = wire_take_unsigned(content);
    entry->round = wire_take_unsigned(content);
    entry->batch = wire_take_sized(content);
    return !content->broken;
}

GBytes *segment_pack(Blob content)
{
    g_assert(content.size <= SEGMENT_BYTES_MAX);
    GByteArray *file = g_byte_array_new();
    wire_put_bytes(file, MAGIC, MAGIC_BYTES);
    wire_put_unsigned(file, SEGMENT_VERSION);
    size_t head_size = file->len, room = ZSTD_compressBound(content.size);
    g_byte_array_set_size(file, (guint)(head_size + room));
    size_t size =
        ZSTD_compress(file->data + head_size, room, content.data, content.size, COMPRESSION_LEVEL);
    g_assert(!ZSTD_isError(size));
    return g_byte_array_free_to_bytes(g_byte_array_set_size(file, (guint)(head_size + size)));
}

GBytes *segment_unpack(Blob file, GError **error)
{
    WireReader reader = {.rest = file};
    if (!blob_equal(wire_take_bytes(&reader, MAGIC_BYTES), blob_of_text(MAGIC)) ||
        wire_take_unsigned(&reader) != SEGMENT_VERSION) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "it is no segment of version %d",
                    SEGMENT_VERSION);
        return NULL;
    }
    unsigned long long size = ZSTD_getFrameContentSize(reader.rest.data, reader.rest.size);
    g_autofree void *content = size <= SEGMENT_BYTES_MAX ? g_malloc(size) : NULL;
    if (content && ZSTD_decompress(content, size, reader.rest.data, reader.rest.size) == size)
        return g_bytes_new_take(g_steal_pointer(&content), size);
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "its content is damaged or too large");
    return NULL;
}

ShortText segment_name(Blob file)
{
    return digest_format(digest_of(NO_KEY, file));
}
