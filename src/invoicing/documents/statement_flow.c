#include "invoicing/documents/statement_flow.h"

#include "base/interval_set.h"
#include "metering/evidence/evidence_source_flow.h"
#include "metering/live/allocations_sql.h"
#include "metering/live/event_reading_flow.h"
#include "metering/live/usage_flow.h"
#include "metering/recount/claim.h"
#include "metering/recount/recount.h"
#include "platform/kernel/epochs_sql.h"

/* Takes over the account. */
static MonthStatement *start(Context *context, Account account, Month month, int64_t epoch,
                             Split split, Range period)
{
    MonthStatement *made = g_new(MonthStatement, 1);
    *made = (MonthStatement){rating_new(&account.tariff, period), .account = account,
                             .terms = account_month_terms(context, &account, month, epoch),
                             .sessions = session_terms_new(context->store, period, epoch)};
    made->rating.sessions = session_terms_source(made->sessions);
    made->statement = statement_new(&made->rating, split);
    return made;
}

void month_statement_free(MonthStatement *month)
{
    statement_free(month->statement);
    rating_clear(&month->rating);
    month_terms_clear(&month->terms);
    session_terms_free(month->sessions);
    account_clear(&month->account);
    g_free(month);
}

typedef struct {
    Wide gpu_time, length_ms;
} Observed;

static void add_use(const Use *use, void *statement)
{
    statement_add(statement, use);
}

static void add_event(const Record *event, void *data)
{
    const MonthStatement *live = data;
    Claim claim = {
        event, record_covers(event),          live->account.tenant.id, event->session, event->sku,
        true,  .labels = record_labels(event)};
    claim_visit_uses(&claim, live->rating.period, add_use, live->statement);
}

/* By session, the GPU time and the length of all that agents saw. */
static GHashTable *observe(Store *store, const char *tenant, Range range)
{
    GHashTable *by_session = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GArray) allocations = store_list_allocations_of(store, tenant, range);
    for (guint i = 0; i < allocations->len; i++) {
        const Allocation *allocation = &g_array_index(allocations, Allocation, i);
        if (allocation->attribution.match_status == MATCH_DUPLICATE)
            continue;
        if (!g_hash_table_contains(by_session, allocation_session(allocation)))
            g_hash_table_insert(by_session, (char *)allocation_session(allocation),
                                g_new0(Observed, 1));
        Observed *seen = g_hash_table_lookup(by_session, allocation_session(allocation));
        Range span = range_overlap(allocation->seen.span, range);
        seen->length_ms += span.to_ms - span.from_ms;
        seen->gpu_time += (Wide)allocation->seen.milligpus * (span.to_ms - span.from_ms);
    }
    return by_session;
}

/* A sum of busy time knows for how long GPUs were sampled, but not what fraction of each the
 * session had. That is estimated as the session's mean. */
static Wide sampled_gpu_time(const Usage *sum, GHashTable *observed)
{
    const Observed *seen =
        sum->meter == &meter_gpu_busy ? g_hash_table_lookup(observed, sum->session) : NULL;
    return seen && seen->length_ms > 0
               ? divide_rounded(sum->weight * seen->gpu_time, seen->length_ms)
               : 0;
}

static void add_sums(Context *context, const char *tenant, MonthStatement *live, Range interval,
                     bool with_events)
{
    g_autoptr(GHashTable) observed = observe(context->store, tenant, interval);
    g_autoptr(Tally) sampled = tally_new((Windows){WINDOWS_NONE}, true),
                     all = tally_new((Windows){WINDOWS_NONE}, false);
    usage_read_sampled(context, tenant, interval, sampled);
    if (with_events)
        usage_read_priced(context, tenant, interval, live->account.tariff.event_labels, all);
    for (int is_timed = 0; is_timed < 2; is_timed++) {
        g_autoptr(GError) error = NULL;
        const GPtrArray *rows = tally_rows(is_timed ? sampled : all, &error);
        if (!rows)
            store_abort_with(context->store, error);
        for (guint i = 0; rows && i < rows->len; i++) {
            Usage sum = *(const Usage *)rows->pdata[i];
            sum.used.from_ms = interval.from_ms;
            if (sum.meter->is_timed == is_timed)
                statement_add_sum(live->statement, &sum, sampled_gpu_time(&sum, observed));
        }
    }
}

MonthStatement *month_statement_live(Context *context, const char *tenant, Month month, Split split,
                                     bool is_so_far)
{
    Account account = account_load(context, tenant);
    Range period = calendar_month(&account.calendar, month);
    MonthStatement *live = start(context, account, month, EPOCH_LATEST, split, period);
    const Tariff *tariff = &live->account.tariff;
    usage_visit_reserved(context, tenant, rating_range(tariff, period), add_use, live->statement);
    for (Range interval = {0, live->rating.billed.from_ms}; interval.to_ms < period.to_ms;) {
        interval =
            (Range){interval.to_ms,
                    MIN(period.to_ms, price_book_next_change_ms(tariff->prices, interval.to_ms))};
        add_sums(context, tenant, live, interval, !split.api_keys);
    }
    if (split.api_keys)
        events_visit(context->store, tenant, period, add_event, live);
    if (is_so_far && context->now_ms < period.to_ms)
        live->terms.contract.commitment = 0;
    statement_finish(live->statement, live->terms, account_tax(context, &live->account, month));
    return live;
}

typedef struct {
    const char *tenant;
    int64_t open_until_ms;
    Statement *statement;
} Gathering;

static void gather(const Use *use, void *data)
{
    const Gathering *gathering = data;
    if (!text_equal(use->tenant, gathering->tenant))
        return;
    Use own = *use;
    own.span.to_ms =
        use->is_open ? MIN(use->span.to_ms, gathering->open_until_ms) : use->span.to_ms;
    statement_add(gathering->statement, &own);
}

MonthStatement *month_statement_recounted(Context *context, const Document *document, int64_t epoch,
                                          Split split)
{
    MonthStatement *month = start(context, account_load_as_of(context, document->tenant, epoch),
                                  month_of_period(document->period), epoch, split, document->range);
    Range rated_range = rating_range(&month->account.tariff, document->range);
    g_autoptr(GArray) intervals = interval_set_new();
    interval_set_add(intervals, rated_range);
    StoredEvidence evidence = {context->store, epoch};
    g_autoptr(Recount) recount = recount_new(evidence_source(&evidence), intervals);
    recount_range(recount, rated_range, gather,
                  &(Gathering){document->tenant, epoch == EPOCH_LATEST ? context->now_ms : NEVER_MS,
                               month->statement});
    statement_finish(month->statement, month->terms, document->tax_terms);
    return month;
}
