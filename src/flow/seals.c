#include "flow/seals.h"

#include "flow/journal.h"
#include "store/state.h"

#define SEALED_MARK "sealed_rounds"

void seal_add(Seal *seal, const Evidence *evidence)
{
    const int64_t numbers[] = {evidence->id.key_id, evidence->id.run, evidence->id.sequence,
                               evidence->arrived_ms};
    g_autoptr(GByteArray) content = g_byte_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        wire_put_fixed(content, numbers[i]);
    *seal = (Seal){seal->count + 1, digest_of(BLOB_OF(seal->digest), blob_of_array(content))};
}

typedef struct {
    Context *context;
    int64_t last_round;
    int64_t round;
    Seal seal;
} Sealing;

static bool add_to_seal(const Evidence *evidence, void *seal)
{
    seal_add(seal, evidence);
    return true;
}

static bool read_next(void *data, GError **error G_GNUC_UNUSED)
{
    Sealing *sealing = data;
    sealing->round = store_get_mark(sealing->context->store, SEALED_MARK) + 1;
    sealing->seal = (Seal){0};
    if (sealing->round <= sealing->last_round)
        store_scan_round(sealing->context->store, sealing->round, add_to_seal, &sealing->seal);
    return true;
}

static bool write_seal(void *data, GError **error G_GNUC_UNUSED)
{
    const Sealing *sealing = data;
    Store *store = sealing->context->store;
    store_lock(store, "mark " SEALED_MARK);
    if (store_get_mark(store, SEALED_MARK) != sealing->round - 1)
        return true;
    store_put_mark(store, SEALED_MARK, sealing->round);
    if (sealing->seal.count > 0)
        audit(sealing->context, SEAL_CODE, "round", decimal_format(sealing->round, 1, 0).text,
              "count", decimal_format(sealing->seal.count, 1, 0).text, "digest",
              digest_format(sealing->seal.digest).text);
    return true;
}

bool seal_rounds(Context *context, int64_t last_round, GError **error)
{
    for (Sealing sealing = {context, last_round}; sealing.round < last_round;)
        if (!store_read(context->store, read_next, &sealing, error) ||
            (sealing.round <= last_round &&
             !store_write(context->store, write_seal, &sealing, error)))
            return false;
    return true;
}
