#include "record/packed.h"

enum {
    BLOCK_VALUES = 64,
    BITS_MAX = 56, /* so a value lies within the eight bytes from the one that it starts in */
    BLOCK_BYTES_MAX = BLOCK_VALUES * BITS_MAX / 8,
};

typedef struct {
    int64_t *first;
    size_t count, stride;
} Block;

static size_t column_count(const GArray *table)
{
    return g_array_get_element_size((GArray *)table) / sizeof(int64_t);
}

static Block block_at(const GArray *table, size_t column, size_t row)
{
    size_t stride = column_count(table);
    return (Block){&g_array_index(table, int64_t, row * stride + column),
                   MIN(table->len - row, BLOCK_VALUES), stride};
}

static uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return GUINT64_FROM_LE(word);
}

static void put_block(GByteArray *out, Block block)
{
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (size_t i = 0; i < block.count; i++) {
        least = MIN(least, block.first[i * block.stride]);
        most = MAX(most, block.first[i * block.stride]);
    }
    g_assert(least > -PACKED_LIMIT && most < PACKED_LIMIT);
    size_t bits = most == least ? 0 : 64 - (size_t)__builtin_clzll((uint64_t)(most - least));
    uint8_t bytes[BLOCK_BYTES_MAX + sizeof(uint64_t)] = {0};
    for (size_t i = 0, at = 0; i < block.count; i++, at += bits) {
        uint64_t distance = (uint64_t)(block.first[i * block.stride] - least);
        uint64_t word = GUINT64_TO_LE(word_at(bytes + at / 8) | distance << at % 8);
        memcpy(bytes + at / 8, &word, sizeof word);
    }
    wire_put_signed(out, least);
    wire_put_unsigned(out, bits);
    wire_put_bytes(out, bytes, (block.count * bits + 7) / 8);
}

static void take_block(WireReader *reader, Block block)
{
    int64_t least = wire_take_signed(reader);
    size_t bits = (size_t)wire_take_unsigned(reader);
    if (least <= -PACKED_LIMIT || least >= PACKED_LIMIT || bits > BITS_MAX) {
        wire_break(reader);
        least = 0;
        bits = 0;
    }
    if (bits == 0) {
        for (size_t i = 0; i < block.count; i++)
            block.first[i * block.stride] = least;
        return;
    }
    uint8_t bytes[BLOCK_BYTES_MAX + sizeof(uint64_t)] = {0};
    Blob packed = wire_take_bytes(reader, (block.count * bits + 7) / 8);
    memcpy(bytes, packed.data, packed.size);
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    for (size_t i = 0, at = 0; i < block.count; i++, at += bits)
        block.first[i * block.stride] = least + (int64_t)(word_at(bytes + at / 8) >> at % 8 & mask);
}

void packed_put(GByteArray *out, const GArray *table)
{
    for (size_t row = 0; row < table->len; row += BLOCK_VALUES)
        for (size_t column = 0; column < column_count(table); column++)
            put_block(out, block_at(table, column, row));
}

void packed_take(WireReader *reader, GArray *table, guint rows)
{
    g_array_set_size(table, rows);
    for (size_t row = 0; row < rows; row += BLOCK_VALUES)
        for (size_t column = 0; column < column_count(table); column++)
            take_block(reader, block_at(table, column, row));
}
