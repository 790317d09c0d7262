#include "invoicing/documents/leak_cost_flow.h"

#include <inttypes.h>

#include "accounts/pricing/rating_parts.h"
#include "accounts/receivables/adjustments_sql.h"
#include "accounts/receivables/live_month_flow.h"
#include "invoicing/documents/adjustments_flow.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/meter.h"
#include "platform/kernel/epochs_sql.h"
#include "platform/notify/findings_sql.h"

/* Events are looked for this far around a surge, and beyond the lag of the clocks that it saw. */
#define SKEW_MAX_MS (2 * DAY_MS)

/* A gateway may be slow to refuse a frozen key, and detection adds nothing to a closed finding. */
#define REFUSAL_DELAY_MAX_MS DAY_MS

typedef struct {
    const char *api_key; /* or empty */
    Range span;
} Leak;

/* `all` has the tenant's findings. A surge ends where a later one has taken over. */
static Leak leak_of(const Finding *finding, const GArray *all)
{
    Range span = finding->span;
    if (finding->response != RESPONSE_FREEZE || finding->state != FINDING_CONFIRMED)
        return (Leak){finding->api_key, span};
    int64_t end_ms = MIN(finding->closed_ms + 1, span.to_ms + REFUSAL_DELAY_MAX_MS);
    for (guint i = 0; i < all->len; i++) {
        const Finding *later = &g_array_index(all, Finding, i);
        if (later->id > finding->id && text_equal(later->kind, FINDING_SURGE) &&
            text_equal(later->api_key, finding->api_key) && later->raised_ms <= finding->closed_ms)
            end_ms = MIN(end_ms, later->span.from_ms);
    }
    return (Leak){finding->api_key, {span.from_ms, MAX(span.to_ms, end_ms)}};
}

static bool leak_has_event(Leak leak, const Record *event)
{
    return range_contains(leak.span, event_happened_ms(event)) &&
           (!*leak.api_key || text_equal(leak.api_key, event_api_key(event)));
}

typedef struct {
    Leak leak;
    GArray *others; /* of Leak: those that come first, so that no usage is credited twice */
    const Account *account;
    Range dated; /* the times that its events' senders may have given them */
    Tally *events;
} Search;

/* A leak on one key comes before one of the whole tenant, and then the earlier finding. As in the
 * amount at risk, only a question that is still open takes nothing away. */
static void find_others(const GArray *all, const Finding *finding, Search *search)
{
    for (guint i = 0; i < all->len; i++) {
        const Finding *other = &g_array_index(all, Finding, i);
        bool is_first = !*other->api_key != !*finding->api_key ? *other->api_key != '\0'
                                                               : other->id < finding->id;
        bool is_question = other->state == FINDING_OPEN && other->severity < SEVERITY_HIGH;
        if (!is_first || is_question || !text_equal(other->kind, FINDING_SURGE))
            continue;
        Leak leak = leak_of(other, all);
        Range *own = &search->leak.span;
        if (*leak.api_key)
            g_array_append_val(search->others, leak);
        else if (!range_is_empty(range_overlap(leak.span, *own)))
            own->from_ms = MIN(leak.span.to_ms, own->to_ms);
    }
}

static void add_event(const Record *event, void *data)
{
    const Search *search = data;
    bool is_own = leak_has_event(search->leak, event);
    for (guint i = 0; is_own && i < search->others->len; i++)
        is_own = !leak_has_event(g_array_index(search->others, Leak, i), event);
    if (!is_own)
        return;
    const PricedLabels *priced = search->account->tariff.event_labels;
    g_autofree char *labels = priced
                                  ? priced_labels_reduce(priced, record_labels(event),
                                                         event_api_key(event), event->span.from_ms)
                                  : NULL;
    AttributedRecord attributed = {search->account->tenant.id, *event, .labels = labels};
    meter_record(search->events, &attributed, (Metering){ALL_TIME});
}

static void add_events(Store *store, Search *search, Rating *part, Range dated)
{
    FOR_EACH_PRICE_INTERVAL (interval, &part->tariff, dated) {
        g_autoptr(Tally) sums = search->events = tally_new((Windows){WINDOWS_NONE}, false);
        events_visit_arrived(store, search->account->tenant.id, interval, add_event, search);
        g_autoptr(GError) error = NULL;
        const GPtrArray *rows = tally_rows(sums, &error);
        if (!rows)
            store_abort_with(store, error);
        for (guint i = 0; rows && i < rows->len; i++)
            rating_add_sum(part, rows->pdata[i]);
    }
}

static void add_use(const Use *use, void *rating)
{
    rating_add(rating, use);
}

static void add_sum(const Usage *sum, void *rating)
{
    rating_add_sum(rating, sum);
}

/* A true-up is left out, since the rest of the month may yet use up the commitment. */
static int64_t cost_in_month(Context *context, Search *search, Month month)
{
    const Account *account = search->account;
    g_autoptr(LiveMonth) live = live_month_new_arrived(context, account, month, NULL);
    MonthTerms terms = {live->terms.currency, live->terms.contract};
    terms.contract.commitment = 0;
    rating_finish(&live->rating, terms);
    int64_t with_leak = live->rating.amount;

    Range period = live->rating.period, span = range_overlap(search->leak.span, period);
    g_auto(Rating) events = rating_new(&account->tariff, period);
    add_events(context->store, search, &events, range_overlap(search->dated, period));
    rating_subtract_part(&live->rating, &events);
    if (!*search->leak.api_key && !range_is_empty(span)) {
        g_auto(Rating) sessions = rating_new(&account->tariff, span);
        sessions.sessions = live->rating.sessions;
        rating_skip_rounding(&sessions);
        live_month_visit_sessions(context, account, span, add_use, add_sum, &sessions);
        rating_subtract_part(&live->rating, &sessions);
    }
    rating_finish(&live->rating, terms);
    return MAX(with_leak - live->rating.amount, 0);
}

/* Starts the id of each adjustment for the finding. */
static ShortText id_prefix(const Finding *finding, Month month)
{
    ShortText prefix;
    g_snprintf(prefix.text, sizeof prefix.text, "leak-%" PRId64 "-%s-", finding->id,
               month_format(month).text);
    return prefix;
}

static int64_t credited_in_month(Store *store, const Finding *finding, Month month)
{
    g_autoptr(GArray) all =
        store_list_adjustments_of(store, finding->tenant, month_format(month).text, EPOCH_LATEST);
    int64_t credited = 0;
    for (guint i = 0; i < all->len; i++)
        if (g_str_has_prefix(g_array_index(all, Adjustment, i).id, id_prefix(finding, month).text))
            credited -= g_array_index(all, Adjustment, i).amount;
    return credited;
}

static int64_t cost_of(LeakMonth month)
{
    return month.cost;
}

/* Returns a share for each month, which the caller frees. */
static int64_t *apportion(int64_t amount, const GArray *months, int64_t (*weigh)(LeakMonth))
{
    g_autofree Wide *weights = g_new0(Wide, months->len + 1);
    for (guint i = 0; i < months->len; i++)
        weights[i] = weigh(g_array_index(months, LeakMonth, i));
    int64_t *shares = g_new0(int64_t, months->len + 1);
    lines_apportion(amount, weights, MAX(months->len, 1), shares);
    return shares;
}

GArray *leak_cost_list(Context *context, const Finding *finding)
{
    g_auto(Account) account = account_load(context, finding->tenant);
    g_autoptr(GArray) others = g_array_new(false, false, sizeof(Leak));
    g_autoptr(GArray) all = store_list_findings_of(context->store, finding->tenant);
    Leak leak = leak_of(finding, all);
    Range dated = {MAX(leak.span.from_ms - finding->clock_lag_ms - SKEW_MAX_MS, INSTANT_MIN_MS),
                   leak.span.to_ms + SKEW_MAX_MS};
    Search search = {leak, others, &account, dated};
    find_others(all, finding, &search);
    GArray *months = g_array_new(false, false, sizeof(LeakMonth));
    for (Month month = calendar_month_at(&account.calendar, dated.from_ms);
         month <= calendar_month_at(&account.calendar, dated.to_ms); month++) {
        LeakMonth row = {month, cost_in_month(context, &search, month),
                         .credited = credited_in_month(context->store, finding, month)};
        if (row.cost > 0 || row.credited != 0)
            g_array_append_val(months, row);
    }
    g_autofree int64_t *usual = apportion(finding->expected_amount, months, cost_of);
    for (guint i = 0; i < months->len; i++) {
        LeakMonth *row = &g_array_index(months, LeakMonth, i);
        Contract contract = contract_of(account.contracts, month_format(row->month).text);
        row->usual = MIN(rating_less_discount(usual[i], &contract), row->cost);
    }
    return months;
}

LeakMonth leak_cost_total(const GArray *months)
{
    LeakMonth total = {0};
    for (guint i = 0; i < months->len; i++) {
        total.cost += g_array_index(months, LeakMonth, i).cost;
        total.usual += g_array_index(months, LeakMonth, i).usual;
        total.credited += g_array_index(months, LeakMonth, i).credited;
    }
    return total;
}

bool leak_cost_credit(Context *context, const Finding *finding, GArray *months, int64_t amount,
                      Range *changed, GError **error)
{
    bool is_leaked = amount <= leak_month_leaked(leak_cost_total(months));
    g_autofree int64_t *shares = apportion(amount, months, is_leaked ? leak_month_leaked : cost_of);
    *changed = NO_TIME;
    for (guint i = 0; i < months->len; i++) {
        LeakMonth *row = &g_array_index(months, LeakMonth, i);
        if (shares[i] == row->credited)
            continue;
        ShortText period = month_format(row->month);
        g_autofree char *id = g_strdup_printf("%s%.6s", id_prefix(finding, row->month).text,
                                              digest_format(random_secret()).text);
        Adjustment adjustment = {id,
                                 finding->tenant,
                                 period.text,
                                 .amount = row->credited - shares[i],
                                 .reason = context->reason,
                                 .added_ms = context->now_ms};
        if (!adjustment_store(context, &adjustment, row->month, error))
            return false;
        row->credited = shares[i];
        *changed = range_hull(*changed, month_middle(row->month));
    }
    return true;
}
