#include "invoicing/documents/close_flow.h"

#include "accounts/receivables/session_terms_flow.h"
#include "accounts/receivables/settlement_flow.h"
#include "accounts/receivables/wallets_sql.h"
#include "base/interval_set.h"
#include "invoicing/documents/issuing_flow.h"
#include "invoicing/documents/remarks_flow.h"
#include "metering/evidence/evidence_source_flow.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/recount/recount.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

enum {
    TENANTS_PER_TRANSACTION = 100
};

typedef struct {
    Account account; /* only while the snapshot lasts */
    RatedMonth rated;
    guint position; /* of its Closing */
    bool needs_writing;
} Bill;

typedef struct {
    Context *context;
    Month month;
    bool replaces_void;
    int64_t epoch;
    const Unreadable *unreadable;
    GArray *closings;
    GPtrArray *bills;
    GHashTable *by_tenant;
    guint first;   /* of the bills of this transaction */
    bool outdated; /* a tenant's month has new bounds, and must be rated again */
} Billing;

static void bill_free(gpointer data)
{
    Bill *bill = data;
    account_clear(&bill->account);
    rating_clear(&bill->rated.rating);
    g_free(bill);
}

static Closing *closing_of(const Billing *billing, const Bill *bill)
{
    return &g_array_index(billing->closings, Closing, bill->position);
}

static bool has_document(const Account *account, const char *period)
{
    for (guint i = 0; i < account->documents->len; i++)
        if (text_equal(g_array_index(account->documents, Document, i).period, period))
            return true;
    return false;
}

static void start_bill(Billing *billing, const char *tenant, int64_t closed_ms)
{
    Context *context = billing->context;
    Bill bill = {account_load_as_of(context, tenant, billing->epoch),
                 .position = billing->closings->len};
    Range range = calendar_month(&bill.account.calendar, billing->month);
    int64_t ready_ms = range.to_ms + context->settings.late_tolerance_seconds * SECOND_MS;
    bill.needs_writing = has_document(&bill.account, month_format(billing->month).text);
    g_clear_pointer(&bill.account.documents, g_array_unref);
    Closing closing = {g_strdup(tenant), billing->month};
    if (closed_ms < ready_ms && !bill.needs_writing) {
        if (!text_equal(tenant, UNATTRIBUTED))
            closing_conclude(&closing, CLOSED_TOO_EARLY,
                             instant_format(ready_ms, bill.account.calendar.zone).text);
        account_clear(&bill.account);
    } else {
        bill.rated = (RatedMonth){billing->epoch, rating_new(&bill.account.tariff, range),
                                  billing->replaces_void};
        Bill *kept = g_memdup2(&bill, sizeof bill);
        g_ptr_array_add(billing->bills, kept);
        g_hash_table_insert(billing->by_tenant, closing.tenant, kept);
    }
    g_array_append_val(billing->closings, closing);
}

static void rate_use(const Use *use, void *by_tenant)
{
    Bill *bill = g_hash_table_lookup(by_tenant, use->tenant);
    if (bill)
        rating_add(&bill->rated.rating, use);
}

static bool was_compared_without(const Unreadable *unreadable, const SkippedSegment *segment)
{
    for (guint i = 0; i < unreadable->segments->len; i++)
        if (g_array_index(unreadable->segments, SkippedSegment, i).position == segment->position)
            return true;
    return false;
}

/* A segment that was lost after the comparison may have anyone's usage. */
static bool lacks_evidence(const Billing *billing, const Bill *bill, const GArray *skipped)
{
    Range range = rating_range(&bill->account.tariff, bill->rated.rating.period);
    for (guint i = 0; i < skipped->len; i++) {
        const SkippedSegment *segment = &g_array_index(skipped, SkippedSegment, i);
        if (range_touches(segment->covers, range) &&
            !was_compared_without(billing->unreadable, segment))
            return true;
    }
    const GArray *times = g_hash_table_lookup(billing->unreadable->times_by_tenant,
                                              closing_of(billing, bill)->tenant);
    return times && interval_set_touches(times, range);
}

static void skip_bill(const Billing *billing, Bill *bill)
{
    closing_conclude(closing_of(billing, bill), CLOSED_UNREADABLE, NULL);
    bill->needs_writing = false;
    account_clear(&bill->account);
}

static void finish_bill(Billing *billing, Bill *bill)
{
    Context *context = billing->context;
    Closing *closing = closing_of(billing, bill);
    Rating *rating = &bill->rated.rating;
    g_auto(MonthTerms) terms =
        account_month_terms(context, &bill->account, billing->month, billing->epoch);
    rating_finish(rating, terms);
    closing->remarks = remarks_on_month(context, &bill->account, rating->billed, rating->lines);
    if (rating->lines->len > 0 && text_equal(closing->tenant, UNATTRIBUTED))
        closing->closed = CLOSED_UNATTRIBUTED;
    else
        bill->needs_writing |= rating->lines->len > 0;
    account_clear(&bill->account);
}

static bool rate_month(void *data, GError **error G_GNUC_UNUSED)
{
    Billing *billing = data;
    Store *store = billing->context->store;
    int64_t closed_ms = store_month_closed_ms(store, month_format(billing->month).text);
    if (billing->month <= store_last_final_month(store)) /* Retention may just have run. */
        return true;
    g_autoptr(GArray) tenants = store_list_tenants(store, "");
    for (guint i = 0; i < tenants->len; i++)
        start_bill(billing, g_array_index(tenants, Tenant, i).id, closed_ms);
    if (billing->bills->len == 0)
        return true;

    Range range = NO_TIME;
    g_autoptr(SessionTerms) sessions =
        session_terms_new(store, month_in_any_zone(billing->month), billing->epoch);
    for (guint i = 0; i < billing->bills->len; i++) {
        Rating *rating = &((Bill *)billing->bills->pdata[i])->rated.rating;
        rating->sessions = session_terms_source(sessions);
        range = range_hull(range, rating_range(&rating->tariff, rating->period));
    }
    g_autoptr(GArray) intervals = interval_set_new();
    interval_set_add(intervals, range);
    StoredEvidence evidence = {store, billing->epoch};
    g_autoptr(SegmentSkipping) skipping = segment_skipping_begin(store, SKIP_DAMAGED);
    g_autoptr(Recount) recount = recount_new(evidence_source(&evidence), intervals);
    recount_range(recount, range, rate_use, billing->by_tenant);
    for (guint i = 0; i < billing->bills->len; i++) {
        Bill *bill = billing->bills->pdata[i];
        if (lacks_evidence(billing, bill, skipping->skipped))
            skip_bill(billing, bill);
        else
            finish_bill(billing, bill);
    }
    return true;
}

static bool issue_some(void *data, GError **error G_GNUC_UNUSED)
{
    Billing *billing = data;
    /* The amounts are known by now. Only the snapshot of a new finding may read a segment. */
    G_GNUC_UNUSED g_autoptr(SegmentSkipping) skipping =
        segment_skipping_begin(billing->context->store, SKIP_DAMAGED);
    lock_findings(billing->context->store); /* A freeze takes its locks in this order too. */
    guint end = MIN(billing->first + TENANTS_PER_TRANSACTION, billing->bills->len);
    for (guint i = billing->first; i < end; i++) {
        const Bill *bill = billing->bills->pdata[i];
        if (bill->needs_writing &&
            !issuing_issue_month(billing->context, &bill->rated, closing_of(billing, bill)))
            billing->outdated = true;
    }
    return true;
}

static bool expire_grants(void *data, GError **error G_GNUC_UNUSED)
{
    const Billing *billing = data;
    Store *store = billing->context->store;
    g_autoptr(GArray) tenants = store_list_grantees(store, month_in_any_zone(billing->month));
    for (guint i = 0; i < tenants->len; i++) {
        account_lock_months(store, g_array_index(tenants, const char *, i));
        settlement_expire_grants(billing->context, g_array_index(tenants, const char *, i));
    }
    return true;
}

static bool bill_once(Billing *billing, GError **error)
{
    g_autoptr(GPtrArray) bills = billing->bills = g_ptr_array_new_with_free_func(bill_free);
    g_autoptr(GHashTable) by_tenant = g_hash_table_new(g_str_hash, g_str_equal);
    billing->by_tenant = by_tenant;
    Store *store = billing->context->store;
    if (!store_read(store, rate_month, billing, error))
        return false;
    for (; billing->first < bills->len; billing->first += TENANTS_PER_TRANSACTION) {
        if (!store_write(store, issue_some, billing, error))
            return false;
        store_let_others_write();
    }
    return store_write(store, expire_grants, billing, error);
}

/* Before a month is rated again. The new attempt reports every other outcome afresh. */
static void keep_only_issued(GArray *closings, guint first)
{
    for (guint i = closings->len; i-- > first;)
        if (g_array_index(closings, Closing, i).closed != CLOSED_ISSUED)
            g_array_remove_index(closings, i);
}

bool close_bill_month(Context *context, Month month, bool replaces_void, int64_t epoch,
                      const Unreadable *unreadable, GArray *closings, GError **error)
{
    for (guint first = closings->len;; keep_only_issued(closings, first)) {
        Billing billing = {context, month, replaces_void, epoch, unreadable, closings};
        if (!bill_once(&billing, error))
            return fail_within(error, "billing %s: ", month_format(month).text);
        if (!billing.outdated)
            return true;
    }
}
