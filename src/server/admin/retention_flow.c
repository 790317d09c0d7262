#include "server/admin/retention_flow.h"

#include <inttypes.h>

#include "accounts/receivables/account_flow.h"
#include "invoicing/reconcile/compare_flow.h"
#include "metering/evidence/archive.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/evidence/segment_content_sql.h"
#include "metering/live/usage_flow.h"
#include "metering/live/usage_sql.h"
#include "model/name.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/kernel/closed_months_sql.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/kernel/expired_time_sql.h"
#include "platform/kernel/known_time_sql.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/tenants_sql.h"
#include "server/admin/expiry_sql.h"
#include "server/admin/final_months_flow.h"

static Month month_at(int64_t instant_ms)
{
    return calendar_month_at(&(Calendar){zone_utc()}, CLAMP(instant_ms, 0, INSTANT_MAX_MS));
}

static char *obstacle_of_tenant(Context *context, const char *tenant, Month month)
{
    g_auto(Account) account = account_load(context, tenant);
    ShortText period = month_format(month);
    for (guint i = 0; i < account.documents->len; i++) {
        const Document *document = &g_array_index(account.documents, Document, i);
        if (!document_is_issued(document) && text_equal(document->period, period.text))
            return g_strdup_printf("a document of %s is on hold", tenant);
    }
    if (document_awaits_replacement(account.documents, period.text))
        return g_strdup_printf("the void invoice of %s has no replacement", tenant);
    Range range = tariff_billed_part(&account.tariff, calendar_month(&account.calendar, month));
    if (account_invoice(&account, month) || range_is_empty(range) ||
        (text_equal(tenant, UNATTRIBUTED) &&
         store_month_closed_ms(context->store, period.text) >= range.to_ms))
        return NULL;
    g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, false);
    usage_read_tumbling(context, tenant, range, tally);
    const GPtrArray *rows = tally_rows(tally, NULL);
    /* A closing bills nothing for a resource that has no price in force. */
    bool is_closed = store_month_closed_ms(context->store, period.text) >= range.to_ms,
         has_usage = !rows;
    for (guint i = 0; rows && i < rows->len; i++) {
        const Meter *meter = ((const Usage *)rows->pdata[i])->meter;
        has_usage |= !meter_is_resource(meter) ||
                     (!is_closed && price_book_has_meter(account.tariff.prices, meter));
    }
    return has_usage ? g_strdup_printf("%s has usage and no invoice", tenant) : NULL;
}

/* Why a month is not settled, or NULL. A finding of the kind `books` may concern any time. */
static char *obstacle_of(Context *context, Month month)
{
    Store *store = context->store;
    Range range = month_in_any_zone(month);
    g_autoptr(GArray) findings = store_list_open_findings(store, NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = &g_array_index(findings, Finding, i);
        if (text_equal(finding->kind, FINDING_BOOKS) || range_touches(finding->span, range))
            return g_strdup_printf("finding %" PRId64 " is open", finding->id);
    }
    g_autoptr(GArray) waiting = store_list_waiting(store, range);
    g_autoptr(GArray) changed = store_list_changed(store, EPOCH_LATEST);
    bool has_changed = waiting->len > 0;
    for (guint i = 0; i < changed->len; i++)
        has_changed |= range_touches(g_array_index(changed, Range, i), range);
    if (has_changed)
        return g_strdup("it has changed since the last `reconcile`");
    char *obstacle = NULL;
    g_autoptr(GArray) tenants = store_list_tenants(store, "");
    for (guint i = 0; !obstacle && i < tenants->len; i++)
        obstacle = obstacle_of_tenant(context, g_array_index(tenants, Tenant, i).id, month);
    return obstacle;
}

/* For each kind of data, the last month that may be removed now, or 0. */
typedef struct {
    Month fine_windows, keys, evidence;
} Plan;

typedef struct {
    Context *context;
    Retention *retention;
    Plan plan;
} Work;

static Month last_month_past_retention(const Context *context, int64_t kept_months)
{
    return kept_months ? month_at(context->now_ms - 12 * HOUR_MS) - (Month)kept_months - 1 : 0;
}

static Month if_new(Month month, int64_t gone_until_ms)
{
    return month > 0 && final_months_end_ms(month) > gone_until_ms ? month : 0;
}

static Plan without_months_removed(Store *store, Plan plan)
{
    return (Plan){if_new(plan.fine_windows, store_fine_windows_from_ms(store)),
                  if_new(plan.keys, store_duplicate_keys_from_ms(store)),
                  if_new(plan.evidence, store_totals_until_ms(store))};
}

static bool make_plan(void *data, GError **error)
{
    Work *work = data;
    Context *context = work->context;
    const Settings *settings = &context->settings;
    Store *store = context->store;
    if (!store_accepts_time(store, context->now_ms, error))
        return false;
    Plan old = without_months_removed(
        store, (Plan){month_at(context->now_ms - settings->fine_window_days * DAY_MS) - 1,
                      last_month_past_retention(context, settings->duplicate_key_months),
                      last_month_past_retention(context, settings->evidence_months)});
    int64_t gone_until_ms =
        old.evidence ? store_totals_until_ms(store)
        : old.keys   ? MIN(store_duplicate_keys_from_ms(store), store_fine_windows_from_ms(store))
                     : store_fine_windows_from_ms(store);
    Range in_use = compare_time_in_use(context);
    Month first = MAX(month_at(gone_until_ms + DAY_MS), month_at(in_use.from_ms - DAY_MS));
    Month settled = first - 1, last = MAX(old.fine_windows, MAX(old.keys, old.evidence));
    g_clear_pointer(&work->retention->obstacle, g_free);
    while (!range_is_empty(in_use) && settled < last && !work->retention->obstacle) {
        g_autofree char *why = obstacle_of(context, settled + 1);
        if (why)
            work->retention->obstacle =
                g_strdup_printf("%s is kept, because %s", month_format(settled + 1).text, why);
        else
            settled++;
    }
    /* Empty months stay until a month with usage goes, so that older history can still be imported.
     */
    if (range_is_empty(in_use) || settled < month_at(in_use.from_ms + DAY_MS))
        settled = 0;
    work->plan =
        without_months_removed(store, (Plan){MIN(old.fine_windows, settled), MIN(old.keys, settled),
                                             MIN(old.evidence, settled)});
    return true;
}

/* It plans again, because data may have arrived since the snapshot. */
static bool carry_out(void *data, GError **error)
{
    Work *work = data;
    Context *context = work->context;
    if (!make_plan(work, error))
        return false;
    if (work->plan.fine_windows)
        store_expire_fine_windows(context->store, final_months_end_ms(work->plan.fine_windows));
    if (work->plan.keys) {
        store_expire_duplicate_keys(context->store, final_months_end_ms(work->plan.keys));
        audit(context, "keys.expired", "period", month_format(work->plan.keys).text);
    }
    return !work->plan.evidence ||
           final_months_extend(context, work->plan.evidence, &work->retention->batches, error);
}

typedef struct {
    Store *store;
    int64_t position;
} Removal;

static bool forget_segment(void *data, GError **error G_GNUC_UNUSED)
{
    store_drop_segment(((Removal *)data)->store, ((Removal *)data)->position);
    return true;
}

/* A segment's file is removed before its row, so that a run which is cut off leaves no file behind.
 */
static bool remove_files(Store *store, GError **error)
{
    g_autofree char *folder = segments_folder(store_folder(store));
    g_autoptr(GArray) segments = store_read_segments(store, error);
    for (guint i = 0; segments && i < segments->len; i++) {
        const Segment *segment = &g_array_index(segments, Segment, i);
        if (segment->state == SEGMENT_EXPIRED &&
            !(archive_remove(folder, segment->name, error) &&
              (!*segment->place || archive_remove(segment->place, segment->name, error)) &&
              store_write_alongside(store, forget_segment, &(Removal){store, segment->position},
                                    error)))
            return false;
    }
    return segments != NULL;
}

static bool read_results(void *data, GError **error G_GNUC_UNUSED)
{
    const Work *work = data;
    work->retention->last_final_month = store_last_final_month(work->context->store);
    work->retention->duplicate_keys_from_ms = store_duplicate_keys_from_ms(work->context->store);
    work->retention->fine_windows_from_ms = store_fine_windows_from_ms(work->context->store);
    return true;
}

bool retention_apply(Context *context, Retention *retention, GError **error)
{
    Work work = {context, retention};
    return store_read(context->store, make_plan, &work, error) &&
           (!(work.plan.fine_windows || work.plan.keys || work.plan.evidence) ||
            store_write(context->store, carry_out, &work, error)) &&
           remove_files(context->store, error) &&
           store_read(context->store, read_results, &work, error);
}
