#include "detection/gaps/gaps_flow.h"

#include "accounts/pricing/rating.h"
#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/adjustments_sql.h"
#include "accounts/receivables/session_terms_flow.h"
#include "detection/gaps/estimates_flow.h"
#include "detection/gaps/outages_flow.h"
#include "metering/evidence/changed_days_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"

/* What the outage costs the account in a range of one month, or PRICE_MISSING. */
static int64_t amount_in(Context *context, const Account *account, const Outage *outage,
                         Range range)
{
    g_auto(Rating) rating = rating_new(&account->tariff, range);
    g_autoptr(SessionTerms) sessions = session_terms_new(context->store, NO_TIME, EPOCH_LATEST);
    rating.sessions = session_terms_source(sessions);
    /* A gap is only a part of its session, so a session's minimum and increment do not apply. */
    rating_skip_rounding(&rating);
    for (guint i = 0; i < outage->uses->len; i++) {
        const Use *use = &g_array_index(outage->uses, Use, i);
        if (text_equal(use->tenant, account->tenant.id))
            rating_add(&rating, use);
    }
    rating_finish(&rating, (MonthTerms){account->currency});
    for (guint i = 0; i < rating.lines->len; i++)
        if (g_array_index(rating.lines, Line, i).price_nanos < 0)
            return PRICE_MISSING;
    return rating.too_large ? PRICE_MISSING : rating.amount;
}

/* Works out the gap's tenant, GPU time and amount. */
static void price_gap(Context *context, const Outage *outage, SessionGap *gap)
{
    g_autoptr(GHashTable) tenants = g_hash_table_new(g_str_hash, g_str_equal);
    gap->gpu_time = gap->amount = 0;
    for (guint i = 0; i < outage->uses->len; i++) {
        const Use *use = &g_array_index(outage->uses, Use, i);
        Range span = range_overlap(use->span, gap->span);
        if (range_is_empty(span))
            continue;
        gap->gpu_time += use_quantity(use, span);
        gap->tenant = use->tenant;
        gap->model = use->model;
        if (!g_hash_table_add(tenants, (char *)gap->tenant))
            continue;
        g_auto(Account) account = account_load(context, gap->tenant);
        Month last = calendar_month_at(&account.calendar, gap->span.to_ms - 1);
        for (Month month = calendar_month_at(&account.calendar, gap->span.from_ms); month <= last;
             month++) {
            int64_t amount =
                amount_in(context, &account, outage,
                          range_overlap(gap->span, calendar_month(&account.calendar, month)));
            gap->amount = gap->amount < 0 || amount < 0 ? PRICE_MISSING
                                                        : MIN(gap->amount + amount, MONEY_MAX);
        }
    }
}

typedef bool (*GapVisitor)(Context *context, const Outage *outage, SessionGap gap, void *data,
                           GError **error);

static bool visit_open_gaps(Context *context, GapVisitor visit, void *data, GError **error)
{
    g_autoptr(GArray) outages = outages_list(context),
                      resolved = store_list_resolved_gaps(context->store);
    for (guint i = 0; i < outages->len; i++) {
        const Outage *outage = &g_array_index(outages, Outage, i);
        g_autoptr(GArray) gaps = gaps_still_open(outage, resolved);
        for (guint j = 0; j < gaps->len; j++) {
            SessionGap gap = g_array_index(gaps, SessionGap, j);
            gap.id = store_keep_text(context->store, gap_id(&gap).text);
            if (!visit(context, outage, gap, data, error))
                return false;
        }
    }
    return true;
}

static bool list_gap(Context *context, const Outage *outage, SessionGap gap, void *gaps,
                     GError **error G_GNUC_UNUSED)
{
    price_gap(context, outage, &gap);
    if (gap.gpu_time > 0)
        g_array_append_val(gaps, gap);
    return true;
}

static int compare_gaps(gconstpointer left_item, gconstpointer right_item)
{
    const SessionGap *left = left_item, *right = right_item;
    int order = compare_int64(left->span.from_ms, right->span.from_ms);
    return order ? order : strcmp(left->id, right->id);
}

GArray *gaps_list(Context *context)
{
    GArray *gaps = store_list_resolved_gaps(context->store);
    visit_open_gaps(context, list_gap, gaps, NULL);
    g_array_sort(gaps, compare_gaps);
    return gaps;
}

static bool bill(Context *context, const Outage *outage, Range span, GError **error)
{
    g_autoptr(GArray) allocations = g_array_copy(outage->allocations);
    for (guint i = 0; i < allocations->len; i++)
        g_array_index(allocations, AllocationRecord, i).span =
            range_overlap(g_array_index(allocations, AllocationRecord, i).span, span);
    return estimates_sign(context, allocations, error);
}

static void refund(Context *context, const Outage *outage, const SessionGap *gap)
{
    const char *device = gap_failed_device(gap) ? gap_failed_device(gap) : "";
    g_autofree char *source = g_strconcat("gap ", gap->id, NULL);
    for (guint i = 0; i < outage->uses->len; i++) {
        const Use *use = &g_array_index(outage->uses, Use, i);
        Range span = range_overlap(use->span, gap->span);
        session_terms_add_refund(context->store,
                                 (Refund){gap->session, span, use->amount, gap->node, device});
        if (!range_is_empty(span))
            changed_days_add_terms(context, &(Cause){use->tenant, CAUSE_GAP, source, span});
    }
}

static bool resolve_gap(Context *context, const Outage *outage, SessionGap gap, void *data,
                        GError **error)
{
    Resolution *resolution = data;
    if (resolution->id ? g_ascii_strcasecmp(resolution->id, gap.id) != 0
                       : gap_is_ongoing(&gap, outage, context->now_ms))
        return true;
    if (!gap_decide(&gap, outage, resolution->decision, context->now_ms, error))
        return false;
    gap.comment = context->reason;
    price_gap(context, outage, &gap);
    if (gap.gpu_time == 0)
        return true;
    GapEffect effect = gap_effect(&gap);
    if (effect == GAP_ADDS_REFUND)
        refund(context, outage, &gap);
    if (effect == GAP_ADDS_ESTIMATE && !bill(context, outage, gap.span, error))
        return false;
    store_add_resolved_gap(context->store, &gap);
    audit(context, "gap.resolved", "id", gap.id, "tenant", gap.tenant, "session", gap.session,
          "from", instant_format(gap.span.from_ms, zone_utc()).text, "to",
          instant_format(gap.span.to_ms, zone_utc()).text, "before", "open", "after", gap.action);
    g_array_append_val(resolution->resolved, gap);
    if (effect != GAP_KEEPS_BILL)
        resolution->changed = range_hull(resolution->changed, gap.span);
    return true;
}

typedef struct {
    Context *context;
    Resolution *resolution;
} Resolving;

static bool store_resolution(void *data, GError **error)
{
    Context *context = ((Resolving *)data)->context;
    Resolution *resolution = ((Resolving *)data)->resolution;
    g_array_set_size(resolution->resolved, 0);
    resolution->changed = NO_TIME;
    store_lock(context->store, "adjustments");
    SessionGap known;
    if (resolution->id && store_get_resolved_gap(context->store, resolution->id, &known)) {
        g_array_append_val(resolution->resolved, known);
        const char *action = resolution->decision.action;
        return !action || text_equal(action, known.action) ||
               fail(error, ERROR_CONFLICT,
                    "gap %s is resolved already, with the action %s; to change the amount, "
                    "use `adjustments add`",
                    known.id, known.action);
    }
    return visit_open_gaps(context, resolve_gap, resolution, error) &&
           (!resolution->id || resolution->resolved->len > 0 ||
            fail(error, ERROR_NOT_FOUND, "there is no gap \"%s\"; `gaps list` shows the open gaps",
                 resolution->id));
}

bool gaps_resolve(Context *context, Resolution *resolution, GError **error)
{
    return store_write(context->store, store_resolution, &(Resolving){context, resolution}, error);
}
