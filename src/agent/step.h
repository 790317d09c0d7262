/* The agent's core: readings, replies and time go in, and spool writes and sends come out. */
#pragma once

#include "agent/recorder.h"
#include "record/outcome.h"

typedef struct {
    Recorder *recorder;
    int64_t interval_ms;
    int64_t spooled; /* batches that wait to be sent, the one on its way included */

    /* On the monotonic clock. */
    int64_t read_at_ms, send_at_ms;
    int64_t retry_delay_ms;
    bool sending;
} Agent;

typedef struct {
    Moment now;
    Reading *reading;    /* a new one, which the step takes over; or NULL */
    const Advice *reply; /* to the batch on its way; or NULL */
    bool stopping;
} Event;

/* To be done in this order. */
typedef struct {
    bool discard_oldest, set_aside_oldest;
    GPtrArray *to_spool; /* of GBytes */
    bool send_oldest;
    int64_t wake_at_ms;
} Actions;

Actions agent_step(Agent *agent, Event event);

void actions_clear(Actions *actions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Actions, actions_clear)
