#include "flow/findings.h"

#include "flow/cross_check.h"
#include "flow/token_check.h"
#include "meter/watches.h"
#include "model/words.h"
#include "record/outcome.h"
#include "store/credentials.h"
#include "store/evidence.h"
#include "store/holds.h"

static void finding_clear(gpointer finding)
{
    g_free(((Finding *)finding)->arguments);
}

static bool same_doubt(const Hold *left, const Hold *right)
{
    return verdict_equal(left->verdict, right->verdict) &&
           text_equal(left->seen.session, right->seen.session) &&
           text_equal(left->witness.node, right->witness.node);
}

static void add_doubtful_holds(GArray *findings, Store *store, Range range)
{
    g_autoptr(GArray) holds = store_list_doubtful_holds(store, range);
    for (guint i = 0; i < holds->len; i++) {
        const Hold *hold = &g_array_index(holds, Hold, i);
        if (i == 0 || !same_doubt(hold - 1, hold)) {
            Finding first = {
                hold->verdict.standing == STANDING_DUPLICATE ? "duplicate" : "unmatched",
                NO_TIME,
                hold->verdict.tenant,
                hold->seen.session,
                hold->witness.node,
                .arguments = words_arguments("device", hold->seen.device, "lease",
                                             hold->verdict.standing == STANDING_DUPLICATE
                                                 ? ""
                                                 : lease_in_the_way(store, hold))};
            g_array_append_val(findings, first);
        }
        Finding *finding = &g_array_index(findings, Finding, findings->len - 1);
        Range span = range_overlap(hold->seen.span, range);
        finding->span = range_hull(finding->span, span);
        finding->card_time += (Wide)hold->seen.millicards * (span.to_ms - span.from_ms);
    }
}

static void add_faults(GArray *findings, Store *store, Range range)
{
    g_autoptr(GArray) faults = store_list_faults(store, range);
    for (guint i = 0; i < faults->len; i++) {
        const DeviceFault *fault = &g_array_index(faults, DeviceFault, i);
        const Record *record = &fault->record;
        static const char *const kinds[] = {
            "", [FAULT_XID] = "xid", [FAULT_LOST] = "card_lost", [FAULT_HUNG] = "card_hung",
            [FAULT_RESET] = "counter_reset"};
        Finding finding = {NAME_IN(kinds, record->fault),
                           record->span,
                           "",
                           "",
                           fault->node,
                           .arguments = words_arguments("device", record->device, "xid",
                                                        decimal_format(record->xid, 1, 0).text)};
        g_array_append_val(findings, finding);
    }
}

Range node_cloned_time(Store *store, const char *node, const GArray *watches)
{
    /* A copy of a running machine goes on with the same run, and so repeats its numbers. */
    IntakeCount reused =
        store_get_intake_count(store, node, outcomes[OUTCOME_SEQUENCE_REUSED].name);
    g_autoptr(GArray) keys = store_list_signing_keys(store, node);
    Range cloned = NO_TIME;
    for (guint i = 0; i < keys->len; i++) {
        const SigningKey *key = &g_array_index(keys, SigningKey, i);
        if (key->state != KEY_ACTIVE)
            continue;
        cloned = range_hull(cloned, watches_shared_key(watches, key->key_id));
        if (reused.count > 0 && reused.last_ms >= key->added_ms)
            cloned = range_hull(cloned, (Range){reused.last_ms, reused.last_ms + 1});
    }
    return cloned;
}

static void add_clones(GArray *findings, Store *store, Range range)
{
    g_autoptr(GArray) nodes = store_list_nodes(store, "");
    for (guint i = 0; i < nodes->len; i++) {
        const char *node = g_array_index(nodes, Node, i).name;
        g_autoptr(GArray) watches = store_list_watches(store, node);
        Range cloned = node_cloned_time(store, node, watches);
        if (!range_is_empty(range_overlap(cloned, range)))
            g_array_append_vals(findings,
                                &(Finding){"cloned_key", cloned, "", "", node,
                                           .arguments = words_arguments("node", node)},
                                1);
    }
}

static void add_token_mismatches(GArray *findings, Context *context, Range range)
{
    g_autoptr(GArray) checks = token_checks(context->store, range);
    for (guint i = 0; i < checks->len; i++) {
        const TokenCheck *check = &g_array_index(checks, TokenCheck, i);
        Range day = {check->counted.day_ms, check->counted.day_ms + DAY_MS};
        if (day.to_ms <= context->now_ms && token_check_fails(check))
            g_array_append_vals(
                findings,
                &(Finding){"token_mismatch", day, "", "", "",
                           .arguments = words_arguments("model", check->counted.model)},
                1);
    }
}

static int compare_starts(gconstpointer left, gconstpointer right)
{
    return compare_int64(((const Finding *)left)->span.from_ms,
                         ((const Finding *)right)->span.from_ms);
}

GArray *findings_list(Context *context, Range range)
{
    GArray *findings = g_array_new(false, false, sizeof(Finding));
    g_array_set_clear_func(findings, finding_clear);
    add_doubtful_holds(findings, context->store, range);
    cross_check_leases(findings, context->store, range);
    add_faults(findings, context->store, range);
    add_clones(findings, context->store, range);
    add_token_mismatches(findings, context, range);
    g_array_sort(findings, compare_starts);
    return findings;
}
