#include "invoicing/proofs/proof_evidence.h"

#include <inttypes.h>

#include "invoicing/proofs/proof_values.h"
#include "metering/recount/claim.h"
#include "model/name.h"
#include "record/batch.h"

enum {
    KEYS_MAX = 100000
};

ProofEvidence proof_evidence_new(void)
{
    return (ProofEvidence){g_array_new(false, false, sizeof(ProofKey)),
                           .counted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           .strings = g_string_chunk_new(1024)};
}

void proof_evidence_clear(ProofEvidence *evidence)
{
    g_array_unref(evidence->keys);
    g_hash_table_unref(evidence->counted);
    gpu_shares_clear(&evidence->shares);
    g_string_chunk_free(evidence->strings);
}

bool proof_evidence_add_key(ProofEvidence *evidence, const json_t *value, GError **error)
{
    const char *node = json_string_value(json_object_get(value, "node"));
    const char *hex = json_string_value(json_object_get(value, "public_key"));
    ProofKey key;
    if (!node || !hex || !name_check(node, NULL) || !public_key_parse(hex, &key.key, NULL) ||
        (evidence->keys->len == 0) != text_equal(node, SERVER_NODE) ||
        evidence->keys->len == KEYS_MAX)
        return fail(error, ERROR_INPUT, "the signing key is malformed, or out of place");
    key.node = g_string_chunk_insert_const(evidence->strings, node);
    key.id = public_key_id(&key.key);
    g_array_append_val(evidence->keys, key);
    return true;
}

static const PublicKey *key_of(const ProofEvidence *evidence, const BatchHeader *header)
{
    for (guint i = 0; i < evidence->keys->len; i++) {
        const ProofKey *key = &g_array_index(evidence->keys, ProofKey, i);
        if (key->id == header->key_id && text_equal(key->node, header->node))
            return &key->key;
    }
    return NULL;
}

/* Takes over the name. */
static bool count_once(ProofEvidence *evidence, char *name, GError **error)
{
    return g_hash_table_add(evidence->counted, name) ||
           fail(error, ERROR_INPUT, "%s counts twice", name);
}

typedef struct {
    ProofEvidence *evidence;
    Range period;
    UseVisitor visit;
    void *context;
} Reading;

static void take_piece(const Reading *reading, const Record *record, Range span, const char *model,
                       const char *session, const SplitPart *part)
{
    ProofEvidence *evidence = reading->evidence;
    if (record->type == RECORD_ALLOCATION && range_touches(span, reading->period))
        gpu_shares_add(&evidence->shares,
                       g_string_chunk_insert_const(evidence->strings, record->allocation.device),
                       range_overlap(span, reading->period), record->allocation.milligpus);
    /* An allocation's own labels price nothing. Those of its lease are found by its session. */
    bool is_observed = record->type == RECORD_ALLOCATION || record->type == RECORD_SAMPLE;
    claim_visit_uses(&(Claim){record, span, "", session, model, true, .part = part,
                              .labels = is_observed ? NULL : record_labels(record)},
                     reading->period, reading->visit, reading->context);
}

/* The server may leave out any piece of a record, bill only a share of one, name the model of a
 * lease that has none, and say which lease an allocation belongs to. */
static bool take_pieces(const Reading *reading, const Record *record, const json_t *pieces,
                        GError **error)
{
    Range rest = record_covers(record);
    bool is_untyped = record->type == RECORD_LEASE && sku_compare(record->sku, UNTYPED_SKU) == 0;
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        const json_t *piece = json_array_get(pieces, i);
        const char *model = json_string_value(json_array_get(piece, 2));
        const char *session = json_string_value(json_array_get(piece, 3));
        Range span;
        const SplitPart *part;
        if (!proof_part_from_json(json_array_get(piece, 4), &part) ||
            !proof_integer_from_json(json_array_get(piece, 0), rest.from_ms, rest.to_ms,
                                     &span.from_ms) ||
            !proof_integer_from_json(json_array_get(piece, 1), span.from_ms, rest.to_ms,
                                     &span.to_ms) ||
            !model || !session ||
            !(is_untyped ? name_check(model, NULL) : text_equal(model, record->sku)))
            return fail(error, ERROR_INPUT, "the proof counts more of %s than was signed",
                        record->session);
        take_piece(reading, record, span, model, session, part);
        rest.from_ms = span.to_ms;
    }
    return true;
}

static bool take_record(const Reading *reading, const Record *record, const json_t *pieces,
                        GError **error)
{
    if (pieces ? json_array_size(pieces) == 0 : record->type == RECORD_FAULT)
        return true;
    char *name =
        record->type == RECORD_LEASE ? g_strdup_printf("the lease \"%s\"", record->session)
        : record->type == RECORD_REQUEST || record->type == RECORD_QUANTITY
            ? g_strdup_printf("the event \"%s\"\tof %s\t%s", record->session, event_source(record),
                              record->type == RECORD_QUANTITY ? record->quantity.meter : "")
            : NULL;
    if (name && !count_once(reading->evidence, name, error))
        return false;
    if (pieces)
        return take_pieces(reading, record, pieces, error);
    take_piece(reading, record, record->type == RECORD_LEASE ? record->span : record_covers(record),
               record->sku, record->session, NULL);
    return true;
}

static bool check_excerpt(ProofEvidence *evidence, Batch *batch, GError **error)
{
    const BatchHeader *header = &batch->header;
    const char *flaw = batch_flaw(batch, key_of(evidence, header));
    bool is_servers = text_equal(header->node, SERVER_NODE);
    if (!flaw && header->simulated != evidence->simulated)
        flaw = "it is from another store, since one of the two is simulated and the other real";
    if (!flaw && (is_servers ? header->kind > BATCH_REQUESTS : header->kind != BATCH_READINGS))
        flaw = "its signer may not sign this kind of batch";
    if (flaw)
        return fail(error, ERROR_INPUT, "%s", flaw);
    ++*(is_servers ? &evidence->by_server : &evidence->by_agents);
    return batch_decode(batch, NULL, error) &&
           count_once(evidence,
                      g_strdup_printf("the part \"%s\" of %" PRId64 "/%" PRId64 "/%" PRId64,
                                      g_array_index(batch->records, Record, 0).owner,
                                      header->key_id, header->run, header->sequence),
                      error);
}

bool proof_evidence_add(ProofEvidence *evidence, const json_t *value, Range period,
                        UseVisitor visit, void *context, GError **error)
{
    const char *base64 = json_string_value(json_object_get(value, "excerpt"));
    gsize size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(base64 ? base64 : "", &size);
    g_auto(Batch) batch;
    if (!batch_open_excerpt(&batch, (Blob){bytes, size}, error))
        return false;
    bool is_sound = check_excerpt(evidence, &batch, error);
    for (guint i = 0; is_sound && i < batch.records->len; i++)
        is_sound = take_record(
            &(Reading){evidence, period, visit, context}, &g_array_index(batch.records, Record, i),
            json_object_get(json_object_get(value, "only"), decimal_format(i, 1, 0).text), error);
    return is_sound || fail_within(error, "batch %" PRId64 " of %s: ", batch.header.sequence,
                                   batch.header.node);
}
