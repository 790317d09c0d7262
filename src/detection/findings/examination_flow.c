#include "detection/findings/examination_flow.h"

#include "base/interval_set.h"
#include "detection/detectors/callers_flow.h"
#include "detection/detectors/counted_usage_flow.h"
#include "detection/detectors/detectors.h"
#include "detection/detectors/histories_flow.h"
#include "detection/detectors/likely_causes.h"
#include "detection/detectors/likely_causes_flow.h"
#include "detection/findings/rules_flow.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/ingest/sender_clocks_sql.h"
#include "model/name.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/currency_flow.h"

enum {
    PROMPT_GROWTH_PERCENT = 10
};

typedef struct {
    Context *context;
    const char *tenant;
    GArray *findings; /* all of the tenant's, as they should become */
    GArray *changes;  /* of FindingChange, one for each; their findings are filled in at the end */
} Examiner;

static int64_t version_of(const GArray *findings)
{
    int64_t version = 0;
    for (guint i = 0; i < findings->len; i++)
        version += g_array_index(findings, Finding, i).revision;
    return version;
}

static Examiner examiner_start(Context *context, const char *tenant)
{
    Examiner examiner = {context, tenant, store_list_findings_of(context->store, tenant),
                         g_array_new(false, true, sizeof(FindingChange))};
    g_array_set_size(examiner.changes, examiner.findings->len);
    for (guint i = 0; i < examiner.findings->len; i++)
        g_array_index(examiner.changes, FindingChange, i).was_stopped_by_breaker =
            text_equal(g_array_index(examiner.findings, Finding, i).spared, SPARED_BY_BREAKER);
    return examiner;
}

static Examination examiner_finish(Examiner *examiner)
{
    GStringChunk *strings = g_string_chunk_new(512);
    Examination result = {g_string_chunk_insert(strings, examiner->tenant),
                          version_of(examiner->findings),
                          g_array_new(false, false, sizeof(FindingChange)), strings};
    for (guint i = 0; i < examiner->changes->len; i++) {
        FindingChange change = g_array_index(examiner->changes, FindingChange, i);
        Finding *finding = &change.finding;
        *finding = g_array_index(examiner->findings, Finding, i);
        const char **texts[] = {&finding->kind,      &finding->tenant,    &finding->subject,
                                &finding->code,      &finding->arguments, &finding->cause,
                                &finding->details,   &finding->spared,    &finding->comment,
                                &finding->closed_by, &finding->api_key};
        for (size_t j = 0; change.update != INCIDENT_UNCHANGED && j < G_N_ELEMENTS(texts); j++)
            *texts[j] = g_string_chunk_insert(strings, *texts[j]);
        if (change.update != INCIDENT_UNCHANGED)
            g_array_append_val(result.changes, change);
        if (change.is_counted && !result.counted)
            result.counted = counted_usage_read(examiner->context, examiner->tenant, strings);
    }
    g_array_unref(examiner->findings);
    g_array_unref(examiner->changes);
    return result;
}

/* Clears the open findings that clear in this way, lie in the range, and are shown by no signal. A
 * past burn rate is never evaluated again, so a finding that had one stays open. So does one whose
 * evidence could not be read. */
static void clear_unshown(const Examiner *examiner, Clearing clearing, Range range,
                          const GArray *signals)
{
    for (guint i = 0; i < examiner->findings->len; i++) {
        Finding *finding = &g_array_index(examiner->findings, Finding, i);
        if (finding->state != FINDING_OPEN || finding->burning_ms ||
            detector_of(finding)->clears != clearing ||
            !range_equal(range_hull(range, finding->span), range) ||
            incident_is_shown(finding, signals) ||
            store_has_skipped_near(examiner->context->store, finding->span))
            continue;
        finding->state = FINDING_CLEARED;
        g_array_index(examiner->changes, FindingChange, i).update = INCIDENT_ENDED;
    }
}

/* What one array of signals has done to a finding. */
typedef struct {
    IncidentUpdate update;
    const Signal *source; /* the signal whose figures the finding should show, or NULL */
} Outcome;

static int64_t greatest_clock_lag_ms(Store *store)
{
    g_autoptr(GArray) clocks = store_list_skewed_clocks(store);
    int64_t lag_ms = 0;
    for (guint i = 0; i < clocks->len; i++)
        lag_ms = MAX(lag_ms, -g_array_index(clocks, SenderClock, i).skew_ms);
    return lag_ms;
}

/* Fills in the finding's sentence, cause and amount at risk. The amount covers the finding's whole
 * span, so it may only fall if the history includes that span and its baseline. */
static void describe(Context *context, Finding *finding, Outcome outcome, const History *history)
{
    const Signal *signal = outcome.source;
    bool is_of_use = history && history->days; /* an invoice's history has no days */
    /* Reading evidence is slow, so a finding that is still growing keeps its likely cause. */
    bool keeps_cause = is_of_use && outcome.update < INCIDENT_ESCALATES && signal &&
                       signal->window.to_ms >= context->now_ms;
    if (signal) {
        const Finding *seen = &signal->finding;
        g_autofree char *arguments = signal_arguments(signal, history);
        finding->code = seen->code;
        finding->api_key = store_keep_text(context->store, seen->api_key);
        finding->arguments = store_keep_text(context->store, arguments);
        finding->cause = keeps_cause ? finding->cause : seen->cause;
        finding->details = keeps_cause ? finding->details : seen->details;
        finding->amount_at_risk = is_of_use ? finding->amount_at_risk : seen->amount_at_risk;
    }
    if (signal && signal->finding.counted_ms) {
        int64_t lag_ms = greatest_clock_lag_ms(context->store);
        finding->clock_lag_ms = MAX(finding->clock_lag_ms, lag_ms);
    }
    if (signal && is_of_use && !keeps_cause)
        likely_causes_find(context, signal, finding);
    if (is_of_use && (finding->state == FINDING_OPEN || !finding->id)) {
        int64_t amount_at_risk = incident_amount_at_risk(finding, history);
        bool is_whole =
            finding->span.from_ms >= history_day(history, 0).from_ms + BASELINE_DAYS * DAY_MS;
        finding->amount_at_risk =
            is_whole ? amount_at_risk : MAX(finding->amount_at_risk, amount_at_risk);
    }
}

/* A burn's sentence is about its busiest hour, so it keeps up with the amount at risk. */
static bool is_busiest_hour(const Finding *known, const Signal *signal, const History *history)
{
    const Finding *seen = &signal->finding;
    return history && signal->is_burn && known->state == FINDING_OPEN &&
           known->measure == seen->measure && known->level == 0 &&
           signal->value >= series_peak(&history->use[seen->measure], known->span, BURN_MS,
                                        history->abuse, signal->value + 1);
}

/* `history` is NULL for the signals of the fleet. */
static void add_signals(const Examiner *examiner, const GArray *signals, const History *history)
{
    g_autoptr(GArray) outcomes = g_array_new(false, true, sizeof(Outcome));
    for (guint i = 0, position; i < signals->len; i++) {
        const Signal *signal = &g_array_index(signals, Signal, i);
        const Finding *seen = &signal->finding;
        IncidentUpdate update =
            incident_add_signal(examiner->findings, signal, examiner->context->now_ms, &position);
        g_array_set_size(examiner->changes, examiner->findings->len);
        g_array_set_size(outcomes, examiner->findings->len);
        FindingChange *change = &g_array_index(examiner->changes, FindingChange, position);
        if (update >= INCIDENT_ESCALATES && seen->severity >= change->severity) {
            change->severity = seen->severity;
            change->response = seen->response;
        }
        change->update = MAX(change->update, update);
        Outcome *own = &g_array_index(outcomes, Outcome, position);
        own->update = MAX(own->update, update);
        change->is_counted |= seen->counted_ms != 0;
        const Finding *known = &g_array_index(examiner->findings, Finding, position);
        if (seen->severity >= known->severity &&
            (update >= INCIDENT_WORSENS || is_busiest_hour(known, signal, history)))
            own->source = signal;
    }
    for (guint i = 0; i < outcomes->len; i++)
        if (g_array_index(outcomes, Outcome, i).update != INCIDENT_UNCHANGED)
            describe(examiner->context, &g_array_index(examiner->findings, Finding, i),
                     g_array_index(outcomes, Outcome, i), history);
}

/* Drops the signals that a blocking finding already explains, such as a silence during a gap. */
static void drop_explained(const Examiner *examiner, GArray *signals)
{
    for (guint i = 0; i < examiner->findings->len; i++) {
        const Finding *known = &g_array_index(examiner->findings, Finding, i);
        if (known->state != FINDING_OPEN || !finding_blocks(known))
            continue;
        for (guint j = signals->len; j-- > 0;) {
            const Finding *seen = &g_array_index(signals, Signal, j).finding;
            if (g_strcmp0(detector_of(seen)->explained_by, known->kind) == 0 &&
                range_touches(seen->span, known->span))
                g_array_remove_index(signals, j);
        }
    }
}

/* High use is not put down to real work while a surge in it points to a leaked key. */
static void share_leaked_cause(const Examiner *examiner, const Finding *surge)
{
    for (guint i = 0; i < examiner->findings->len; i++) {
        Finding *other = &g_array_index(examiner->findings, Finding, i);
        if (other->state != FINDING_OPEN || !text_equal(other->cause, LIKELY_REAL_WORK) ||
            !range_touches(other->span, surge->span))
            continue;
        g_autofree char *details = likely_causes_replace(other, LIKELY_LEAKED_KEY);
        other->details = store_keep_text(examiner->context->store, details);
        FindingChange *change = &g_array_index(examiner->changes, FindingChange, i);
        change->update = MAX(change->update, INCIDENT_CONTINUES);
    }
}

static void share_causes(const Examiner *examiner)
{
    for (guint i = 0; i < examiner->findings->len; i++) {
        const Finding *surge = &g_array_index(examiner->findings, Finding, i);
        if (text_equal(surge->kind, FINDING_SURGE) && text_equal(surge->cause, LIKELY_LEAKED_KEY) &&
            (surge->state == FINDING_OPEN || surge->state == FINDING_CONFIRMED))
            share_leaked_cause(examiner, surge);
    }
}

/* A finding that only grows a little is left to the slower scans, whose work each change would make
 * stale. */
static void detect_due_surge(const History *history, int64_t now_ms, GArray *signals)
{
    detect_surge(history, now_ms, signals);
    for (guint i = signals->len; i-- > 0;) {
        const Signal *signal = &g_array_index(signals, Signal, i);
        if (!signal->joins || signal->is_renewed)
            continue;
        const Finding *known = &g_array_index(history->findings, Finding, signal->joins - 1);
        if ((Wide)100 * (signal->finding.amount_at_risk - known->amount_at_risk) <
            (Wide)PROMPT_GROWTH_PERCENT * MIN(known->amount_at_risk, known->exposure_limit))
            g_array_remove_index(signals, i);
    }
}

/* Usage before the billing start may be worth a look, but freezes nobody and holds no invoice. */
static void spare_unbilled(const Tariff *tariff, GArray *signals)
{
    for (guint i = 0; i < signals->len; i++) {
        Finding *seen = &g_array_index(signals, Signal, i).finding;
        if (seen->span.to_ms > tariff->billed_from_ms)
            continue;
        seen->severity = SEVERITY_LOW;
        seen->response = RESPONSE_REVIEW;
    }
}

static void examine_days(const Examiner *examiner, const Scan *scan, const TenantProfile *profile,
                         Range range)
{
    Context *context = examiner->context;
    const Zone *zone = profile->account.calendar.zone;
    int64_t now_ms = context->now_ms;
    range = (Range){zone_day(zone, range.from_ms).from_ms, zone_day(zone, range.to_ms - 1).to_ms};
    Range reach = {range.from_ms - HISTORY_REACH_MS, MIN(range.to_ms, now_ms + 1)};
    g_auto(History) history = history_of(context, profile, reach.to_ms - 1);
    history.is_breaker_open = scan->is_breaker_open;
    history.unattributed_tokens = &scan->unattributed_tokens;
    history.findings = examiner->findings;
    g_auto(StoredCallers) callers = {0};
    stored_callers_start(&callers, context, &history);
    history_read(context, &history, reach);
    history_leave_out_abuse(context->store, &history, examiner->findings);
    const GArray *running =
        scan->fleet.running ? g_hash_table_lookup(scan->fleet.running, examiner->tenant) : NULL;
    if (running)
        g_array_append_vals(history.running, running->data, running->len);
    history_finish(&history, reach);

    bool is_live = scan->kind <= SCAN_LIVE && range.to_ms >= now_ms;
    g_autoptr(GArray) signals = g_array_new(false, false, sizeof(Signal));
    if (scan->kind == SCAN_SURGES)
        detect_due_surge(&history, now_ms, signals);
    else if (is_live)
        detectors_check_now(&history, now_ms, signals);
    if (scan->kind > SCAN_BURN) {
        detectors_check_days(&history, range, now_ms, is_live, signals);
        drop_explained(examiner, signals);
        clear_unshown(examiner, CLEARS_WITH_DAYS, range, signals);
    }
    for (guint i = 0; i < signals->len; i++)
        likely_causes_check_doubling(context, &g_array_index(signals, Signal, i));
    spare_unbilled(history.tariff, signals);
    add_signals(examiner, signals, &history);
    share_causes(examiner);
}

/* An interval set of the scan's own range, and the spans of the blocking findings that may clear.
 */
static GArray *time_to_evaluate(const Examiner *examiner, const Scan *scan)
{
    GArray *intervals = interval_set_new();
    interval_set_add(intervals, scan->range);
    for (guint i = 0; scan->kind > SCAN_BURN && i < examiner->findings->len; i++) {
        const Finding *finding = &g_array_index(examiner->findings, Finding, i);
        if (finding->state == FINDING_OPEN && finding_blocks(finding) &&
            detector_of(finding)->is_rechecked_while_blocking &&
            (scan->kind != SCAN_RANGE || range_touches(finding->span, scan->range)))
            interval_set_add(intervals, finding->span);
    }
    interval_set_normalize(intervals);
    return intervals;
}

static bool has_current_surge(const Context *context, const char *tenant)
{
    g_autoptr(GArray) open = store_list_open_findings(context->store, tenant);
    for (guint i = 0; i < open->len; i++)
        if (surge_is_current(&g_array_index(open, Finding, i), context->now_ms))
            return true;
    return false;
}

static bool has_been_frozen_lately(const Context *context, const char *tenant)
{
    g_autoptr(GArray) all = store_list_findings_of(context->store, tenant);
    for (guint i = 0; i < all->len; i++)
        if (g_array_index(all, Finding, i).counted_ms > context->now_ms - BASELINE_MS &&
            g_array_index(all, Finding, i).severity == SEVERITY_HIGH)
            return true;
    return false;
}

/* Whether a scan of the present rate needs the tenant's whole history. A busy tenant's last hour
 * always passes the floors, so it is also compared with a rough mean, unless a leak has raised
 * that. */
static bool has_recent_use(Context *context, const Scan *scan, const TenantProfile *profile)
{
    int64_t now_ms = context->now_ms;
    Range hour = {now_ms - BURN_MS, now_ms + 1};
    g_auto(History) history = history_of(context, profile, now_ms);
    history_read(context, &history, hour);
    history_finish(&history, hour);
    if (history_has_use(&history, hour) && has_current_surge(context, history.tenant->id))
        return true;
    if (scan->kind == SCAN_BURN)
        return detectors_may_detect_now(&history, now_ms);
    if (!detect_surge_is_possible(&history, now_ms))
        return false;
    if (has_been_frozen_lately(context, history.tenant->id))
        return true;
    g_auto(History) rough = history_of(context, profile, now_ms);
    Range reach = {now_ms - BASELINE_DAYS * DAY_MS, hour.to_ms};
    history_read(context, &rough, hour);
    history_read_whole_days(context, &rough, (Range){reach.from_ms, hour.from_ms});
    history_finish(&rough, reach);
    return detect_surge_is_possible(&rough, now_ms);
}

static void examine_fleet(const Examiner *examiner, const Scan *scan)
{
    g_autoptr(GArray) none = g_array_new(false, false, sizeof(Signal));
    const GArray *signals = g_hash_table_lookup(scan->fleet.signals, examiner->tenant);
    signals = signals ? signals : none;
    clear_unshown(examiner, CLEARS_WITH_FLEET_AT_ANY_AGE, ALL_TIME, signals);
    clear_unshown(examiner, CLEARS_WITH_FLEET, scan->range, signals);
    add_signals(examiner, signals, NULL);
}

Examination examination_of_tenant(Context *context, const Scan *scan, const char *tenant)
{
    g_auto(TenantProfile) profile = tenant_profile_load(context, tenant);
    bool is_payer = *tenant && !text_equal(tenant, UNATTRIBUTED);
    if (scan->kind <= SCAN_BURN && !(is_payer && has_recent_use(context, scan, &profile)))
        return (Examination){0};
    Examiner examiner = examiner_start(context, tenant);
    if (scan->kind > SCAN_BURN)
        examine_fleet(&examiner, scan);
    g_autoptr(GArray) intervals = time_to_evaluate(&examiner, scan);
    for (guint i = 0; is_payer && i < intervals->len; i++)
        examine_days(&examiner, scan, &profile, g_array_index(intervals, Range, i));
    return examiner_finish(&examiner);
}

Examination examination_of_invoice(Context *context, const Document *invoice)
{
    const char *tenant = invoice->tenant;
    const Zone *zone = context_zone(context, invoice->timezone);
    Examiner examiner = examiner_start(context, tenant);
    g_autoptr(GArray) rules = rules_of(context, tenant);
    History history = {&(Tenant){tenant}, &context->settings, tenant_currency(context, tenant),
                       &(Calendar){zone}, .rules = rules};
    g_autoptr(GArray) signals = g_array_new(false, false, sizeof(Signal));
    detectors_check_invoice(&history, invoice->range, invoice->total, signals);
    clear_unshown(&examiner, CLEARS_WITH_INVOICE, invoice->range, signals);
    add_signals(&examiner, signals, &history);
    return examiner_finish(&examiner);
}

bool examination_is_current(Store *store, const Examination *examination)
{
    g_autoptr(GArray) findings = store_list_findings_of(store, examination->tenant);
    return version_of(findings) == examination->version;
}

void examination_clear(Examination *examination)
{
    g_clear_pointer(&examination->changes, g_array_unref);
    g_clear_pointer(&examination->counted, g_array_unref);
    g_clear_pointer(&examination->strings, g_string_chunk_free);
}
