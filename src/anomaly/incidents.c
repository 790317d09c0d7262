#include "anomaly/incidents.h"

/* A burn that was not seen for this long, and is seen again, has flared up. */
#define LAPSE_MS HOUR_MS

enum {
    GROWTH_PERCENT = 125
};

/* A day above the baseline and a spike are two degrees of one incident. */
static const char *family_of(const Finding *finding)
{
    return text_equal(finding->kind, FINDING_BASELINE) ? FINDING_SPIKE : finding->kind;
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
        if (belongs(signal, finding) &&
            (finding_blocks(&signal->finding) || !finding_blocks(finding)))
            return true;
    }
    return false;
}

static bool has_grown(const Finding *known, const Finding *seen)
{
    return known->measure == seen->measure && 100 * seen->level > GROWTH_PERCENT * known->level;
}

static bool has_flared_up(const Finding *known, const Signal *signal, int64_t now_ms)
{
    bool is_accepted = known->state == FINDING_DISMISSED || known->state == FINDING_PLANNED;
    /* An hour's sum takes an hour to show all of a new rate. */
    return (now_ms - known->escalated_ms > BURN_MS && has_grown(known, &signal->finding)) ||
           (!is_accepted && now_ms - known->burning_ms > LAPSE_MS);
}

static bool escalates(const Finding *known, const Signal *signal, int64_t now_ms)
{
    const Finding *seen = &signal->finding;
    if (signal->is_planned)
        return false;
    if (seen->severity > known->severity || (finding_blocks(seen) && !finding_blocks(known)))
        return true;
    if (text_equal(seen->kind, FINDING_SPIKE) && text_equal(known->kind, FINDING_BASELINE))
        return true;
    if (signal->is_burn)
        return seen->severity > known->last_severity || has_flared_up(known, signal, now_ms);
    /* A person has let one figure pass, and the rest of its day or month, but not any figure. */
    return known->state != FINDING_OPEN && finding_blocks(seen) && signal->rule &&
           has_grown(known, seen) &&
           !(signal->window.from_ms <= known->closed_ms &&
             known->closed_ms <= signal->window.to_ms);
}

static News go_on(Finding *known, const Signal *signal, int64_t now_ms)
{
    const Finding *seen = &signal->finding;
    Range span = range_hull(known->span, seen->span);
    bool is_open = known->state == FINDING_OPEN;
    bool worsens = known->measure == seen->measure && text_equal(known->kind, seen->kind) &&
                   signal->is_burn == (known->burning_ms != 0) && seen->level > known->level;
    News news = worsens && is_open && seen->severity >= known->severity         ? NEWS_WORSENS
                : worsens || signal->is_burn || !range_equal(span, known->span) ? NEWS_LASTS
                                                                                : NEWS_NONE;
    /* Slow growth must add up to an escalation, so a burn's level follows only its first hour. */
    if (worsens && (!signal->is_burn || now_ms - known->escalated_ms <= BURN_MS))
        known->level = seen->level;
    known->span = span;
    known->burning_ms = signal->is_burn ? now_ms : known->burning_ms;
    return news;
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
    known->level = seen->level;
    known->measure = seen->measure;
    known->escalated_ms = now_ms;
    known->burning_ms = signal->is_burn ? now_ms : known->burning_ms;
}

News incident_take(GArray *findings, const Signal *signal, int64_t now_ms, guint *position)
{
    for (*position = findings->len; (*position)-- > 0;) {
        Finding *known = &g_array_index(findings, Finding, *position);
        if (!belongs(signal, known))
            continue;
        /* What goes on after an announced burst is an incident of its own. */
        bool was_planned =
            known->state == FINDING_PLANNED && text_equal(known->spared, SPARED_BY_BURST);
        if (was_planned && !signal->is_planned && !signal->rule)
            continue;
        if (!escalates(known, signal, now_ms))
            return go_on(known, signal, now_ms);
        if (known->state != FINDING_OPEN)
            break;
        escalate(known, signal, now_ms);
        return NEWS_ESCALATES;
    }
    Finding raised = signal->finding;
    raised.raised_ms = now_ms;
    raised.last_severity = raised.severity;
    raised.escalated_ms = now_ms;
    raised.burning_ms = signal->is_burn ? now_ms : 0;
    raised.state = signal->is_planned ? FINDING_PLANNED : FINDING_OPEN;
    raised.closed_ms = signal->is_planned ? now_ms : 0;
    *position = findings->len;
    g_array_append_val(findings, raised);
    return NEWS_RAISED;
}
