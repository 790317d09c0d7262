/* Sends one batch at a time without blocking, so that a slow server never delays a reading.
 *
 * With several servers, a batch goes first to the one that last gave an outcome. If that one cannot
 * be reached in 10 s, takes over 60 s, or replies with no outcome, as with a proxy's 503, the next
 * one is tried at once. With servers A, B and C and A down, the batch goes to A and then B, and
 * later batches start at B, even after A is back. When every server has failed, the answer is
 * ADVICE_RETRY and the step function picks the delay. The servers share a store, so a batch that
 * reaches two of them counts once. */
#pragma once

#include "agent/options.h"
#include "agent/reading.h"
#include "base/instant.h"
#include "record/outcome.h"

typedef struct Uplink Uplink;

MUST_USE Uplink *uplink_new(const Options *options, GError **error);
void uplink_free(Uplink *uplink);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Uplink, uplink_free)

/* Later batches tell the server that the node has the GPUs of this reading. */
void uplink_set_inventory(Uplink *uplink, const Reading *reading);

/* `trouble` is shown in `gpumeter nodes list`, and may be NULL. `unread` is the value of
 * UNREAD_HEADER, and may be empty. */
void uplink_send(Uplink *uplink, GBytes *batch, const char *trouble, const char *unread);

typedef struct {
    Advice advice;
    bool is_key_unknown;
    int64_t skew_ms; /* how far the node's clock is ahead of the server's; 0 if unknown */
    Range resend;    /* empty unless the server asks for this range again */
} Answer;

/* Returns true once there is an answer for the batch in flight, and false if it is still in
 * flight. If the batch was not stored, *trouble says why. */
MUST_USE bool uplink_wait(Uplink *uplink, int64_t timeout_ms, Answer *answer, GError **trouble);
