/* A change is one thing that an operator did to usage or terms, such as loading a file. It is what
 * `changes undo` takes back.
 *
 * All that a change stores can be found again. Its evidence is signed in one run, its rows of terms
 * carry its id, and for each value that it overwrites the old one is kept. */
#pragma once

#include "base/instant.h"

#define CHANGE_PRICES "prices"
#define CHANGE_CONTRACTS "contracts"
#define CHANGE_ALIASES "aliases"
#define CHANGE_COSTS "costs"
#define CHANGE_TENANTS "tenants"
#define CHANGE_BILLING_START "billing_start" /* of the store */
#define CHANGE_OWNERS "owners"
#define CHANGE_JOBS "jobs"
#define CHANGE_TOKENS "tokens"
#define CHANGE_EVENTS "events"
#define CHANGE_PROMETHEUS "prometheus"
#define CHANGE_AMENDMENT "amendment"
#define CHANGE_ASSIGNMENT "assignment"
#define CHANGE_CLASS "class"
#define CHANGE_RETRACTION "retraction"

typedef struct {
    int64_t id; /* from 1, in order of time */
    int64_t time_ms;
    const char *actor;
    const char *kind;             /* one of those above */
    const char *code, *arguments; /* its summary, as in model/words.h */
    int64_t run, epoch;
    Range span;          /* the time whose bills it can affect */
    int64_t final_month; /* the last month that was final when it was made, or 0 */
    int64_t undone_ms;   /* 0 while it stands */
    const char *undo_reason;
    int64_t is_waiting; /* for approval, and so not in force */
    int64_t digest;     /* of a guarded change's audit entries, by which a repeat is recognised */
} Change;

/* These fields of a ReplacedValue have a session as their subject. Any other is a tenant's. */
#define FIELD_OF_CLASS "class"
#define FIELD_OF_PAYER "payer"
/* The field of a tenant's id, which a change replaces by creating the tenant. */
#define FIELD_OF_ID "tenant"

/* A value that a change overwrote. A number is in decimal, as it is stored. */
typedef struct {
    const char *subject, *field;
    const char *old_value, *new_value;
    int64_t change_id;
} ReplacedValue;
