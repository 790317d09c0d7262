#include "detection/detectors/incidents.h"
#include "detection/detectors/detectors.h"

/* A burn that is seen again after this long has returned. */
#define LAPSE_MS HOUR_MS

enum {
    GROWTH_PERCENT = 125
};

/* Kinds that are degrees of one incident share the name of the gravest. */
static const char *family_of(const Finding *finding)
{
    const char *graver = detector_of(finding)->milder_form_of;
    return graver ? graver : finding->kind;
}

static bool belongs(const Signal *signal, const Finding *finding)
{
    return finding->state != FINDING_CLEARED && range_touches(signal->reach, finding->span) &&
           text_equal(family_of(&signal->finding), family_of(finding)) &&
           text_equal(signal->finding.subject, finding->subject);
}

bool incident_is_shown(const Finding *finding, const GArray *signals)
{
    for (guint i = 0; i < signals->len; i++) {
        const Signal *signal = &g_array_index(signals, Signal, i);
        if (belongs(signal, finding) && range_touches(signal->finding.span, finding->span) &&
            (finding_blocks(&signal->finding) || !finding_blocks(finding)))
            return true;
    }
    return false;
}

static bool has_grown(const Finding *known, const Signal *signal, Wide before, Wide now)
{
    return known->measure == signal->finding.measure && 100 * now > GROWTH_PERCENT * before;
}

static bool burn_escalates(const Finding *known, const Signal *signal, int64_t now_ms)
{
    bool is_accepted = known->state == FINDING_DISMISSED || known->state == FINDING_PLANNED;
    return signal->finding.severity > known->last_severity ||
           (known->burning_ms && has_grown(known, signal, known->escalated_level, signal->value)) ||
           (!is_accepted && now_ms - known->burning_ms > LAPSE_MS);
}

/* Closing a finding accepts its figure, and the same rate for the rest of that day or month. */
static Wide accepted_level(const Finding *known, const Signal *signal)
{
    Range window = signal->window;
    Wide level = known->level;
    if (window.from_ms < known->closed_ms && known->closed_ms < window.to_ms &&
        known->span.from_ms < known->closed_ms && range_touches(window, known->span) &&
        !(signal->rule && signal->rule->window == RULE_WEEK))
        level = level * ((window.to_ms - window.from_ms) / MINUTE_MS + 1) /
                ((known->closed_ms - window.from_ms) / MINUTE_MS + 1);
    return MAX(level, known->burning_ms ? known->escalated_level * (DAY_MS / BURN_MS) : 0);
}

static bool escalates(const Finding *known, const Signal *signal, int64_t now_ms)
{
    const Finding *seen = &signal->finding;
    bool is_open = known->state == FINDING_OPEN, freezes = seen->response == RESPONSE_FREEZE;
    if (signal->is_planned)
        return false;
    if (signal->is_burn && known->state == FINDING_PLANNED && known->burning_ms &&
        known->measure == seen->measure)
        return has_grown(known, signal, known->escalated_level, signal->value);
    if (seen->severity > known->severity || (finding_blocks(seen) && !finding_blocks(known)) ||
        (is_open && freezes && *known->spared) ||
        g_strcmp0(detector_of(known)->milder_form_of, seen->kind) == 0)
        return true;
    if (signal->is_burn)
        return burn_escalates(known, signal, now_ms);
    if (is_open)
        return freezes && signal->rule &&
               has_grown(known, signal, known->escalated_level, seen->level);
    return detector_of(seen)->returns_if_worse &&
           has_grown(known, signal, accepted_level(known, signal), seen->level);
}

/* Joins a signal that does not escalate. A closed finding keeps the figure that was accepted. */
static IncidentUpdate extend(Finding *known, const Signal *signal, int64_t now_ms)
{
    const Finding *seen = &signal->finding;
    bool is_open = known->state == FINDING_OPEN;
    Range span = is_open || !detector_of(known)->keeps_span_when_closed
                     ? range_hull(known->span, seen->span)
                     : known->span;
    bool worsens = is_open && !signal->is_burn && known->measure == seen->measure &&
                   seen->level > known->level;
    bool lasts = worsens || signal->is_burn || !range_equal(span, known->span);
    /* Only the rate of GPU time is exact from the start. */
    if (signal->is_burn && known->measure == seen->measure && seen->measure != MEASURE_GPU_HOURS &&
        now_ms - known->raised_ms <= RATE_KNOWN_AFTER_MS &&
        seen->level <= RATE_ERROR_FACTOR * known->escalated_level)
        known->escalated_level = MAX(known->escalated_level, seen->level);
    known->span = span;
    known->level = worsens ? seen->level : known->level;
    known->burning_ms = signal->is_burn ? now_ms : known->burning_ms;
    if (worsens && seen->severity >= known->severity && text_equal(known->kind, seen->kind))
        return INCIDENT_WORSENS;
    return lasts ? INCIDENT_CONTINUES : INCIDENT_UNCHANGED;
}

static void escalate(Finding *known, const Signal *signal, int64_t now_ms)
{
    const Finding *seen = &signal->finding;
    if (seen->severity >= known->severity || finding_blocks(seen)) {
        known->severity = seen->severity;
        known->response = seen->response;
        known->spared = seen->spared;
    }
    known->span = range_hull(known->span, seen->span);
    known->kind = seen->kind;
    known->last_severity = seen->severity;
    known->level = !signal->is_burn                  ? seen->level
                   : known->measure == seen->measure ? known->level
                                                     : 0;
    known->escalated_level =
        signal->is_burn || !known->burning_ms ? seen->level : known->escalated_level;
    known->measure = seen->measure;
    known->escalated_ms = now_ms;
    known->burning_ms = signal->is_burn ? now_ms : known->burning_ms;
}

static Finding raised_by(const Signal *signal, int64_t now_ms)
{
    Finding raised = signal->finding;
    raised.level = 0;
    raised.raised_ms = now_ms;
    raised.state = signal->is_planned ? FINDING_PLANNED : FINDING_OPEN;
    raised.closed_ms = signal->is_planned ? now_ms : 0;
    escalate(&raised, signal, now_ms);
    raised.level = detector_of(&raised)->chooses_its_finding ? signal->peak : raised.level;
    return raised;
}

/* `escalated_level` follows the rate for an hour, because the last hour's sum lags behind it. */
static IncidentUpdate continue_surge(Finding *known, const Signal *signal, int64_t now_ms)
{
    const Finding *seen = &signal->finding;
    bool is_still_doubled =
        text_equal(seen->cause, LIKELY_DOUBLE_COUNTING) && seen->response == known->response;
    bool is_escalated = signal->is_renewed && !is_still_doubled;
    Wide busiest_hour =
        text_equal(known->api_key, seen->api_key) ? MAX(known->level, signal->peak) : signal->peak;
    if (is_escalated)
        escalate(known, signal, now_ms);
    else if (now_ms - known->escalated_ms <= BURN_MS)
        known->escalated_level = MAX(known->escalated_level, seen->level);
    known->span = seen->span;
    known->counted_ms = seen->counted_ms;
    known->level = busiest_hour;
    known->code = seen->code;
    known->cause = is_escalated ? seen->cause : known->cause;
    known->api_key = seen->api_key;
    known->amount_at_risk = seen->amount_at_risk;
    known->expected_amount = seen->expected_amount;
    known->exposure_limit = seen->exposure_limit;
    return is_escalated ? INCIDENT_ESCALATES : INCIDENT_WORSENS;
}

IncidentUpdate incident_add_signal(GArray *findings, const Signal *signal, int64_t now_ms,
                                   guint *position)
{
    if (signal->joins) {
        *position = signal->joins - 1;
        return continue_surge(&g_array_index(findings, Finding, *position), signal, now_ms);
    }
    bool may_join = !detector_of(&signal->finding)->chooses_its_finding;
    for (*position = findings->len; may_join && (*position)-- > 0;) {
        Finding *known = &g_array_index(findings, Finding, *position);
        /* Use that continues after an announced burst is a new incident. */
        bool was_planned =
            known->state == FINDING_PLANNED && text_equal(known->spared, SPARED_BY_BURST);
        if (!belongs(signal, known) || (was_planned && !signal->is_planned && !signal->rule))
            continue;
        if (!escalates(known, signal, now_ms))
            return extend(known, signal, now_ms);
        if (known->state != FINDING_OPEN)
            break;
        escalate(known, signal, now_ms);
        return INCIDENT_ESCALATES;
    }
    Finding raised = raised_by(signal, now_ms);
    *position = findings->len;
    g_array_append_val(findings, raised);
    return INCIDENT_RAISED;
}

int64_t incident_amount_at_risk(const Finding *finding, const History *history)
{
    if (detector_of(finding)->chooses_its_finding)
        return finding->amount_at_risk;
    Range span = range_overlap(finding->span, (Range){history_day(history, 0).from_ms, NEVER_MS});
    Wide used = series_sum(&history->use[MEASURE_AMOUNT], span), usual = 0;
    if (!detector_of(finding)->risks_all_spending)
        usual =
            history_baseline(history, MEASURE_AMOUNT, history_day_at(history, span.from_ms)).mean /
            (DAY_MS / SECOND_MS) * ((span.to_ms - span.from_ms) / SECOND_MS);
    return used == 0 && usual == 0 ? AT_RISK_UNKNOWN
                                   : measure_to_money(ABS(used - usual), history->currency);
}
