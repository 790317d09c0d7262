/* Tells a sender whose clock is wrong from one that has a backlog.
 *
 * A request's offset is the time of its newest event, less the time of its arrival. An offset of
 * more than 5 minutes ahead can only be a fast clock. One that is as far behind may be a backlog,
 * but a backlog catches up, so its offset keeps changing. A slow clock's stays the same.
 *
 * For example, requests arrive at 12:00:00, 12:00:05 and 12:00:10. If their newest events have the
 * times 11:50:00, 11:50:05 and 11:50:10, the clock is 10 minutes slow. If they have 11:50:00,
 * 11:53:00 and 11:56:00, they are a backlog. */
#pragma once

#include "base/instant.h"

typedef struct {
    const char *source;
    int64_t skew_ms; /* above 0 if the clock was last found fast, below if slow; 0 if neither */
    int64_t skewed_from_ms, skewed_until_ms; /* the first and last arrivals that showed it */
    int64_t right_ms;                        /* an arrival after those that was on time, or 0 */
    /* The requests in a row that were behind by about the same offset, and the first of them. */
    int64_t steady_requests, steady_from_ms, steady_offset_ms;
} SenderClock;

/* A clock is no longer reported once its source has sent nothing skewed for this long. */
#define SENDER_CLOCK_KEPT_MS DAY_MS

/* Takes the next request of the source. Returns whether the clock has changed. */
bool sender_clock_observe(SenderClock *clock, int64_t newest_ms, int64_t arrived_ms);

/* How much later an event's time is than the moment at which it happened, for an event of the
 * request that was last observed. No event happened after its arrival. */
int64_t sender_clock_event_skew_ms(const SenderClock *clock, int64_t time_ms, int64_t newest_ms,
                                   int64_t arrived_ms);

/* Whether a person should be told of the clock. */
bool sender_clock_is_wrong(const SenderClock *clock, int64_t now_ms);
