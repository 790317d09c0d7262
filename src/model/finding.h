/* A finding: one incident that a person should know of. detection/detectors/detector_table.h lists
 * the kinds, and incidents.h beside it explains the life of a finding. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"

/* The one kind that is raised outside detection: reconciliation or billing needs a person. */
#define FINDING_BOOKS "books"

/* Spending far above the expected. The tenant is asked about it, and can be credited for it. */
#define FINDING_SURGE "surge"

/* A surge's code says why it was raised or frozen. */
#define SURGE_ASKED "finding.surge"
#define SURGE_AT_LIMIT "finding.surge_at_limit"
#define SURGE_ON_NEW_MODEL "finding.surge_on_new_model"
#define SURGE_ON_NEW_KEY "finding.surge_on_new_key"
#define SURGE_FROM_NEW_NETWORK "finding.surge_from_new_network"

/* The code of the one finding that holds its tenant's documents whatever their month. */
#define REVIEW_LOOKALIKE "review.lookalike"
/* The code of the finding for a price whose tenant is unknown, and looks like another. */
#define REVIEW_LOOKALIKE_PRICE "review.lookalike_price"

/* The subject of the built-in rule on a day's use. */
#define RULE_DAILY_LIMIT "daily_card_hours"

/* The likely causes. */
#define LIKELY_REAL_WORK "real_work"
#define LIKELY_DOUBLE_COUNTING "double_counting"
#define LIKELY_LEAKED_KEY "leaked_key"
#define LIKELY_DATA_LOSS "data_loss"
#define LIKELY_QUIET "quiet"
#define LIKELY_UNKNOWN "unknown"

/* The reasons why a finding that called for a freeze did not freeze its tenant. */
#define SPARED_BY_EXEMPTION "exempt"
#define SPARED_BY_SETTING "notify_only"
#define SPARED_BY_THRESHOLD "threshold"
#define SPARED_AS_NEW "new_tenant"
#define SPARED_BY_BURST "burst"
#define SPARED_BY_BREAKER "breaker"

#define AT_RISK_UNKNOWN INT64_C(-1)

typedef enum {
    SEVERITY_LOW,
    SEVERITY_MEDIUM,
    SEVERITY_HIGH,
} Severity;

typedef enum {
    RESPONSE_REVIEW,
    RESPONSE_BLOCK, /* puts the tenant's invoice on hold */
    RESPONSE_FREEZE,
    RESPONSE_CORRECT, /* the count is corrected without a person */
    RESPONSE_ASK,     /* the tenant is asked whether the use is its own */
} Response;

typedef enum {
    FINDING_OPEN,
    FINDING_CONFIRMED,
    FINDING_DISMISSED,
    FINDING_PLANNED,
    FINDING_EXPIRED,
    FINDING_CLEARED, /* the data no longer shows it */
} FindingState;

/* Each ends with NULL. */
extern const char *const severity_names[SEVERITY_HIGH + 2],
    *const response_names[RESPONSE_ASK + 2], *const finding_state_names[FINDING_CLEARED + 2];

typedef struct {
    int64_t id;       /* 0 until it is stored */
    int64_t revision; /* counts up at each change */
    const char *kind;
    const char *tenant;  /* empty if it concerns no tenant */
    const char *subject; /* what tells two incidents of one kind apart, such as a rule or a node */
    Range span;
    int64_t severity, response, state;
    const char *code, *arguments; /* its sentence in the catalogue, with the figures */
    const char *cause;
    const char *details; /* more arguments: the sessions, nodes and keys, and a clue to the cause */
    const char *spared;  /* why it did not freeze, or empty */
    int64_t amount_at_risk; /* in the minor unit, or AT_RISK_UNKNOWN */
    Wide level;             /* the worst figure so far, other than a burn rate */
    int64_t measure;        /* of `level` */
    int64_t raised_ms, escalated_ms;
    int64_t last_severity; /* the severity of the signal that last escalated it */
    Wide escalated_level;  /* the figure at that time; a burn rate, once it has had one */
    int64_t burning_ms;    /* when its burn rate was last seen, or 0 */
    int64_t reopened_ms;   /* or 0 */
    int64_t closed_ms;
    const char *closed_by, *comment; /* empty unless a person closed it */

    /* Only a surge has these. Its amount at risk is the spending above the expected, and its level
     * is its busiest hour. */
    const char *api_key;       /* the one that it is on, or empty if it is the whole tenant's */
    int64_t expected_amount;   /* of that API key or tenant in the span, in the minor unit */
    int64_t exposure_limit;    /* in the minor unit */
    int64_t accepted_until_ms; /* if the tenant has said that the use is its own; else 0 */
    int64_t counted_ms;        /* when its figures were taken */
    int64_t clock_lag_ms;      /* the most that any sender's clock was behind during it */
} Finding;

/* Returns a low, open finding with empty text. */
Finding finding_blank(const char *kind, const char *tenant, Range span);

/* Time in which a tenant is expected to use far more than usual. */
typedef struct {
    const char *tenant;
    Range span;
    const char *comment;
} Burst;

/* A message in the inbox of a tenant or, if that is empty, of the operators. */
typedef struct {
    int64_t position;
    const char *tenant;
    int64_t time_ms, finding, severity;
    const char *code, *arguments;
    int64_t read_ms; /* 0 while it is unread */
} Notice;
