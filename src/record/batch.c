#include "record/batch.h"

#define MAGIC "GMB"

enum {
    MAGIC_BYTES = sizeof MAGIC - 1,
    FLAG_SIMULATED = 1,
    FLAG_SIGNS_OFF = 2,
    FLAG_SUCCESSOR = 4,
};

static const BatchKind kind_of_record[] = {
    [RECORD_ALLOCATION] = BATCH_READINGS, [RECORD_SAMPLE] = BATCH_READINGS,
    [RECORD_LEASE] = BATCH_LEASES,        [RECORD_REQUEST] = BATCH_REQUESTS,
    [RECORD_ZONE] = BATCH_ZONES,          [RECORD_FAULT] = BATCH_READINGS,
    [RECORD_MAPPING] = BATCH_MAPPINGS,    [RECORD_ASSIGNMENT] = BATCH_ASSIGNMENTS,
    [RECORD_QUANTITY] = BATCH_REQUESTS,   [RECORD_COUNTER] = BATCH_READINGS,
    [RECORD_TOTAL] = BATCH_TOTALS,        [RECORD_RETRACTION] = BATCH_RETRACTIONS,
    [RECORD_LABELS] = BATCH_LABELS,
};

int64_t batch_span_max_ms(BatchKind kind)
{
    return kind == BATCH_READINGS ? HOUR_MS : kind == BATCH_REQUESTS ? DAY_MS : NEVER_MS;
}

static Digest salt_at(Blob salt_seed, guint32 position)
{
    guint32 big_endian = GUINT32_TO_BE(position);
    return digest_of(salt_seed, (Blob){(uint8_t *)&big_endian, sizeof big_endian});
}

/* The digest of the parts' salted hashes. A salt keeps a part that is not shown from being
 * guessed from its hash. */
static bool digest_parts(Blob parts, Blob salt_seed, Digest *digest)
{
    g_autoptr(GByteArray) hashes = g_byte_array_new();
    WireReader reader = {.rest = parts};
    for (guint32 position = 0; reader.rest.size > 0; position++) {
        if (position == BATCH_RECORDS_MAX)
            return false;
        Digest salt = salt_at(salt_seed, position);
        Digest hash = digest_of(BLOB_OF(salt), wire_take_sized(&reader));
        wire_put_bytes(hashes, hash.bytes, sizeof hash.bytes);
    }
    *digest = digest_of(NO_KEY, blob_of_array(hashes));
    return !reader.broken;
}

/* Returns the version that the records need. */
static int64_t encode_parts(GByteArray *out, const Record *records, size_t count, int64_t base_ms)
{
    int64_t version = 1;
    g_autoptr(GByteArray) part = g_byte_array_new();
    for (size_t i = 0; i < count;) {
        const char *owner = records[i].owner;
        g_byte_array_set_size(part, 0);
        wire_put_text(part, owner);
        RecordStream stream = record_stream_start(owner, base_ms);
        for (; i < count && text_equal(records[i].owner, owner); i++)
            record_encode(part, &stream, &records[i]);
        g_assert(i == count || strcmp(owner, records[i].owner) < 0);
        wire_put_sized(out, blob_of_array(part));
        version = MAX(version, stream.version);
    }
    return version;
}

/* If `signer` is NULL, the signature is the endorsement's. */
static GBytes *assemble(BatchHeader header, const Record *records, size_t count,
                        Endorsement endorsement, const Signer *signer)
{
    g_assert(count <= BATCH_RECORDS_MAX);
    g_autoptr(GByteArray) parts = g_byte_array_new();
    int64_t version = encode_parts(parts, records, count, header.covers.from_ms);
    Blob salt_seed = {endorsement.salt_seed, SALT_SEED_BYTES};
    Digest parts_digest;
    bool well_formed = digest_parts(blob_of_array(parts), salt_seed, &parts_digest);
    g_assert(well_formed);

    GByteArray *out = g_byte_array_new();
    wire_put_bytes(out, MAGIC, MAGIC_BYTES);
    wire_put_unsigned(out, (uint64_t)version);
    wire_put_unsigned(out, header.kind);
    wire_put_unsigned(out, (header.simulated ? FLAG_SIMULATED : 0U) |
                               (header.signs_off ? FLAG_SIGNS_OFF : 0U) |
                               (header.has_successor ? FLAG_SUCCESSOR : 0U));
    wire_put_fixed(out, header.key_id);
    wire_put_fixed(out, header.run);
    wire_put_unsigned(out, (uint64_t)header.sequence);
    wire_put_text(out, header.node);
    wire_put_text(out, header.sender);
    wire_put_unsigned(out, (uint64_t)header.signed_ms);
    wire_put_unsigned(out, (uint64_t)header.covers.from_ms);
    wire_put_unsigned(out, (uint64_t)header.covers.to_ms);
    if (header.kind == BATCH_READINGS)
        wire_put_fixed(out, header.boot);
    if (header.has_successor)
        wire_put_bytes(out, header.successor.bytes, sizeof header.successor.bytes);
    wire_put_bytes(out, parts_digest.bytes, sizeof parts_digest.bytes);

    Signature signature = signer ? signer_sign(signer, blob_of_array(out)) : endorsement.signature;
    wire_put_bytes(out, signature.bytes, sizeof signature.bytes);
    wire_put_bytes(out, salt_seed.data, salt_seed.size);
    wire_put_bytes(out, parts->data, parts->len);
    return g_byte_array_free_to_bytes(out);
}

GBytes *batch_sign(BatchHeader header, const Record *records, size_t count, const Signer *signer,
                   Digest secret)
{
    Endorsement endorsement = {0};
    memcpy(endorsement.salt_seed, secret.bytes, SALT_SEED_BYTES);
    header.key_id = public_key_id(&signer->public_key);
    return assemble(header, records, count, endorsement, signer);
}

GBytes *batch_restore(BatchHeader header, const Record *records, size_t count,
                      const Endorsement *endorsement)
{
    return assemble(header, records, count, *endorsement, NULL);
}

/* What an excerpt has in place of the salt seed. */
typedef struct {
    Blob hashes_before, hashes_after, salt;
} ExcerptProof;

static ExcerptProof take_excerpt_proof(WireReader *reader)
{
    ExcerptProof proof;
    proof.hashes_before = wire_take_sized(reader);
    proof.hashes_after = wire_take_sized(reader);
    proof.salt = wire_take_bytes(reader, sizeof(Digest));
    if (proof.hashes_before.size % sizeof(Digest) || proof.hashes_after.size % sizeof(Digest))
        wire_break(reader);
    return proof;
}

static bool open_as(Batch *batch, Blob bytes, bool is_excerpt, GError **error)
{
    *batch = (Batch){.bytes = bytes,
                     .is_excerpt = is_excerpt,
                     .records = g_array_new(false, false, sizeof(Record)),
                     .strings = g_string_chunk_new(512)};
    WireReader reader = {.rest = bytes};
    if (!blob_equal(wire_take_bytes(&reader, MAGIC_BYTES), (Blob){(uint8_t *)MAGIC, MAGIC_BYTES}))
        return fail(error, ERROR_INPUT, "it is not a gpumeter batch");
    batch->version = wire_take_unsigned(&reader);
    if (batch->version < 1 || batch->version > BATCH_VERSION_MAX)
        return fail(error, ERROR_INPUT, "its format is not version 1 to %d", BATCH_VERSION_MAX);

    BatchHeader *header = &batch->header;
    int64_t kind = wire_take_unsigned(&reader);
    int64_t flags = wire_take_unsigned(&reader);
    header->key_id = wire_take_fixed(&reader);
    header->run = wire_take_fixed(&reader);
    header->sequence = wire_take_unsigned(&reader);
    header->node = wire_take_text(&reader, batch->strings);
    header->sender = wire_take_text(&reader, batch->strings);
    header->signed_ms = wire_take_unsigned(&reader);
    header->covers.from_ms = wire_take_unsigned(&reader);
    header->covers.to_ms = wire_take_unsigned(&reader);
    header->boot = kind == BATCH_READINGS ? wire_take_fixed(&reader) : 0;
    Blob successor = wire_take_bytes(&reader, flags & FLAG_SUCCESSOR ? sizeof(PublicKey) : 0);
    Blob parts_digest = wire_take_bytes(&reader, sizeof(Digest));
    batch->signed_bytes = (Blob){bytes.data, bytes.size - reader.rest.size};
    Blob signature = wire_take_bytes(&reader, sizeof(Signature));
    batch->salt_seed = reader.rest;
    if (is_excerpt)
        take_excerpt_proof(&reader);
    else
        wire_take_bytes(&reader, SALT_SEED_BYTES);
    batch->salt_seed.size -= reader.rest.size;
    batch->parts = reader.rest;
    int64_t known_flags =
        FLAG_SIMULATED | (kind == BATCH_READINGS ? FLAG_SIGNS_OFF | FLAG_SUCCESSOR : 0);
    if (reader.broken || kind < BATCH_READINGS || kind > BATCH_LABELS || flags & ~known_flags)
        return fail(error, ERROR_INPUT, "its header is cut short or damaged");
    header->kind = (BatchKind)kind;
    header->simulated = flags & FLAG_SIMULATED;
    header->signs_off = flags & FLAG_SIGNS_OFF;
    header->has_successor = flags & FLAG_SUCCESSOR;
    memcpy(&header->successor, successor.data, successor.size);
    memcpy(&batch->parts_digest, parts_digest.data, sizeof(Digest));
    memcpy(&batch->signature, signature.data, sizeof(Signature));
    return true;
}

bool batch_open(Batch *batch, Blob bytes, GError **error)
{
    return open_as(batch, bytes, false, error);
}

bool batch_open_excerpt(Batch *batch, Blob bytes, GError **error)
{
    return open_as(batch, bytes, true, error);
}

GBytes *batch_excerpt(const Batch *batch, const char *owner)
{
    g_autoptr(GByteArray) before = g_byte_array_new(), after = g_byte_array_new();
    Blob shown = {0};
    Digest shown_salt = {0};
    WireReader reader = {.rest = batch->parts};
    for (guint32 position = 0; reader.rest.size > 0; position++) {
        Blob part = wire_take_sized(&reader);
        Digest salt = salt_at(batch->salt_seed, position), hash = digest_of(BLOB_OF(salt), part);
        if (blob_equal(wire_take_sized(&(WireReader){part}), blob_of_text(owner))) {
            shown = part;
            shown_salt = salt;
        } else {
            wire_put_bytes(shown.data ? after : before, hash.bytes, sizeof hash.bytes);
        }
    }
    g_assert(shown.data);
    GByteArray *out = g_byte_array_new();
    wire_put_bytes(out, batch->bytes.data, batch->signed_bytes.size + sizeof(Signature));
    wire_put_sized(out, blob_of_array(before));
    wire_put_sized(out, blob_of_array(after));
    wire_put_bytes(out, shown_salt.bytes, sizeof shown_salt.bytes);
    wire_put_sized(out, shown);
    return g_byte_array_free_to_bytes(out);
}

static bool digest_excerpt(const Batch *batch, Digest *digest)
{
    ExcerptProof proof = take_excerpt_proof(&(WireReader){batch->salt_seed});
    WireReader parts = {batch->parts};
    Digest hash = digest_of(proof.salt, wire_take_sized(&parts));
    g_autoptr(GByteArray) hashes = g_byte_array_new();
    wire_put_bytes(hashes, proof.hashes_before.data, proof.hashes_before.size);
    wire_put_bytes(hashes, hash.bytes, sizeof hash.bytes);
    wire_put_bytes(hashes, proof.hashes_after.data, proof.hashes_after.size);
    *digest = digest_of(NO_KEY, blob_of_array(hashes));
    return !parts.broken && parts.rest.size == 0;
}

void batch_clear(Batch *batch)
{
    g_clear_pointer(&batch->records, g_array_unref);
    g_clear_pointer(&batch->strings, g_string_chunk_free);
}

bool batch_parts_intact(const Batch *batch)
{
    Digest digest;
    return (batch->is_excerpt ? digest_excerpt(batch, &digest)
                              : digest_parts(batch->parts, batch->salt_seed, &digest)) &&
           blob_equal(BLOB_OF(digest), BLOB_OF(batch->parts_digest));
}

const char *batch_flaw(const Batch *batch, const PublicKey *key)
{
    if (!key)
        return "its signing key is not known";
    if (!public_key_verifies(key, batch->signed_bytes, &batch->signature))
        return "its signature does not match its header";
    return batch_parts_intact(batch) ? NULL : "its records are not the ones that were signed";
}

/* A sample must lie in the allocation before it, after that allocation's other samples. Allocations
 * must be in order, and those of one session on one device must not overlap. So no moment of a
 * session is reported twice. */
static bool is_in_place(const Record *record, RecordType previous_type, Range previous_span,
                        const AllocationRecord *last_allocation)
{
    if (record->type == RECORD_SAMPLE)
        return (previous_type == RECORD_ALLOCATION || previous_type == RECORD_SAMPLE) &&
               record->span.from_ms >= (previous_type == RECORD_ALLOCATION ? previous_span.from_ms
                                                                           : previous_span.to_ms) &&
               record->span.to_ms <= last_allocation->span.to_ms;
    if (record->type != RECORD_ALLOCATION)
        return true;
    AllocationRecord after_last = *last_allocation;
    after_last.span.from_ms = last_allocation->span.to_ms;
    return allocation_compare(&after_last, &record->allocation) <= 0;
}

/* Raises *version to the one that the records need. */
static bool decode_records(Batch *batch, WireReader *part, const char *owner, int64_t *version,
                           GError **error)
{
    int64_t base_ms = batch->header.covers.from_ms;
    RecordStream stream = record_stream_start(owner, base_ms);
    const Record *record = &stream.last;
    AllocationRecord last_allocation = record_at(RECORD_ALLOCATION, owner, base_ms).allocation;
    do {
        RecordType previous_type = record->type;
        Range previous_span = record->span;
        guint number = batch->records->len + 1;
        if (number > BATCH_RECORDS_MAX)
            return fail(error, ERROR_LIMIT, "it has more than %d records", BATCH_RECORDS_MAX);
        record_decode(part, batch->strings, &stream);
        if (part->broken || kind_of_record[record->type] != batch->header.kind)
            return fail(error, ERROR_INPUT, "record %u is malformed or out of range", number);
        Range covers = record_covers(record);
        if (!range_equal(range_overlap(covers, batch->header.covers), covers))
            return fail(error, ERROR_INPUT, "record %u is outside the batch's time", number);
        if (!is_in_place(record, previous_type, previous_span, &last_allocation))
            return fail(error, ERROR_INPUT, "record %u is out of order", number);
        if (record->type == RECORD_ALLOCATION)
            last_allocation = record->allocation;
        g_array_append_vals(batch->records, record, 1);
    } while (part->rest.size > 0);
    *version = MAX(*version, stream.version);
    return true;
}

bool batch_decode(Batch *batch, const char *owner, GError **error)
{
    Range covers = batch->header.covers;
    if (batch->header.sequence < 1)
        return fail(error, ERROR_INPUT, "its sequence number is 0, and numbers start at 1");
    if (!range_contains((Range){INSTANT_MIN_MS, INSTANT_MAX_MS}, covers.from_ms) ||
        covers.to_ms < covers.from_ms ||
        covers.to_ms - covers.from_ms > batch_span_max_ms(batch->header.kind))
        return fail(error, ERROR_INPUT, "the time that it covers is impossible or too long");

    WireReader parts = {.rest = batch->parts};
    int64_t version = 1;
    for (const char *previous_owner = NULL; parts.rest.size > 0;) {
        WireReader part = {.rest = wire_take_sized(&parts)};
        const char *part_owner = wire_take_text(&part, batch->strings);
        if (part.broken || (previous_owner && strcmp(previous_owner, part_owner) >= 0))
            return fail(error, ERROR_INPUT, "its parts are malformed or not in order of owner");
        if ((!owner || text_equal(owner, part_owner)) &&
            !decode_records(batch, &part, part_owner, &version, error))
            return false;
        previous_owner = part_owner;
    }
    bool is_whole = !owner && !batch->is_excerpt;
    return (is_whole ? version == batch->version : version <= batch->version) ||
           fail(error, ERROR_INPUT, "its version is not the lowest that can hold its records");
}
