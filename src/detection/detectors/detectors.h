/* The detectors, and the columns of their table, detector_table.h.
 *
 * A detector is a plain function that appends what it sees to an array of Signal. It reads nothing
 * later than the time that it is given, so a backtest can replay the past through the same code.
 * Everything else that depends on the kind of a finding is a column of the table. */
#pragma once

#include "detection/detectors/fleet_facts.h"
#include "detection/detectors/signal.h"

/* The kinds of finding. They are stored, so they never change. finding.h has two more. */
#define FINDING_SPIKE "spike"
#define FINDING_BASELINE "baseline"
#define FINDING_ZERO "zero"
#define FINDING_RULE "rule"
#define FINDING_INVOICE "invoice" /* a rule on an invoice's total */
#define FINDING_GAP "gap"
#define FINDING_MISMATCH "mismatch"
#define FINDING_SKEW "skew"
#define FINDING_BREAKER "breaker"

/* One day of a tenant, in the tenant's time zone. */
typedef struct {
    guint number; /* in the history's days */
    Range so_far; /* the whole day, if it has ended */
    bool has_ended;
    bool can_freeze; /* it is today, and the scan is live */
} EvaluatedDay;

/* The four things that a detector can look at: a day, the present rate of use, an invoice's total
 * in the minor unit, and the nodes. For an invoice, the history has rules but no use. */
typedef void DayDetector(const History *history, EvaluatedDay day, GArray *signals);
typedef void RateDetector(const History *history, int64_t now_ms, GArray *signals);
typedef void InvoiceDetector(const History *history, Range month, int64_t total, GArray *signals);
typedef void FleetDetector(const FleetFacts *facts, GArray *signals);

DayDetector detect_spike, detect_baseline_departure, detect_silence, detect_broken_rules;
RateDetector detect_burn, detect_surge;
InvoiceDetector detect_broken_invoice_rules;
FleetDetector detect_gaps, detect_mismatches, detect_skewed_senders;

/* An open finding clears by itself when its time is evaluated again and no signal shows it. This
 * says which evaluation that is. */
typedef enum {
    CLEARS_NEVER,                 /* a person closes it, or it expires */
    CLEARS_WITH_DAYS,             /* a scan of the tenant's days that includes all of its time */
    CLEARS_WITH_INVOICE,          /* the next attempt to issue the invoice */
    CLEARS_WITH_FLEET,            /* a scan of the nodes that includes all of its time */
    CLEARS_WITH_FLEET_AT_ANY_AGE, /* any scan of the nodes */
} Clearing;

enum {
    DETECTOR_MESSAGES_MAX = 5
};

/* A row needs a kind, its messages, a way to detect and a way to clear. The rest may be left out.
 */
typedef struct {
    const char *kind;
    /* The catalogue codes of its sentences, which a test looks up in every language. One that ends
     * with a dot stands for all codes that begin so. */
    const char *messages[DETECTOR_MESSAGES_MAX];

    /* How it detects. A backtest runs detect_day and detect_now. */
    DayDetector *detect_day;
    bool needs_whole_day; /* detect_day waits until the day has ended */
    RateDetector *detect_now;
    /* Goes with detect_now. It has only the last hour's use, and says whether to load the rest. */
    bool (*may_detect_now)(const History *history, int64_t now_ms);
    InvoiceDetector *detect_invoice;
    FleetDetector *detect_fleet;

    /* When it clears. */
    Clearing clears;
    bool is_rechecked_while_blocking; /* every scan of days includes its days, however old */

    /* How its signals join findings; see incidents.h. */
    const char *milder_form_of;  /* an earlier row's kind: it is skipped on a day that has such a
                                    signal, and its finding can escalate to that kind */
    const char *explained_by;    /* a kind: while such a finding blocks, this is not raised too */
    bool returns_if_worse;       /* after it is closed, a figure a quarter worse raises a new one */
    bool keeps_span_when_closed; /* later signals do not lengthen a closed one */
    bool chooses_its_finding;    /* the signal says which it joins, and has all of its figures */

    /* What it means. */
    bool risks_all_spending; /* the amount at risk is not just the difference from the baseline */
    bool may_be_leaked_key;  /* the evidence is searched for signs of one */
    bool leaves_baseline_if_confirmed; /* its days no longer count as usual use */

    /* The response, beyond what the signal asks for. */
    bool blocks_when_freezing;    /* it also puts the invoice on hold */
    bool requests_batches_again;  /* if it blocks, its node is asked to resend that time */
    const char *released_only_by; /* if it blocks, this command takes the place of `findings
                                     resolve` */

    /* Catalogue codes for its notices, in place of the general ones. */
    const char *title;
    const char *remedy;
    const char *hold_remedy; /* the remedy if it blocks */
} Detector;

/* The first ends with a NULL kind. The second has the kinds alone, and ends with NULL. */
extern const Detector detectors[];
extern const char *const finding_kinds[];

/* A kind that the table lacks gets a row with every column left out. */
const Detector *detector_of(const Finding *finding);

/* Whether the finding's response is a block, with its snapshot and recovery. */
bool finding_blocks(const Finding *finding);

/* Whether it keeps its tenant's documents on hold while it is open: it blocks, or it is high. */
bool finding_holds_documents(const Finding *finding);

/* Each runs every detector of one sort. detectors_check_days() takes each day that touches the
 * range and has begun, and only a live check can freeze. */
bool detectors_may_detect_now(const History *history, int64_t now_ms);
void detectors_check_now(const History *history, int64_t now_ms, GArray *signals);
void detectors_check_days(const History *history, Range range, int64_t now_ms, bool is_live,
                          GArray *signals);
void detectors_check_invoice(const History *history, Range month, int64_t total, GArray *signals);
void detectors_check_fleet(const FleetFacts *facts, GArray *signals);

/* Whether the last hour has enough use for detect_burn() to look at it. */
bool detect_burn_is_possible(const History *history, int64_t now_ms);

/* Whether the last hour's spending is too high to wait for the next scan of days. */
bool detect_surge_is_possible(const History *history, int64_t now_ms);

/* Whether a finding is an open surge that is not over. */
bool surge_is_current(const Finding *finding, int64_t now_ms);

/* The setting or exemption that rules out a freeze for a surge, as a finding's `spared`; or empty.
 */
const char *surge_spared_by(const History *history, Range span);

/* How old spending can be and still be part of a surge. */
int64_t surges_reach_ms(const History *history, int64_t now_ms);

/* Whether nothing was used on a day, although there is a sign that the tenant was running. */
bool silence_day_is_lost(const History *history, guint day);
