#include "detection/findings/detection_flow.h"

#include "accounts/receivables/account_flow.h"
#include "detection/detectors/counted_usage_flow.h"
#include "detection/detectors/detectors.h"
#include "detection/detectors/histories_flow.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/ingest/sender_clocks_sql.h"
#include "metering/live/arrivals_flow.h"
#include "metering/live/backfills_flow.h"
#include "platform/db/state.h"
#include "platform/db/transaction.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

/* A live pass evaluates yesterday again, in case data has arrived late. */
#define LIVE_MS (2 * DAY_MS)

#define BREAKER_WINDOW_MS HOUR_MS

enum {
    TENANTS_PER_TRANSACTION = 100
};

typedef struct {
    Context *context;
    Scan scan;
    GPtrArray *tenants;
    GArray *examinations; /* those that change anything */
    guint first;          /* the first tenant or examination of this transaction */
    bool may_freeze;
    Responses responses; /* of this transaction */
} Pass;

static void pass_clear(Pass *pass)
{
    fleet_clear(&pass->scan.fleet);
    series_clear(&pass->scan.unattributed_tokens);
    g_ptr_array_unref(pass->tenants);
    g_array_unref(pass->examinations);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Pass, pass_clear)

static void add_tenant(const Pass *pass, GHashTable *seen, const char *tenant)
{
    if (g_hash_table_add(seen, (char *)tenant))
        g_ptr_array_add(pass->tenants, g_strdup(tenant));
}

static void list_blocked_tenants(const Pass *pass)
{
    g_autoptr(GArray) open = store_list_open_findings(pass->context->store, NULL);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < open->len; i++)
        if (finding_blocks(&g_array_index(open, Finding, i)))
            add_tenant(pass, seen, g_array_index(open, Finding, i).tenant);
}

static void list_spending_tenants(const Pass *pass)
{
    const Context *context = pass->context;
    g_autoptr(GArray) open = store_list_open_findings(context->store, NULL),
                      active =
                          store_list_tenants_with_events(context->store, context->now_ms - BURN_MS);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < open->len; i++)
        if (surge_is_current(&g_array_index(open, Finding, i), context->now_ms))
            add_tenant(pass, seen, g_array_index(open, Finding, i).tenant);
    for (guint i = 0; i < active->len; i++)
        add_tenant(pass, seen, g_array_index(active, const char *, i));
}

/* When the breaker's finding was last closed: 0 if there is none, and NEVER_MS while one is open.
 */
static int64_t breaker_closed_ms(const Context *context)
{
    int64_t closed_ms = 0;
    g_autoptr(GArray) general = store_list_findings_of(context->store, "");
    for (guint i = 0; context->settings.freeze_breaker_tenants > 0 && i < general->len; i++) {
        const Finding *finding = &g_array_index(general, Finding, i);
        if (text_equal(finding->kind, FINDING_BREAKER))
            closed_ms =
                MAX(closed_ms, finding->state == FINDING_OPEN ? NEVER_MS : finding->closed_ms);
    }
    return closed_ms;
}

static bool load_scan(void *data, GError **error G_GNUC_UNUSED)
{
    Pass *pass = data;
    Store *store = pass->context->store;
    if (pass->scan.kind == SCAN_BLOCKS) {
        list_blocked_tenants(pass);
    } else if (pass->scan.kind == SCAN_SURGES) {
        list_spending_tenants(pass);
    } else {
        g_autoptr(GArray) tenants = store_list_tenants(store, "");
        g_ptr_array_add(pass->tenants, g_strdup(""));
        for (guint i = 0; i < tenants->len; i++)
            g_ptr_array_add(pass->tenants, g_strdup(g_array_index(tenants, Tenant, i).id));
    }
    pass->scan.is_breaker_open = breaker_closed_ms(pass->context) == NEVER_MS;
    if (pass->scan.kind > SCAN_BURN && pass->tenants->len > 0) {
        pass->scan.fleet = fleet_scan(pass->context, pass->scan.range);
        pass->scan.unattributed_tokens = history_read_unattributed_tokens(store);
    }
    return true;
}

static bool examine_some(void *data, GError **error G_GNUC_UNUSED)
{
    const Pass *pass = data;
    for (guint i = pass->first; i < MIN(pass->first + TENANTS_PER_TRANSACTION, pass->tenants->len);
         i++) {
        Examination examination =
            examination_of_tenant(pass->context, &pass->scan, pass->tenants->pdata[i]);
        if (examination.changes && examination.changes->len > 0)
            g_array_append_val(pass->examinations, examination);
        else
            examination_clear(&examination);
    }
    return true;
}

/* The set of tenants that this pass would freeze. `only_new` leaves out those that the breaker has
 * stopped before. */
static GHashTable *about_to_freeze(const Pass *pass, bool only_new)
{
    GHashTable *tenants = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < pass->examinations->len; i++) {
        const Examination *examination = &g_array_index(pass->examinations, Examination, i);
        for (guint j = 0; j < examination->changes->len; j++) {
            const FindingChange *change = &g_array_index(examination->changes, FindingChange, j);
            if (change->response == RESPONSE_FREEZE &&
                !(only_new && change->was_stopped_by_breaker))
                g_hash_table_add(tenants, (char *)examination->tenant);
        }
    }
    return tenants;
}

static bool check_breaker(void *data, GError **error G_GNUC_UNUSED)
{
    Pass *pass = data;
    Context *context = pass->context;
    int64_t limit = context->settings.freeze_breaker_tenants;
    lock_findings(context->store);
    int64_t closed_ms = breaker_closed_ms(context);
    int64_t since_ms = MAX(closed_ms, context->now_ms - BREAKER_WINDOW_MS);
    pass->may_freeze = closed_ms != NEVER_MS;
    g_autoptr(GHashTable) tenants = about_to_freeze(pass, true);
    g_autoptr(GArray) frozen = store_list_frozen_since(context->store, since_ms);
    for (guint i = 0; i < frozen->len; i++)
        g_hash_table_add(tenants, g_array_index(frozen, char *, i));
    if (!pass->may_freeze || limit == 0 || g_hash_table_size(tenants) <= limit)
        return true;
    pass->may_freeze = false;
    g_autofree char *arguments =
        words_arguments("count", decimal_format(g_hash_table_size(tenants), 1, 0).text, "limit",
                        decimal_format(limit, 1, 0).text);
    Finding breaker = finding_blank(FINDING_BREAKER, "", (Range){since_ms, context->now_ms + 1});
    breaker.code = "finding.breaker";
    breaker.arguments = arguments;
    breaker.severity = SEVERITY_HIGH;
    finding_raise(context, &breaker, finding_notice_codes(&breaker));
    return true;
}

/* If a person or another pass has changed a tenant's findings meanwhile, it is examined again. A
 * pass that can freeze skips the tenant instead, so that the next pass checks the breaker first. */
static bool respond_to_some(void *data, GError **error G_GNUC_UNUSED)
{
    Pass *pass = data;
    Context *context = pass->context;
    pass->responses = (Responses){0};
    lock_findings(context->store);
    for (guint i = pass->first;
         i < MIN(pass->first + TENANTS_PER_TRANSACTION, pass->examinations->len); i++) {
        const Examination *examination = &g_array_index(pass->examinations, Examination, i);
        if (examination_is_current(context->store, examination)) {
            response_apply(context, examination, pass->may_freeze, &pass->responses);
        } else if (pass->scan.kind > SCAN_LIVE) {
            g_auto(Examination) again =
                examination_of_tenant(context, &pass->scan, examination->tenant);
            response_apply(context, &again, false, &pass->responses);
        }
    }
    return true;
}

static bool expire(void *data, GError **error G_GNUC_UNUSED)
{
    Context *context = data;
    int64_t days = context->settings.finding_expiry_days;
    backfills_expire(context);
    arrivals_expire(context);
    counted_usage_expire(context);
    store_expire_sender_clocks(context->store, context->now_ms);
    lock_findings(context->store);
    g_autoptr(GArray) open = store_list_open_findings(context->store, NULL);
    for (guint i = 0; days > 0 && i < open->len; i++) {
        Finding *finding = &g_array_index(open, Finding, i);
        bool is_question =
            finding->severity == SEVERITY_MEDIUM && finding->response == RESPONSE_ASK;
        if ((finding->severity == SEVERITY_LOW || is_question) && !finding_blocks(finding) &&
            MAX(MAX(finding->escalated_ms, finding->reopened_ms), finding->span.to_ms) <=
                context->now_ms - days * DAY_MS)
            response_close_finding(context, finding, FINDING_EXPIRED);
    }
    return true;
}

static Range range_of(ScanKind kind, Range range, int64_t now_ms)
{
    Range past = {INSTANT_MIN_MS, now_ms};
    return kind == SCAN_BLOCKS  ? NO_TIME
           : kind == SCAN_RANGE ? range_overlap(range, past)
                                : (Range){now_ms - (kind == SCAN_LIVE ? LIVE_MS : 1), now_ms};
}

bool detection_run(Context *context, ScanKind kind, Range range, Responses *responses,
                   GError **error)
{
    Store *store = context->store;
    /* One tenant's lost segment must not stop the detectors for all. Reconciliation reports it. */
    G_GNUC_UNUSED g_autoptr(SegmentSkipping) skipping = segment_skipping_begin(store, SKIP_ANY);
    g_auto(Pass) pass = {context,
                         {kind, range_of(kind, range, context->now_ms)},
                         g_ptr_array_new_with_free_func(g_free),
                         g_array_new(false, false, sizeof(Examination))};
    g_array_set_clear_func(pass.examinations, (GDestroyNotify)examination_clear);
    if (!store_read(store, load_scan, &pass, error))
        return false;
    for (; pass.first < pass.tenants->len; pass.first += TENANTS_PER_TRANSACTION)
        if (!store_read(store, examine_some, &pass, error))
            return false;
    g_autoptr(GHashTable) freezing = about_to_freeze(&pass, false);
    if (g_hash_table_size(freezing) > 0 && !store_write(store, check_breaker, &pass, error))
        return false;
    for (pass.first = 0; pass.first < pass.examinations->len;
         pass.first += TENANTS_PER_TRANSACTION) {
        if (pass.first > 0)
            store_let_others_write();
        if (!store_write(store, respond_to_some, &pass, error))
            return false;
        responses->raised += pass.responses.raised;
        responses->escalated += pass.responses.escalated;
        responses->cleared += pass.responses.cleared;
        responses->frozen += pass.responses.frozen;
        responses->released += pass.responses.released;
    }
    return kind != SCAN_LIVE || store_write(store, expire, context, error);
}

typedef struct {
    Store *store;
    bool is_set;
} RecountCounter;

static bool read_counter(void *data, GError **error G_GNUC_UNUSED)
{
    RecountCounter *counter = data;
    counter->is_set = store_get_counter(counter->store, RECOUNT_COUNTER);
    return true;
}

bool detection_wants_reconciliation(Context *context, bool *is_due, GError **error)
{
    RecountCounter counter = {context->store};
    bool is_read = store_read(context->store, read_counter, &counter, error);
    *is_due = counter.is_set;
    return is_read;
}

bool detection_find_blocking(Context *context, const Document *document, Finding *blocking)
{
    lock_findings(context->store);
    if (!document_is_correction(document)) {
        g_auto(Examination) examination = examination_of_invoice(context, document);
        response_apply(context, &examination, false, &(Responses){0});
    }
    g_autoptr(GArray) open = store_list_open_findings(context->store, document->tenant);
    Range billed = account_billed_part(context, document->tenant, document->range);
    for (guint i = 0; i < open->len; i++) {
        *blocking = g_array_index(open, Finding, i);
        if (finding_holds_documents(blocking) &&
            (range_touches(blocking->span, billed) || text_equal(blocking->code, REVIEW_LOOKALIKE)))
            return true;
    }
    return false;
}
