#include "invoicing/reconcile/unclosed_months_flow.h"

#include "accounts/receivables/account_flow.h"
#include "detection/findings/response_flow.h"
#include "invoicing/reconcile/unclosed_months.h"
#include "metering/evidence/segment_skipping_sql.h"
#include "metering/live/usage_flow.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/raise_finding_flow.h"
#include "platform/tenants/tenants_sql.h"

#define REVIEW_UNCLOSED "review.unclosed"

typedef struct {
    Month month;
    char *first_tenant;
    int64_t tenant_count;
} UnclosedMonth;

typedef struct {
    Context *context;
    GArray *closed; /* of ClosedMonth, while the snapshot lasts */
    Month last_closed, last_final, current;
    GArray *months; /* of UnclosedMonth */
} Search;

static void unclosed_month_clear(gpointer month)
{
    g_free(((UnclosedMonth *)month)->first_tenant);
}

static UnclosedMonth *find_month(const GArray *months, const char *period)
{
    for (guint i = 0; i < months->len; i++)
        if (text_equal(month_format(g_array_index(months, UnclosedMonth, i).month).text, period))
            return &g_array_index(months, UnclosedMonth, i);
    return NULL;
}

static void count_tenant(const Search *search, Month month, const char *tenant)
{
    UnclosedMonth *known = find_month(search->months, month_format(month).text);
    if (known)
        known->tenant_count++;
    else
        g_array_append_vals(search->months, &(UnclosedMonth){month, g_strdup(tenant), 1}, 1);
}

/* A closing leaves out the tenants for whom the month was not yet over. */
static bool is_closed(const Search *search, Month month, Range range)
{
    ShortText period = month_format(month);
    for (guint i = 0; i < search->closed->len; i++) {
        const ClosedMonth *closed = &g_array_index(search->closed, ClosedMonth, i);
        if (text_equal(closed->period, period.text))
            return closed->closed_ms >= range.to_ms;
    }
    return false;
}

static bool may_be_billed(Context *context, const Usage *usage)
{
    if (usage->quantity == 0 || !meter_is_resource(usage->meter))
        return usage->quantity != 0;
    g_auto(Account) account = account_load_prices(context, usage->tenant);
    return price_book_has_meter(account.tariff.prices, usage->meter);
}

bool tenant_has_billable_usage(Context *context, const char *tenant, Range range)
{
    range = account_billed_part(context, tenant, range);
    if (range_is_empty(range))
        return false;
    g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, false);
    usage_read_tumbling(context, tenant, range, tally);
    const GPtrArray *rows = tally_rows(tally, NULL);
    for (guint i = 0; rows && i < rows->len; i++)
        if (may_be_billed(context, rows->pdata[i]))
            return true;
    return !rows; /* There are no rows if a sum overflowed. */
}

static bool has_unbilled_usage(Context *context, const char *tenant, Month month, Range range)
{
    if (!tenant_has_billable_usage(context, tenant, range))
        return false;
    /* After a change of time zone, a neighbouring invoice may have billed a part of the range. */
    g_auto(Account) account = account_load(context, tenant);
    Range own = calendar_month(&account.calendar, month);
    return !account_invoice(&account, month) &&
           (range_equal(own, range) || tenant_has_billable_usage(context, tenant, own));
}

static void search_tenant(const Search *search, const Tenant *tenant)
{
    Context *context = search->context;
    Range extent = usage_extent(context, tenant->id);
    if (range_is_empty(extent))
        return;
    Calendar calendar = {context_zone(context, tenant->timezone)};
    Month first = MAX(calendar_month_at(&calendar, extent.from_ms), search->last_final + 1),
          last = calendar_month_at(&calendar, extent.to_ms - 1);
    for (Month month = first; month <= last; month++) {
        Range range = calendar_month(&calendar, month);
        if (month_is_overlooked(month, search->last_closed, search->current) &&
            !is_closed(search, month, range) &&
            has_unbilled_usage(context, tenant->id, month, range))
            count_tenant(search, month, tenant->id);
    }
}

static bool search_tenants(void *data, GError **error G_GNUC_UNUSED)
{
    Search *search = data;
    Store *store = search->context->store;
    G_GNUC_UNUSED g_autoptr(SegmentSkipping) skipping = segment_skipping_begin(store, SKIP_ANY);
    g_autoptr(GArray) closed = search->closed = store_list_closed_months(store);
    if (closed->len > 0 && !month_parse(g_array_index(closed, ClosedMonth, closed->len - 1).period,
                                        &search->last_closed, NULL))
        return true;
    search->last_final = store_last_final_month(store);
    search->current = calendar_month_at(&(Calendar){zone_utc()}, search->context->now_ms);
    g_autoptr(GArray) tenants = store_list_tenants(store, "");
    for (guint i = 0; i < tenants->len; i++)
        if (!text_equal(g_array_index(tenants, Tenant, i).id, UNATTRIBUTED))
            search_tenant(search, &g_array_index(tenants, Tenant, i));
    return true;
}

static bool is_reported(const GArray *findings, const char *period, const char *arguments)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (text_equal(finding->code, REVIEW_UNCLOSED) && text_equal(finding->subject, period) &&
            (finding->state == FINDING_OPEN ||
             (finding->state != FINDING_CLEARED && text_equal(finding->arguments, arguments))))
            return true;
    }
    return false;
}

static bool update_findings(void *data, GError **error G_GNUC_UNUSED)
{
    const Search *search = data;
    Context *context = search->context;
    lock_findings(context->store);
    g_autoptr(GArray) findings = store_list_findings_of(context->store, "");
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->state == FINDING_OPEN && text_equal(finding->code, REVIEW_UNCLOSED) &&
            !find_month(search->months, finding->subject))
            response_close_finding(context, finding, FINDING_CLEARED);
    }
    for (guint i = 0; i < search->months->len; i++) {
        const UnclosedMonth *month = &g_array_index(search->months, UnclosedMonth, i);
        ShortText period = month_format(month->month);
        g_autofree char *arguments =
            words_arguments("period", period.text, "first", month->first_tenant, "count",
                            decimal_format(month->tenant_count, 1, 0).text);
        if (is_reported(findings, period.text, arguments))
            continue;
        Finding finding = finding_blank(
            FINDING_BOOKS, "", calendar_month(&(Calendar){context->settings.zone}, month->month));
        finding.code = REVIEW_UNCLOSED;
        finding.arguments = arguments;
        finding.subject = period.text;
        finding.severity = SEVERITY_MEDIUM;
        finding_raise(context, &finding, notice_general_codes(&finding));
    }
    return true;
}

bool unclosed_months_update_findings(Context *context, GError **error)
{
    g_autoptr(GArray) months = g_array_new(false, false, sizeof(UnclosedMonth));
    g_array_set_clear_func(months, unclosed_month_clear);
    Search search = {context, .months = months};
    return store_read(context->store, search_tenants, &search, error) &&
           store_write(context->store, update_findings, &search, error);
}
