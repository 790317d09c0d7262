#include "metering/evidence/segment_file.h"

#include "base/parallel.h"
#include "record/block_encoder.h"

#include <stdatomic.h>
#include <zstd.h>

#define MAGIC "GMS"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    COMPRESSION_LEVEL = 9,
};

void segment_append(GByteArray *content, const SegmentEntry *entry)
{
    wire_put_unsigned(content, entry->is_block);
    wire_put_unsigned(content, (uint64_t)entry->epoch);
    if (!entry->is_block)
        wire_put_unsigned(content, (uint64_t)entry->arrived_ms);
    wire_put_sized(content, entry->bytes);
}

bool segment_next(WireReader *content, SegmentEntry *entry)
{
    if (content->rest.size == 0)
        return false;
    int64_t form = wire_take_unsigned(content);
    if (form > 1)
        wire_break(content);
    entry->is_block = form == 1;
    entry->epoch = wire_take_unsigned(content);
    entry->arrived_ms = entry->is_block ? 0 : wire_take_unsigned(content);
    entry->bytes = wire_take_sized(content);
    return !content->broken;
}

typedef struct {
    GByteArray *content;
    BlockEncoder *encoder; /* or NULL */
    int64_t epoch;
    int64_t version; /* the highest among the batches in blocks */
} Packer;

static void end_block(Packer *packer)
{
    g_autoptr(BlockEncoder) encoder = g_steal_pointer(&packer->encoder);
    g_autoptr(GBytes) block = encoder ? block_encoder_finish(encoder) : NULL;
    if (block)
        segment_append(packer->content,
                       &(SegmentEntry){0, packer->epoch, blob_of_bytes(block), .is_block = true});
}

static void pack_entry(Packer *packer, const SegmentEntry *entry)
{
    g_auto(Batch) batch;
    bool can_be_encoded = batch_open(&batch, entry->bytes, NULL) &&
                          batch.header.kind == BATCH_READINGS && batch_decode(&batch, NULL, NULL) &&
                          block_encoder_accepts(&batch, entry->arrived_ms);
    if (can_be_encoded)
        packer->version = MAX(packer->version, batch.version);
    if (can_be_encoded && packer->encoder && packer->epoch == entry->epoch &&
        block_encoder_add(packer->encoder, &batch, entry->arrived_ms))
        return;
    end_block(packer);
    if (!can_be_encoded) {
        segment_append(packer->content, entry);
        return;
    }
    *packer = (Packer){packer->content, block_encoder_new(), entry->epoch, packer->version};
    bool first_fits = block_encoder_add(packer->encoder, &batch, entry->arrived_ms);
    g_assert(first_fits);
}

GBytes *segment_pack(Blob plain)
{
    g_autoptr(GByteArray) content = g_byte_array_new();
    Packer packer = {content, .version = 1};
    WireReader reader = {.rest = plain};
    for (SegmentEntry entry; segment_next(&reader, &entry);)
        pack_entry(&packer, &entry);
    end_block(&packer);
    /* Each series repeats its owner, so very many short allocations are smaller as a plain list. */
    Blob packed = content->len < plain.size ? blob_of_array(content) : plain;
    g_assert(packed.size <= SEGMENT_BYTES_MAX);

    GByteArray *file = g_byte_array_new();
    wire_put_bytes(file, MAGIC, MAGIC_BYTES);
    wire_put_unsigned(file, packed.data == plain.data ? 1 : (uint64_t)packer.version);
    size_t head_size = file->len, room = ZSTD_compressBound(packed.size);
    g_byte_array_set_size(file, (guint)(head_size + room));
    size_t size =
        ZSTD_compress(file->data + head_size, room, packed.data, packed.size, COMPRESSION_LEVEL);
    g_assert(!ZSTD_isError(size));
    return g_byte_array_free_to_bytes(g_byte_array_set_size(file, (guint)(head_size + size)));
}

static GBytes *refuse_content(GError **error)
{
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "its content is damaged or too large");
    return NULL;
}

GBytes *segment_unpack(Blob file, GError **error)
{
    WireReader reader = {.rest = file};
    bool has_magic = blob_equal(wire_take_bytes(&reader, MAGIC_BYTES), blob_of_text(MAGIC));
    int64_t version = wire_take_unsigned(&reader);
    if (!has_magic || version < 1 || version > SEGMENT_VERSION_MAX) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "it is not a segment of version 1 to %d",
                    SEGMENT_VERSION_MAX);
        return NULL;
    }
    unsigned long long size = ZSTD_getFrameContentSize(reader.rest.data, reader.rest.size);
    g_autofree void *content = size <= SEGMENT_BYTES_MAX ? g_malloc(size) : NULL;
    if (content && ZSTD_decompress(content, size, reader.rest.data, reader.rest.size) == size)
        return g_bytes_new_take(g_steal_pointer(&content), size);
    return refuse_content(error);
}

typedef struct {
    Range range;
    const char *node;
    GArray *blocks; /* of BlockWork */
    atomic_size_t size;
} Restoring;

typedef struct {
    Restoring *restoring;
    SegmentEntry entry;
    GByteArray *plain;
    bool is_sound;
} BlockWork;

static void block_work_clear(gpointer work)
{
    g_byte_array_unref(((BlockWork *)work)->plain);
}

static bool append_restored(Blob batch, int64_t arrived_ms, void *data)
{
    const BlockWork *work = data;
    segment_append(work->plain, &(SegmentEntry){arrived_ms, work->entry.epoch, batch});
    return arrived_ms >= 0 &&
           atomic_fetch_add(&work->restoring->size, batch.size) <= SEGMENT_BYTES_MAX;
}

static void restore_block(size_t index, void *data)
{
    const Restoring *restoring = data;
    BlockWork *work = &g_array_index(restoring->blocks, BlockWork, index);
    g_auto(ColumnBlock) block;
    work->is_sound = column_block_open(&block, work->entry.bytes) && column_block_decode(&block) &&
                     column_block_restore(&block, restoring->range, append_restored, work);
}

static bool is_wanted(const Restoring *restoring, Blob bytes)
{
    g_auto(ColumnBlock) block;
    return !column_block_open(&block, bytes) ||
           ((!restoring->node || text_equal(block.header.node, restoring->node)) &&
            covers_touch(block.header.covers, restoring->range));
}

GBytes *segment_restore(Blob content, Range range, const char *node, GError **error)
{
    g_autoptr(GArray) blocks = g_array_new(false, false, sizeof(BlockWork));
    g_array_set_clear_func(blocks, block_work_clear);
    Restoring restoring = {range, node, blocks};
    WireReader reader = {.rest = content};
    for (SegmentEntry entry; segment_next(&reader, &entry);)
        if (entry.is_block && is_wanted(&restoring, entry.bytes))
            g_array_append_vals(blocks, &(BlockWork){&restoring, entry, g_byte_array_new()}, 1);
    if (reader.broken)
        return refuse_content(error);
    parallel_for(blocks->len, restore_block, &restoring);

    g_autoptr(GByteArray) plain = g_byte_array_new();
    reader.rest = content;
    guint next = 0;
    for (SegmentEntry entry; segment_next(&reader, &entry);) {
        const BlockWork *work = next < blocks->len ? &g_array_index(blocks, BlockWork, next) : NULL;
        if (!entry.is_block)
            segment_append(plain, &entry);
        if (!work || work->entry.bytes.data != entry.bytes.data)
            continue;
        if (!work->is_sound)
            return refuse_content(error);
        wire_put_bytes(plain, work->plain->data, work->plain->len);
        next++;
    }
    return plain->len <= SEGMENT_BYTES_MAX ? g_byte_array_free_to_bytes(g_steal_pointer(&plain))
                                           : refuse_content(error);
}

ShortText segment_name(Blob file)
{
    return digest_format(digest_of(NO_KEY, file));
}
