#include "intake/readings.h"

typedef struct {
    const char *device;
    int64_t instant_ms;
    int64_t millicards; /* taken, or if negative given back */
} ShareChange;

static int compare_changes(gconstpointer left_item, gconstpointer right_item)
{
    const ShareChange *left = left_item, *right = right_item;
    int order = strcmp(left->device, right->device);
    order = order ? order : compare_int64(left->instant_ms, right->instant_ms);
    return order ? order : compare_int64(left->millicards, right->millicards);
}

static bool conserves_cards(const GArray *records, GError **error)
{
    g_autoptr(GArray) changes = g_array_new(false, false, sizeof(ShareChange));
    for (guint i = 0; i < records->len; i++) {
        const Record *hold = &g_array_index(records, Record, i);
        if (hold->type != RECORD_HOLD)
            continue;
        ShareChange ends[] = {{hold->device, hold->span.from_ms, hold->millicards},
                              {hold->device, hold->span.to_ms, -hold->millicards}};
        g_array_append_vals(changes, ends, 2);
    }
    g_array_sort(changes, compare_changes);
    int64_t held_millicards = 0;
    for (guint i = 0; i < changes->len; i++) {
        const ShareChange *change = &g_array_index(changes, ShareChange, i);
        held_millicards += change->millicards;
        if (held_millicards > WHOLE_CARD)
            return fail(error, ERROR_INPUT, "the shares of %s add up to more than one card",
                        change->device);
    }
    return true;
}

static bool keeps_rules(Batch *batch, int64_t now_ms, GError **error)
{
    if (batch->header.kind != BATCH_READINGS)
        return fail(error, ERROR_INPUT, "a node may sign only readings");
    if (batch->header.has_successor && !public_key_is_valid(&batch->header.successor))
        return fail(error, ERROR_INPUT, "its successor is not a public key");
    if (batch->header.covers.to_ms > now_ms + FUTURE_MAX_MS)
        return fail(error, ERROR_INPUT, "it is more than a day ahead of the server's clock");
    return batch_decode(batch, NULL, error) && conserves_cards(batch->records, error);
}

Outcome readings_judge(Batch *batch, const PublicKey *key, bool store_is_simulated, int64_t now_ms,
                       GError **detail)
{
    if (!key || text_equal(batch->header.node, SERVER_NODE))
        return OUTCOME_UNKNOWN_NODE;
    if (!public_key_verifies(key, batch->signed_bytes, &batch->signature))
        return OUTCOME_BAD_SIGNATURE;
    if (!batch_parts_intact(batch))
        return OUTCOME_ALTERED;
    if (batch->header.simulated != store_is_simulated) {
        g_set_error(detail, ERROR_DOMAIN, ERROR_INPUT, "the %s is simulated and the %s is real",
                    store_is_simulated ? "store" : "batch", store_is_simulated ? "batch" : "store");
        return OUTCOME_SIMULATION_MISMATCH;
    }
    return keeps_rules(batch, now_ms, detail) ? OUTCOME_ACCEPTED : OUTCOME_INVALID;
}
