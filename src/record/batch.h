/* A batch is the unit that is signed. docs/batch-format.md is its specification.
 *
 * Its records are grouped into one part for each owner. Each part is hashed with a salt of its own,
 * the header holds the digest of those hashes, and the signature covers the header. So if a batch
 * has parts for three owners, one of them can be given an excerpt: the header, its own part and
 * salt, and the other two hashes. It can check the signature, and learns nothing of the others'
 * records. */
#pragma once

#include "record/record.h"
#include "record/signing.h"

enum {
    BATCH_VERSION_MAX = 2, /* a batch has the lowest version that can hold its records */
    BATCH_BYTES_MAX = 4 << 20,
    BATCH_RECORDS_MAX = 65536,
    SALT_SEED_BYTES = 16,
};

/* The node name under which a store signs what it accepts from files and the API. */
#define SERVER_NODE "(server)"

/* Starts the name of each session that is imported from Prometheus. */
#define IMPORTED_PREFIX "prometheus:"

typedef enum {
    BATCH_READINGS = 1, /* allocations, samples, faults and counters; all that an agent may sign */
    BATCH_LEASES,
    BATCH_REQUESTS,
    BATCH_ZONES,
    BATCH_MAPPINGS,
    BATCH_ASSIGNMENTS,
    BATCH_TOTALS,
    BATCH_RETRACTIONS,
    BATCH_LABELS,
} BatchKind;

/* The longest time that a batch of this kind may cover, or NEVER_MS.
 * The bound lets evidence be found by time without reading later history. */
int64_t batch_span_max_ms(BatchKind kind);

/* Unlike range_touches(), this is also true of a batch of no length inside the range. */
static inline bool covers_touch(Range covers, Range range)
{
    return covers.to_ms > range.from_ms && covers.from_ms < range.to_ms;
}

typedef struct {
    BatchKind kind;
    bool simulated;
    int64_t key_id;
    int64_t run;      /* random, and new each time the signer starts */
    int64_t sequence; /* from 1 within a run */
    const char *node;
    const char *sender; /* who gave the server the records, or the agent's version */
    int64_t signed_ms;
    Range covers; /* the time reported on, within which every record lies */

    /* Only a batch of readings has these. */
    int64_t boot;   /* tells apart machines that run at one time */
    bool signs_off; /* it is the last of its run */
    bool has_successor;
    PublicKey successor; /* signs for the node from now on, in place of this key */
} BatchHeader;

/* Encodes and signs. Records must be in a batch's order; the key id comes from the signer.
 * The salt seed is taken from `secret`, which must be unguessable and new for each batch. */
GBytes *batch_sign(BatchHeader header, const Record *records, size_t count, const Signer *signer,
                   Digest secret);

/* The bytes of a batch that its header and records do not give. */
typedef struct {
    Signature signature;
    uint8_t salt_seed[SALT_SEED_BYTES];
} Endorsement;

/* Encodes a batch that was signed before. */
GBytes *batch_restore(BatchHeader header, const Record *records, size_t count,
                      const Endorsement *endorsement);

/* A batch being read. It borrows the bytes that it was opened on. */
typedef struct {
    Blob bytes;
    int64_t version;
    BatchHeader header;
    Blob signed_bytes; /* the header as it was signed, which identifies the whole content */
    Digest parts_digest;
    Signature signature;
    Blob salt_seed; /* in an excerpt: the other parts' hashes and this part's salt */
    bool is_excerpt;
    Blob parts;
    GArray *records; /* of Record, filled by batch_decode() */
    GStringChunk *strings;
} Batch;

/* Reads the header only. Clear the batch afterwards, whatever the result. */
MUST_USE bool batch_open(Batch *batch, Blob bytes, GError **error);
void batch_clear(Batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Batch, batch_clear)

/* Whether the parts are the ones whose digest the header states. */
MUST_USE bool batch_parts_intact(const Batch *batch);

/* Returns NULL if this key signed the header and the parts, and otherwise the reason. The key is
 * NULL if it is not known. */
const char *batch_flaw(const Batch *batch, const PublicKey *key);

/* Decodes one owner's records, or all records if the owner is NULL. */
MUST_USE bool batch_decode(Batch *batch, const char *owner, GError **error);

/* Returns the excerpt for an owner, who must have a part in the batch. The caller frees it. */
GBytes *batch_excerpt(const Batch *batch, const char *owner);

/* Opens an excerpt as a batch of that one part. */
MUST_USE bool batch_open_excerpt(Batch *batch, Blob bytes, GError **error);
