/* The rules of docs/owners.md for matching allocations with leases. They are written here a second
 * time on purpose: this file must share no rule with metering/live/attribution.c, so that a mistake
 * in either shows as a difference. */
#pragma once

#include "metering/recount/declarations.h"
#include "metering/recount/survey.h"

typedef struct MatchingRules MatchingRules;

/* Borrows both, which must be complete. */
MatchingRules *matching_rules_new(const Declarations *declarations, const Survey *survey);
void matching_rules_free(MatchingRules *rules);

typedef struct {
    Payers payers;
    const LeaseRecord *lease; /* that it belongs to, or NULL */
    bool is_duplicate;        /* another source outranks it, so not even its samples count */
    bool is_billed;           /* its own GPU time is billed */
} Match;

/* Matches the start of a piece of the stretch, and cuts the piece where the answer may change. */
Match matching_rules_attribute(const MatchingRules *rules, const Stretch *stretch, Range *piece);
