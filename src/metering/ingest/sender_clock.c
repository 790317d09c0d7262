#include "metering/ingest/sender_clock.h"

/* Offsets this close are the same. A gateway that sends every few seconds stays well within it. */
#define JITTER_MAX_MS MINUTE_MS
#define STEADY_MIN_MS (10 * SECOND_MS)

enum {
    STEADY_REQUESTS_MIN = 3,
    /* A backlog that is sent a quarter faster than it arose is not taken for a slow clock. */
    DRIFT_DIVISOR = 4,
};

static bool is_steady(SenderClock *clock, int64_t offset_ms, int64_t arrived_ms)
{
    if (clock->steady_requests == 0 || ABS(offset_ms - clock->steady_offset_ms) > JITTER_MAX_MS) {
        clock->steady_requests = 0;
        clock->steady_from_ms = arrived_ms;
        clock->steady_offset_ms = offset_ms;
    }
    int64_t lasted_ms = arrived_ms - clock->steady_from_ms;
    return ++clock->steady_requests >= STEADY_REQUESTS_MIN && lasted_ms >= STEADY_MIN_MS &&
           DRIFT_DIVISOR * ABS(offset_ms - clock->steady_offset_ms) < lasted_ms;
}

/* Several gateways can share a source, so a request on time does not at once end what the others
 * show. But stragglers among requests on time must not add up to a slow clock. */
static bool observe_on_time(SenderClock *clock, int64_t arrived_ms)
{
    bool is_first = clock->skew_ms != 0 && clock->right_ms == 0;
    bool ends_row = clock->steady_requests > 0 && !sender_clock_is_wrong(clock, arrived_ms) &&
                    arrived_ms - clock->steady_from_ms > JITTER_MAX_MS;
    clock->right_ms = is_first ? arrived_ms : clock->right_ms;
    clock->steady_requests = ends_row ? 0 : clock->steady_requests;
    return is_first || ends_row;
}

bool sender_clock_observe(SenderClock *clock, int64_t newest_ms, int64_t arrived_ms)
{
    int64_t offset_ms = newest_ms - arrived_ms;
    if (ABS(offset_ms) <= CLOCK_TOLERANCE_MS)
        return observe_on_time(clock, arrived_ms);
    if (offset_ms < 0 && !is_steady(clock, offset_ms, arrived_ms)) {
        /* A newer event than a slow clock could give shows that it was a backlog after all. */
        if (clock->skew_ms < 0 && offset_ms > clock->skew_ms + JITTER_MAX_MS)
            clock->skew_ms = 0;
        return true;
    }
    if (!sender_clock_is_wrong(clock, arrived_ms))
        clock->skewed_from_ms = arrived_ms;
    clock->skew_ms = offset_ms;
    clock->skewed_until_ms = arrived_ms;
    clock->right_ms = 0;
    return true;
}

int64_t sender_clock_event_skew_ms(const SenderClock *clock, int64_t time_ms, int64_t newest_ms,
                                   int64_t arrived_ms)
{
    int64_t offset_ms = time_ms - arrived_ms;
    if (offset_ms > CLOCK_TOLERANCE_MS)
        return newest_ms - arrived_ms;
    bool is_slow = offset_ms < -CLOCK_TOLERANCE_MS && clock->skew_ms < 0 && clock->right_ms == 0 &&
                   sender_clock_is_wrong(clock, arrived_ms);
    return MAX(offset_ms, is_slow ? clock->skew_ms : 0);
}

bool sender_clock_is_wrong(const SenderClock *clock, int64_t now_ms)
{
    return clock->skew_ms != 0 && now_ms - clock->skewed_until_ms <
                                      (clock->right_ms ? CLOCK_TOLERANCE_MS : SENDER_CLOCK_KEPT_MS);
}
