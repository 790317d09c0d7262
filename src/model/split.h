/* A split shares one owner's usage among several tenants. docs/owners.md states the rule.
 *
 * What is shared is always a range of whole things: the milliseconds of a span, or the tokens of a
 * request. Of the first N things, the first part takes its share, rounded down. Each later part
 * takes its share of what is left, and so the last takes the rest. A part's count in a range is the
 * difference between its counts at the two ends. So the parts add up to the whole, and cutting a
 * span in two changes no part's sum. At 60% and 40%, 1,000 ms are 600 and 400, wherever they lie.
 *
 * A split is stored as text, such as "grant-a=60,grant-b=40", with its tenants in order. Empty text
 * is no split. */
#pragma once

#include "base/decimal.h"
#include "base/instant.h"

enum {
    SPLIT_PERCENT_PLACES = 4,
    SPLIT_WHOLE = 1000000, /* in millionths */
    SPLIT_PARTS_MAX = 100,
};

/* A split's parts are adjacent, and one with no tenant follows them. Wherever a pointer to a part
 * is NULL, it means the whole. */
typedef struct {
    const char *tenant;
    int64_t millionths;
    int position; /* from 0 */
} SplitPart;

/* The text of a split. It sorts the array of SplitPart. The caller frees the result. */
char *split_format(GArray *parts);

/* Whether split_format() writes this text for shares that add up, of which this tenant's is first.
 */
bool split_is_valid(const char *split, const char *first_tenant);

/* The first part of a split, or NULL for none. Parts live as long as the process. */
const SplitPart *split_parts(const char *split);

/* The tenant's part, or NULL if it has none. */
const SplitPart *split_part_of(const char *split, const char *tenant);

/* How many of the things in [from, to) are this part's. */
Wide split_count(const SplitPart *part, Wide from, Wide to);

static inline int64_t split_length_ms(const SplitPart *part, Range span)
{
    return part ? (int64_t)split_count(part, span.from_ms, span.to_ms) : span.to_ms - span.from_ms;
}

/* A part of a level, such as a number of GPUs, rounded. Use it for estimates, and never for bills.
 */
static inline Wide split_scale(const SplitPart *part, Wide level)
{
    return part ? divide_rounded(level * part->millionths, SPLIT_WHOLE) : level;
}

/* Where an event's counts start in the range of things. It depends on the id, so that the odd
 * token does not always go to the same tenant. */
int64_t split_offset_of_event(const char *id);

ShortText split_percent(const SplitPart *part);

/* All that a part's counts depend on, without any name: the percentages up to its own, as in
 * "50,30". The caller frees it. The second function reads it back, or gives NULL. */
char *split_percents_up_to(const SplitPart *part);
const SplitPart *split_part_of_percents(const char *percents);

/* Who pays for something: one tenant, or all those of a split, of which `tenant` is the first. */
typedef struct {
    const char *tenant;
    const char *split; /* NULL or empty for none */
} Payers;

typedef struct {
    const char *tenant;
    const SplitPart *part;
} OnePayer;

static inline OnePayer payers_first(Payers payers)
{
    const SplitPart *first = text_is_empty(payers.split) ? NULL : split_parts(payers.split);
    return (OnePayer){first ? first->tenant : payers.tenant, first};
}

static inline OnePayer payers_next(OnePayer payer)
{
    return payer.part ? (OnePayer){payer.part[1].tenant, payer.part + 1} : (OnePayer){0};
}

#define FOR_EACH_PAYER(each, payers)                                                               \
    for (OnePayer each = payers_first(payers); (each).tenant; (each) = payers_next(each))

bool payers_include(Payers payers, const char *tenant);

/* Whether some tenant is among both. */
bool payers_overlap(Payers left, Payers right);

/* "acme", or "grant-a 60%, grant-b 40%". The caller frees it. */
char *payers_describe(Payers payers);
