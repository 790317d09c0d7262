/* The table of detectors: one row for each kind of finding. detectors.h explains the columns.
 * Detectors run in the order of the rows. Only detectors.c includes this file, which is why it has
 * no guard: once for the rows, and once for the list of kinds. */
// clang-format off

DETECTOR(FINDING_SPIKE,
    .messages = {"finding.spike", "finding.burn", "finding.long_burn"},
    .detect_day = detect_spike,
    .detect_now = detect_burn,
    .may_detect_now = detect_burn_is_possible,
    .clears = CLEARS_WITH_DAYS,
    .returns_if_worse = true,
    .leaves_baseline_if_confirmed = true,
    .may_be_leaked_key = true,
    .hold_remedy = "remedy.doubled")

DETECTOR(FINDING_SURGE,
    .messages = {SURGE_ASKED, SURGE_AT_LIMIT, SURGE_ON_NEW_MODEL, SURGE_ON_NEW_KEY,
                 SURGE_FROM_NEW_NETWORK},
    .detect_now = detect_surge,
    .may_detect_now = detect_surge_is_possible,
    .clears = CLEARS_NEVER,
    .chooses_its_finding = true,
    .leaves_baseline_if_confirmed = true,
    .hold_remedy = "remedy.doubled")

DETECTOR(FINDING_BASELINE,
    .messages = {"finding.baseline"},
    .detect_day = detect_baseline_departure,
    .needs_whole_day = true,
    .clears = CLEARS_WITH_DAYS,
    .milder_form_of = FINDING_SPIKE,
    .returns_if_worse = true,
    .leaves_baseline_if_confirmed = true)

DETECTOR(FINDING_ZERO,
    .messages = {"finding.zero", "finding.zero_lost"},
    .detect_day = detect_silence,
    .needs_whole_day = true,
    .clears = CLEARS_WITH_DAYS,
    .is_rechecked_while_blocking = true,
    .explained_by = FINDING_GAP,
    .hold_remedy = "remedy.zero")

DETECTOR(FINDING_RULE,
    .messages = {"finding.rule", "finding.leased_excess"},
    .detect_day = detect_broken_rules,
    .clears = CLEARS_WITH_DAYS,
    .is_rechecked_while_blocking = true,
    .returns_if_worse = true,
    .keeps_span_when_closed = true,
    .blocks_when_freezing = true,
    .risks_all_spending = true,
    .hold_remedy = "remedy.rule")

DETECTOR(FINDING_INVOICE,
    .messages = {"finding.invoice"},
    .detect_invoice = detect_broken_invoice_rules,
    .clears = CLEARS_WITH_INVOICE,
    .returns_if_worse = true,
    .hold_remedy = "remedy.rule")

DETECTOR(FINDING_GAP,
    .messages = {"finding.gap", "finding.leased_gap"},
    .detect_fleet = detect_gaps,
    .clears = CLEARS_WITH_FLEET_AT_ANY_AGE,
    .requests_batches_again = true,
    .released_only_by = "gaps resolve",
    .remedy = "remedy.gap")

DETECTOR(FINDING_MISMATCH,
    .messages = {"mismatch."},
    .detect_fleet = detect_mismatches,
    .clears = CLEARS_WITH_FLEET)

DETECTOR(FINDING_SKEW,
    .messages = {"finding.fast_clock", "finding.slow_clock"},
    .detect_fleet = detect_skewed_senders,
    .clears = CLEARS_WITH_FLEET_AT_ANY_AGE,
    .remedy = "remedy.skew")

/* findings/detection_flow.c raises it. */
DETECTOR(FINDING_BREAKER,
    .messages = {"finding.breaker"},
    .clears = CLEARS_NEVER,
    .title = "notice.breaker",
    .remedy = "remedy.breaker")

/* Any module raises it, with raise_review(). */
DETECTOR(FINDING_BOOKS,
    .messages = {"review."},
    .clears = CLEARS_NEVER)
