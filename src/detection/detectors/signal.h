/* A signal is what one detector sees at one time. The signals of one incident join one finding. */
#pragma once

#include "detection/detectors/history.h"
#include "detection/detectors/rule.h"
#include "model/finding.h"

/* The subject of a spike, and of a day above its baseline. */
#define SUBJECT_HIGH_USE "high use"

typedef struct {
    Finding finding; /* as it would be raised; if its arguments are NULL, the figures supply them */
    Range reach;     /* it joins a finding of its kind and subject that touches this */
    bool is_burn;    /* it is of the last hour's rate */
    bool is_planned; /* it lies in an announced burst */

    /* The figures, in steps of the finding's measure: `value` was used in `window`. */
    Range window;
    Wide value, peak; /* a surge's peak is the busiest hour that its finding has not counted */
    Baseline baseline;
    const Rule *rule;

    /* Only a surge has these. It says itself which finding it joins. */
    guint joins;     /* one more than its position in the history's findings, or 0 to raise one */
    bool is_renewed; /* its response is due again, although it is no more severe */
    Wide tokens;     /* in the window */
} Signal;

/* A low signal that only asks for a review. It reaches a day to each side of its span. */
Signal signal_new(const char *kind, const char *tenant, Range span);

/* Makes the signal high, and has it freeze the tenant unless something rules that out. In that
 * case the finding's `spared` says what. */
void signal_freeze(Signal *signal, const History *history);

/* In an announced burst, high use is planned and no rule freezes. */
void signal_allow_for_bursts(Signal *signal, const History *history);

/* Returns the arguments of the signal's sentence, which the caller frees. */
char *signal_arguments(const Signal *signal, const History *history);

/* Nothing is raised for a difference of less than this. */
Wide signal_floor(const Settings *settings, Measure measure);

/* Whether a value is above `base` times a setting's factor. It is false if the setting is none. */
bool signal_is_above_multiple(Wide value, Wide base, int64_t factor_millionths);
