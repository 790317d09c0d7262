/* Random evidence, delivered in any order and more than once, must give in every view what a
 * plain calculation over the records gives. */
#include "metering/live/usage_flow.h"
#include "model/name.h"
#include "server/admin/schedule_flow.h"
#include "support_flow.h"

/* These days hold a month's end, and the nights on which Europe and America put clocks back. */
#define FIRST "2026-10-24T00:00:00Z"
#define NOW "2026-11-03T07:13:21.500Z"

enum {
    SEEDS = 8,
    LEASES = 10,
    REQUESTS = 20,
    BATCHES = 30,
    PER_BATCH = 4,
    RECORDS = LEASES + REQUESTS + BATCHES * PER_BATCH,
    DELIVERIES = LEASES + REQUESTS + BATCHES,
};

static const char *const owners[] = {"", "acme", "bolt"};
static const char *const skus[] = {"H100", "h100", "A100"};
static const char *const names[LEASES + REQUESTS] = {
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m", "n", "o",
    "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z", "0", "1", "2", "3"};
static const char *const zones[] = {"UTC",           "Asia/Shanghai",    "Asia/Kathmandu",
                                    "Europe/London", "America/New_York", "America/St_Johns"};
static const Meter *const meters[] = {&meter_gpu_time, &meter_memory,    &meter_sm_active,
                                      &meter_gpu_busy, &token_meters[0], &token_meters[1]};

static GRand *dice;
static Record records[RECORDS]; /* leases, then requests, then each batch's */
static int64_t now_ms;

static int64_t below(int64_t limit)
{
    return g_rand_int_range(dice, 0, (int32_t)limit);
}

#define ONE_OF(table) ((table)[below(G_N_ELEMENTS(table))])

/* Most instants crowd around a few midnights, so that records meet each other and the cuts. */
static int64_t random_instant_ms(void)
{
    static const char *const midnights[] = {"2026-10-25T00:00:00Z", "2026-10-31T16:00:00Z",
                                            "2026-11-01T00:00:00Z", "2026-11-01T04:00:00Z"};
    int64_t instant_ms = below(4) ? at(ONE_OF(midnights)) - HOUR_MS + below(2 * HOUR_MS)
                                  : at(FIRST) + below(10 * DAY_MS);
    return below(4) ? instant_ms : instant_ms - instant_ms % (5 * MINUTE_MS);
}

static Range random_range(void)
{
    int64_t one_ms = random_instant_ms(), other_ms = random_instant_ms();
    return (Range){MIN(one_ms, other_ms), MAX(one_ms, other_ms)};
}

static Record random_lease(const char *id)
{
    LeaseRecord lease = {RECORD_LEASE, owners[1 + below(2)],   id,
                         ONE_OF(skus), .span = random_range(), .labels = ""};
    lease.milligpus = below(5) ? 1 + below(8000) : 0;
    if (below(2))
        lease.span.to_ms = below(4) ? lease.span.from_ms + below(HOUR_MS) : NEVER_MS;
    return (Record){.lease = lease};
}

/* Each allocation has a device of its own, and a sample of some part of it. */
static void invent_batch(Record *batch)
{
    int64_t start_ms = random_instant_ms();
    for (Record *allocation = batch; allocation < batch + PER_BATCH; allocation += 2) {
        int64_t from_ms = start_ms + below(HOUR_MS / 2), length_ms = 1 + below(HOUR_MS / 2);
        *allocation =
            allocation_of(ONE_OF(owners), names[below(3)],
                          g_intern_string(decimal_format(allocation - records, 1, 0).text),
                          (Range){from_ms, from_ms + length_ms}, 1 + below(1000));
        allocation->sku = ONE_OF(skus);
        if (allocation > batch && record_compare_readings(allocation - 2, allocation) > 0) {
            allocation->owner = allocation[-2].owner;
            allocation->session = "last";
        }
        allocation[1].sample = (SampleRecord){RECORD_SAMPLE, allocation->owner, allocation->session,
                                              allocation->sku, allocation->span};
        allocation[1].span.from_ms += below(length_ms);
        allocation[1].sample.memory_mib = below(3) ? below(81920) : UNKNOWN;
        allocation[1].sample.sm_active_milligpus = below(3) ? below(1001) : UNKNOWN;
        allocation[1].sample.busy_milligpus = below(3) ? below(1001) : UNKNOWN;
    }
}

static void invent_records(void)
{
    for (int i = 0; i < LEASES; i++)
        records[i] = random_lease(names[i]);
    for (int i = LEASES; i < LEASES + REQUESTS; i++) {
        int64_t time_ms = random_instant_ms();
        records[i] =
            (Record){.request = {RECORD_REQUEST, owners[1 + below(2)], names[i], ONE_OF(skus),
                                 .span = {time_ms, time_ms}, .tokens = {below(9999), below(3)},
                                 .network = "", .labels = ""}};
    }
    for (int i = LEASES + REQUESTS; i < RECORDS; i += PER_BATCH)
        invent_batch(&records[i]);
}

static void deliver_lease(Context *context, LeaseRecord lease)
{
    g_autofree char *row = g_strdup_printf(
        "%s,%s,%s,%s,%" G_GINT64_FORMAT ",%s", lease.session, lease.owner, lease.sku,
        decimal_format(lease.milligpus, 1000, 0).text, lease.span.from_ms,
        lease.span.to_ms == NEVER_MS ? "" : decimal_format(lease.span.to_ms, 1, 0).text);
    assert_succeeds(import_rows, context, amending_jobs_file, row);
}

static void deliver(Context *context, int64_t delivery)
{
    const Record *record = &records[delivery];
    if (delivery < LEASES) {
        deliver_lease(context, record->lease);
    } else if (delivery < LEASES + REQUESTS) {
        g_autofree char *row = g_strdup_printf(
            "%s,%s,%s,%" G_GINT64_FORMAT ",%d,%d", record->session, record->owner, record->sku,
            record->span.from_ms, (int)record->request.tokens[0], (int)record->request.tokens[1]);
        assert_succeeds(import_rows, context, tokens_file, row);
    } else {
        record += (delivery - LEASES - REQUESTS) * (PER_BATCH - 1);
        g_autoptr(GBytes) batch =
            sign_batch(header_for(record, PER_BATCH, delivery), record, PER_BATCH);
        Outcome outcome;
        assert_succeeds(send_batch, context, batch, &outcome);
        assert_true(outcome == OUTCOME_ACCEPTED || outcome == OUTCOME_REPLAY);
    }
}

/* Leases first arrive wrong, or still open. Then all comes in a random order, with repeats. */
static void deliver_all(Context *context, bool expire_midway)
{
    for (int i = 0; i < LEASES; i++) {
        LeaseRecord still_open = records[i].lease;
        still_open.span.to_ms = NEVER_MS;
        deliver_lease(context, below(2) ? still_open : random_lease(names[i]).lease);
    }
    int64_t order[DELIVERIES] = {0};
    for (int i = 0; i < DELIVERIES; i++) {
        int64_t other = below(i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (int i = 0; i < DELIVERIES; i++) {
        deliver(context, order[i]);
        if (below(3) == 0)
            deliver(context, below(DELIVERIES));
        if (expire_midway && i == DELIVERIES / 2) {
            context->now_ms = random_instant_ms() + context->settings.fine_window_days * DAY_MS;
            assert_succeeds(schedule_run_due, context);
            context->now_ms = now_ms;
        }
    }
}

/* Walks the range from one end of a lease to the next. */
static int64_t unleased_ms(const char *owner, Range range)
{
    int64_t total_ms = 0;
    for (int64_t from_ms = range.from_ms, to_ms; from_ms < range.to_ms; from_ms = to_ms) {
        bool leased = false;
        to_ms = range.to_ms;
        for (const Record *lease = records; lease < records + LEASES; lease++) {
            Range span = lease->span;
            if (!text_equal(lease->owner, owner) || lease->lease.milligpus == 0 ||
                span.to_ms <= from_ms)
                continue;
            leased |= span.from_ms <= from_ms;
            to_ms = MIN(to_ms, span.from_ms <= from_ms ? span.to_ms : span.from_ms);
        }
        total_ms += leased ? 0 : to_ms - from_ms;
    }
    return total_ms;
}

static int64_t quantity_in(const Record *record, const Meter *meter, Range range)
{
    int64_t from_ms = MAX(record->span.from_ms, range.from_ms);
    int64_t to_ms = MIN(record->span.to_ms == NEVER_MS ? now_ms : record->span.to_ms, range.to_ms);
    int64_t length_ms = MAX(to_ms - from_ms, 0);
    if (record->type == RECORD_REQUEST)
        return !meter->is_timed && from_ms == record->span.from_ms && from_ms < range.to_ms
                   ? record->request.tokens[meter - token_meters]
                   : 0;
    if (record->type == RECORD_SAMPLE) {
        int64_t reading = meter == &meter_memory      ? record->sample.memory_mib
                          : meter == &meter_sm_active ? record->sample.sm_active_milligpus
                          : meter == &meter_gpu_busy  ? record->sample.busy_milligpus
                                                      : UNKNOWN;
        return reading == UNKNOWN ? 0 : reading * length_ms;
    }
    if (record->type == RECORD_ALLOCATION)
        length_ms = unleased_ms(record->owner, (Range){from_ms, to_ms});
    return meter == &meter_gpu_time
               ? (record->type == RECORD_LEASE ? record->lease.milligpus
                                               : record->allocation.milligpus) *
                     length_ms
               : 0;
}

/* An empty SKU or session stands for all. */
static int64_t expected_quantity(const char *owner, const Usage *like, Range range)
{
    int64_t total = 0;
    FOR_EACH(record, records)
        if (record->span.from_ms < range.to_ms && record->span.to_ms >= range.from_ms &&
            text_equal(record->owner, owner) &&
            (!*like->sku || g_ascii_strcasecmp(record->sku, like->sku) == 0) &&
            (!*like->session || text_equal(record->session, like->session)))
            total += quantity_in(record, like->meter, range);
    return total;
}

typedef struct {
    UsageView read;
    WindowKind kind;
    const char *label; /* a format of local time that changes just where a window ends */
} View;

static bool same_label(const View *view, GTimeZone *zone, int64_t left_ms, int64_t right_ms)
{
    g_autoptr(GDateTime) left = g_date_time_new_from_unix_utc(left_ms / 1000);
    g_autoptr(GDateTime) right = g_date_time_new_from_unix_utc(right_ms / 1000);
    g_autoptr(GDateTime) local_left = g_date_time_to_timezone(left, zone);
    g_autoptr(GDateTime) local_right = g_date_time_to_timezone(right, zone);
    g_autofree char *left_label = g_date_time_format(local_left, view->label);
    g_autofree char *right_label = g_date_time_format(local_right, view->label);
    return text_equal(left_label, right_label);
}

static void check_window(const View *view, GTimeZone *zone, Range window)
{
    if (view->kind == WINDOWS_FINE)
        assert_true(window.from_ms % 300000 == 0 && window.to_ms == window.from_ms + 300000);
    if (view->label)
        assert_true(same_label(view, zone, window.from_ms, window.to_ms - 1) &&
                    !same_label(view, zone, window.from_ms, window.from_ms - 1) &&
                    !same_label(view, zone, window.to_ms, window.to_ms - 1));
}

static void check_view(Context *context, const View *view, const char *owner, Range range)
{
    const char *zone = ONE_OF(zones);
    g_autoptr(GTimeZone) rules = g_time_zone_new_identifier(zone);
    g_autoptr(GArray) prices = g_array_new(false, false, sizeof(Price));
    g_array_append_vals(prices, &(Price){1, ONE_OF(meters), "H100", "", random_instant_ms(), 2}, 1);
    g_autoptr(PriceBook) book = price_book_new(prices, NULL);
    g_autoptr(Skus) names_of_skus = skus_new();
    Calendar calendar = {zone_find(zone, NULL)};
    g_autoptr(Tally) tally = tally_new((Windows){view->kind, &calendar, book, names_of_skus},
                                       view->read == usage_read_sessions);
    const GPtrArray *rows = read_usage(context, view->read, tenant_of_owner(owner), range, tally);
    FOR_EACH(meter, meters) {
        int64_t total = 0;
        for (guint i = 0; i < rows->len; i++) {
            const Usage *row = rows->pdata[i];
            if (row->meter != *meter)
                continue;
            check_window(view, rules, row->window);
            assert_int_equal(row->quantity,
                             expected_quantity(owner, row, range_overlap(row->window, range)));
            total += (int64_t)row->quantity;
        }
        assert_int_equal(total, expected_quantity(owner, &(Usage){"", *meter, "", ""}, range));
    }
}

static void check_seeds(bool expire_midway)
{
    static const View views[] = {
        {usage_read_tumbling, WINDOWS_NONE},
        {usage_read_tumbling, WINDOWS_FINE},
        {usage_read_tumbling, WINDOWS_HOUR, "%F %H %z"},
        {usage_read_tumbling, WINDOWS_DAY, "%F"},
        {usage_read_tumbling, WINDOWS_MONTH, "%Y-%m"},
        {usage_read_sessions, WINDOWS_NONE},
        {usage_read_sessions, WINDOWS_PRICED},
    };
    now_ms = at(NOW);
    for (guint32 seed = 1; seed <= SEEDS; seed++) {
        print_message("seed %u\n", seed);
        g_autoptr(GRand) seeded = dice = g_rand_new_with_seed(seed);
        invent_records();
        g_rand_set_seed(seeded, seed + 1000 * expire_midway); /* the same records, another order */
        g_autoptr(Context) context = new_context(NOW);
        context->settings.late_tolerance_seconds = INT32_MAX;
        deliver_all(context, expire_midway);
        FOR_EACH(view, views) {
            FOR_EACH(owner, owners)
                check_view(context, view, *owner, ALL_TIME);
            for (int i = 0; i < 6; i++)
                check_view(context, view, ONE_OF(owners), random_range());
        }
    }
}

TEST(every_view_agrees_with_the_records)
{
    check_seeds(false);
}

TEST(every_view_agrees_after_fine_windows_have_expired)
{
    check_seeds(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_view_agrees_with_the_records),
        cmocka_unit_test(every_view_agrees_after_fine_windows_have_expired),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
