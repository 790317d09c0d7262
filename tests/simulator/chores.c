#include "chores.h"

#include "check_books.h"
#include "check_usage.h"
#include "flow/rebuild.h"
#include "flow/reconcile.h"
#include "flow/schedule.h"
#include "flow/sealing.h"
#include "network.h"
#include "senders.h"
#include "servers.h"
#include "store/evidence.h"
#include "store/usage.h"
#include "terms.h"

static Closings closings;

static void stop_waiting(void)
{
    FOR_EACH(Sighting, sighting, world.model.sightings)
        sighting->waits = false;
    FOR_EACH(Request, request, world.model.requests)
        request->waits = false;
    world.is_unsure_what_waits = false;
}

static bool see_if_any_waits(void *store, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) waiting = store_list_waiting(store, ALL_TIME);
    if (waiting->len == 0)
        stop_waiting();
    return true;
}

/* After work that may have applied some overdue data, and issued some documents. */
static void take_stock(void)
{
    Store *store = server_numbered(0)->store;
    must(store_read, store, see_if_any_waits, store);
    check_history();
}

static void reconcile_meanwhile(void)
{
    reconcile_and_close(NO_MONTH, true);
}

static void act_meanwhile(void)
{
    typedef void (*Act)(void);
    check_history();
    PICK(Act, send_events, send_events, state_lease, state_lease, network_repeat_old, change_price,
         map_owner, reconcile_meanwhile, seal)
    ();
}

static int depth; /* of reconciliations under way */

static bool try_to_reconcile(Reconciliation *result, bool has_faults, int64_t repairs_max)
{
    Attempt attempt = {.meanwhile = has_faults && !repairs_max && one_in(4) ? act_meanwhile : NULL};
    attempt_begin(&attempt, has_faults ? 10 : 0);
    world.is_unsure_what_waits = true;
    depth++;
    bool is_done = attempt_end(&attempt, reconcile(attempt.context, result, &attempt.error));
    depth--;
    FOR_EACH(Comparison, row, result->rows)
        require(!comparison_drifts(row) || result->report.repaired == repairs_max ||
                    (!is_done && repairs_max),
                ORDER_DOES_NOT_MATTER,
                "the live meter and the recount differ by %" PRId64 " in a %s sum of %s's %s at %s",
                (int64_t)comparison_unexplained(row), sum_kind_name(row->kind), row->tenant,
                row->meter->name, time_text(row->window.from_ms).text);
    require(result->report.flaws == 0 && result->stuck_batches == 0, EVIDENCE_IS_TRUTH,
            "a reconciliation finds evidence that it cannot use");
    bool is_whole = is_done && !attempt.was_interleaved;
    if (is_whole && result->scope != SCOPE_RANGE)
        stop_waiting();
    take_stock();
    return is_whole;
}

bool reconcile_and_close(int month, bool has_faults)
{
    g_auto(Reconciliation) result = {SCOPE_CHANGED};
    if (month != NO_MONTH) {
        result.closes = world.model.first_month + month;
        closings.tried_ms[month] = MAX(closings.tried_ms[month], server_now_ms());
    }
    trace("a reconciliation runs%s%s", result.closes ? ", to close " : "",
          result.closes ? month_format(result.closes).text : "");
    if (!try_to_reconcile(&result, has_faults, 0))
        return false;
    if (month != NO_MONTH)
        closings.done_ms[month] = MAX(closings.done_ms[month], server_now_ms());
    check_usage(ORDER_DOES_NOT_MATTER);
    if (depth == 0)
        check_money(&closings);
    return true;
}

void run_schedule(void)
{
    trace("a server runs the work that is due");
    Attempt attempt = {0};
    attempt_begin(&attempt, 20);
    attempt.context->server_id = 1;
    world.is_unsure_what_waits = true;
    attempt_end(&attempt, schedule_run_due(attempt.context, &attempt.error));
    attempt.context->server_id = 0;
    take_stock();
    check_usage_at_times(ORDER_DOES_NOT_MATTER);
}

void seal(void)
{
    Sealing sealing = {server_now_ms() - PICK(int64_t, 0, 0, 7 * DAY_MS)};
    trace("days are sealed up to %s", time_text(sealing.until_ms).text);
    Attempt attempt = {.meanwhile = one_in(4) ? act_meanwhile : NULL};
    attempt_begin(&attempt, 4);
    attempt_end(&attempt, seal_days(attempt.context, &sealing, &attempt.error));
    require(sealing.flawed == 0, EVIDENCE_IS_TRUTH, "sealing finds a batch that does not verify");
    world.result->counts[BATCH_SEALED] += sealing.batches;
    if (world.plan.checks_every_step)
        network_check_stored();
    check_usage_at_times(EVIDENCE_IS_TRUTH);
}

void rebuild(void)
{
    trace("usage is rebuilt");
    Attempt attempt = {0};
    attempt_begin(&attempt, 1);
    if (attempt_end(&attempt, rebuild_usage(attempt.context, &(Rebuild){0}, &attempt.error)))
        note(USAGE_REBUILT);
    check_usage(EVIDENCE_IS_TRUTH);
}

static bool add_to_sum(void *usage, GError **error G_GNUC_UNUSED)
{
    store_add_window_usage(server_numbered(0)->store, usage);
    return true;
}

void spoil_and_repair(void)
{
    int64_t day_ms = floor_to(roll_past_ms() - DAY_MS * one_in(2), DAY_MS);
    Range day = {day_ms, day_ms + DAY_MS};
    Usage damage = {owner_names[roll(TENANTS)], &meter_card_time, sku_names[0], "", day, day};
    damage.quantity = roll_between(1, 1000 * HOUR_MS);
    trace("%s's sum of %s is spoiled, and that day is reconciled", damage.tenant,
          time_text(day_ms).text);
    must(store_write, server_numbered(0)->store, add_to_sum, &damage);
    note(SUM_SPOILED);
    for (bool is_repaired = false; !is_repaired;) {
        g_auto(Reconciliation) result = {SCOPE_RANGE, day};
        is_repaired = try_to_reconcile(&result, true, 1);
    }
    check_usage(EVIDENCE_IS_TRUTH);
}

bool is_closed_for_all(int month)
{
    for (int tenant = 0; tenant < TENANTS; tenant++)
        if (closings.done_ms[month] < model_month(&world.model, tenant, month).to_ms + TOLERANCE_MS)
            return false;
    return true;
}
