/* The likely cause of high use: real work, a leaked API key, or use that is counted twice.
 *
 * A leaked key is suspected if at least 80% of the use is on an API key that is new to the tenant,
 * on a model that is new to it, or on one of its several keys. For example, a tenant used keys A
 * and B last week, and 90% of a spike is on key C: the clue is "new_key".
 *
 * Double counting is suspected if the evidence cannot account for a large part of the use. Such a
 * spike is the operator's problem, so it does not freeze the tenant. */
#pragma once

#include "detection/detectors/shares.h"
#include "detection/detectors/signal.h"

/* A tenant's use in some time. Keys and models are of token events, and the rest of GPU time. */
typedef struct {
    Shares sessions, nodes, gpu_models, keys, models;
} UseBreakdown;

UseBreakdown use_breakdown_new(void);
void use_breakdown_clear(UseBreakdown *use);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(UseBreakdown, use_breakdown_clear)

/* The models of its token events or, if it has none, of its GPUs. */
const Shares *use_breakdown_models(const UseBreakdown *use);

/* Whether likely_causes_explain() will look at the tenant's earlier use. */
bool likely_causes_may_be_leak(const Finding *finding);

/* Sets the finding's cause, and returns its details, which the caller frees. `earlier` has the API
 * keys and, under `models`, all the models that the tenant used before. */
char *likely_causes_explain(Finding *finding, const UseBreakdown *use, const UseBreakdown *earlier);

/* Gives a finding another cause, and returns its details with that, which the caller frees. */
char *likely_causes_replace(Finding *finding, const char *cause);

/* What the evidence says of a signal's window. */
typedef struct {
    Wide event_tokens;     /* in stored events; for a signal on tokens */
    Wide gpu_time;         /* billed, in milligpu-milliseconds; for any other signal */
    Wide unseen_milligpus; /* of leases that name GPUs which no agent has seen; likewise */
} DoublingEvidence;

/* Whether likely_causes_lower_if_doubled() will look at the evidence. */
bool likely_causes_may_be_doubled(const Signal *signal);

/* The tokens that stored events must account for, or 0 if the signal is not about tokens. */
Wide likely_causes_tokens(const Signal *signal);

/* Keeps a high signal or a question from the tenant, if its use seems to be counted twice: events
 * account for less than two thirds of its tokens, or unseen GPUs for more than a quarter of its GPU
 * time. */
void likely_causes_lower_if_doubled(Signal *signal, DoublingEvidence evidence);
