/* The outcomes of sending a batch to a server. Agents rely on these names
 * (docs/batch-format.md). */
#pragma once

#include <stdbool.h>

#define BATCH_ROUTE "/api/v1/batches"
#define BATCH_MEDIA_TYPE "application/vnd.gpumeter.batch"

/* Headers of a request with a batch. No signature covers them, and no bill depends on them. */
#define CLOCK_HEADER "Gpumeter-Clock"
#define TROUBLE_HEADER "Gpumeter-Trouble"
#define UNREAD_HEADER "Gpumeter-Unread"
#define INVENTORY_HEADER "Gpumeter-Gpus"

/* Headers of its reply. */
#define OUTCOME_HEADER "Gpumeter-Outcome"
#define BATCH_VERSION_HEADER "Gpumeter-Batch-Version" /* the highest that it reads; else 1 */
#define SKEW_HEADER "Gpumeter-Skew"
#define RESEND_HEADER "Gpumeter-Resend"

#define NODES_ROUTE "/api/v1/nodes"

typedef enum {
    OUTCOME_ACCEPTED,
    OUTCOME_REPLAY,
    OUTCOME_MALFORMED,
    OUTCOME_UNKNOWN_NODE,
    OUTCOME_BAD_SIGNATURE,
    OUTCOME_ALTERED,
    OUTCOME_INVALID,
    OUTCOME_SIMULATION_MISMATCH,
    OUTCOME_SEQUENCE_REUSED,
    OUTCOME_REVOKED_KEY,
    OUTCOME_COUNT,
} Outcome;

/* What the sender should do with its copy. */
typedef enum {
    ADVICE_RETRY,
    ADVICE_DISCARD,    /* it is stored */
    ADVICE_QUARANTINE, /* it will never be accepted, and must not delay later batches */
} Advice;

typedef struct {
    const char *name;
    unsigned http_status;
    Advice advice;
    const char *meaning;
} OutcomeFacts;

extern const OutcomeFacts outcomes[OUTCOME_COUNT];

/* An unknown outcome, such as a proxy's error page, means that the batch must be sent again. */
Advice advice_for(const char *outcome_name);
