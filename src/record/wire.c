#include "record/wire.h"

#include "model/name.h"

#include <string.h>

enum {
    VARINT_BYTES_MAX = 10
};

void wire_put_bytes(GByteArray *out, const void *data, size_t size)
{
    g_byte_array_append(out, data, (guint)size);
}

void wire_put_unsigned(GByteArray *out, uint64_t value)
{
    uint8_t bytes[VARINT_BYTES_MAX];
    size_t size = 0;
    for (; value >= 0x80; value >>= 7)
        bytes[size++] = (uint8_t)(value | 0x80);
    bytes[size++] = (uint8_t)value;
    wire_put_bytes(out, bytes, size);
}

void wire_put_signed(GByteArray *out, int64_t value)
{
    wire_put_unsigned(out, value < 0 ? ~((uint64_t)value << 1) : (uint64_t)value << 1);
}

void wire_put_fixed(GByteArray *out, int64_t value)
{
    int64_t big_endian = GINT64_TO_BE(value);
    wire_put_bytes(out, &big_endian, sizeof big_endian);
}

void wire_put_sized(GByteArray *out, Blob blob)
{
    wire_put_unsigned(out, blob.size);
    wire_put_bytes(out, blob.data, blob.size);
}

void wire_put_text(GByteArray *out, const char *text)
{
    wire_put_sized(out, blob_of_text(text));
}

void wire_break(WireReader *reader)
{
    reader->broken = true;
    reader->rest.size = 0;
}

Blob wire_take_bytes(WireReader *reader, size_t size)
{
    if (size > reader->rest.size) {
        wire_break(reader);
        return reader->rest;
    }
    Blob taken = {reader->rest.data, size};
    reader->rest = (Blob){taken.data + size, reader->rest.size - size};
    return taken;
}

static uint64_t take_varint(WireReader *reader)
{
    uint64_t value = 0;
    for (size_t i = 0; i < MIN(reader->rest.size, VARINT_BYTES_MAX); i++) {
        uint8_t byte = reader->rest.data[i];
        bool padded = i > 0 && byte == 0;
        bool overflows = i == VARINT_BYTES_MAX - 1 && byte > 1;
        if (padded || overflows)
            break;
        value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) {
            wire_take_bytes(reader, i + 1);
            return value;
        }
    }
    wire_break(reader);
    return 0;
}

int64_t wire_take_unsigned(WireReader *reader)
{
    uint64_t value = take_varint(reader);
    if (value <= INT64_MAX)
        return (int64_t)value;
    wire_break(reader);
    return 0;
}

int64_t wire_take_signed(WireReader *reader)
{
    uint64_t value = take_varint(reader);
    return (int64_t)(value & 1 ? ~(value >> 1) : value >> 1);
}

int64_t wire_take_fixed(WireReader *reader)
{
    int64_t big_endian = 0;
    Blob bytes = wire_take_bytes(reader, sizeof big_endian);
    if (!reader->broken)
        memcpy(&big_endian, bytes.data, sizeof big_endian);
    return GINT64_FROM_BE(big_endian);
}

Blob wire_take_sized(WireReader *reader)
{
    return wire_take_bytes(reader, (size_t)wire_take_unsigned(reader));
}

const char *wire_take_text(WireReader *reader, GStringChunk *strings)
{
    return wire_take_long_text(reader, strings, NAME_BYTES_MAX);
}

const char *wire_take_long_text(WireReader *reader, GStringChunk *strings, size_t bytes_max)
{
    Blob bytes = wire_take_sized(reader);
    if (bytes.size == 0)
        return "";
    const char *text =
        g_string_chunk_insert_len(strings, (const char *)bytes.data, (gssize)bytes.size);
    if (strlen(text) == bytes.size && long_name_check(text, bytes_max, NULL))
        return text;
    wire_break(reader);
    return "";
}

bool blob_equal(Blob left, Blob right)
{
    return left.size == right.size && memcmp(left.data, right.data, left.size) == 0;
}
