/* The spending that does not count towards a new surge, because a person or a finding has dealt
 * with it. Each allowance is for one API key or for the whole tenant, as its finding was.
 *
 * A finding settles the spending that it has counted, and no more. So after a freeze, a decision or
 * the end of a surge, the count starts again. An announced burst settles all of its time.
 *
 * A surge that a person accepts may go on at twice its busiest hour. A tenant's "this is mine"
 * holds for its stated time, and an hour that was still filling counts at most double. An
 * operator's decision holds until the surge ends, or until the mean has had 30 days to catch up,
 * and an hour that was still filling counts at the rate of its last minutes.
 *
 * For example, a key has spent $100 in a minute, and the tenant says that this is its own. The key
 * may go on at $400 an hour. The tenant's other keys gain nothing. */
#pragma once

#include "detection/detectors/history.h"
#include "model/finding.h"

typedef struct {
    const char *api_key; /* empty for the whole tenant */
    int64_t settled_ms;  /* earlier spending does not count */
    int64_t passed_ms;   /* a person has seen the earlier spending, and has let it pass */
    Wide accepted_hour;  /* the busiest hour of what is accepted now, or 0 */
    Wide accepted_burst; /* what a key may then spend all at once: twice the hour that was shown */
} Allowance;

typedef struct {
    Allowance tenant;
    GArray *keys;      /* of Allowance */
    int64_t latest_ms; /* of all `settled_ms` */
} Allowances;

/* `left_out` is one of the history's findings, or NULL. */
Allowances allowances_new(const History *history, int64_t now_ms, const Finding *left_out);
void allowances_clear(Allowances *allowances);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Allowances, allowances_clear)

void allowances_settle(Allowances *allowances, const char *api_key, int64_t until_ms);

/* The instants are the later of the key's and the tenant's. What is accepted is the key's own. */
Allowance allowances_of_key(const Allowances *allowances, const char *api_key);

Wide allowance_per_ms(Allowance allowance);

/* A surge is over once it has not grown for this long. */
#define SURGE_LAPSE_MS DAY_MS

/* Whether a current surge still waits for an answer or for its freeze. */
bool surge_is_pending(const Finding *finding, int64_t now_ms);

/* Whether a current surge has had its freeze, or was spared it, and that still stands. It then
 * takes in whatever its key or tenant spends, since a gateway may be slow to refuse them. */
bool surge_is_contained(const History *history, const Finding *finding, int64_t now_ms);
