/* What the flows do when commits fail and as time passes. */
#include "accounts/customers/import_tenants_flow.h"
#include "accounts/receivables/account_status_flow.h"
#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "invoicing/documents/issuing_flow.h"
#include "invoicing/reconcile/reconcile_flow.h"
#include "invoicing/reconcile/reports_sql.h"
#include "metering/evidence/evidence_index_sql.h"
#include "metering/evidence/evidence_sql.h"
#include "metering/ingest/ingest_flow.h"
#include "metering/ingest/owner_file.h"
#include "metering/ingest/owners_flow.h"
#include "metering/live/usage_flow.h"
#include "metering/live/usage_sql.h"
#include "metering/nodes/intake_counts_sql.h"
#include "platform/db/transaction.h"
#include "platform/kernel/chains_sql.h"
#include "platform/kernel/settings_flow.h"
#include "platform/tenants/tenant_file.h"
#include "platform/tenants/tenants_sql.h"
#include "server/admin/schedule_flow.h"
#include "support_flow.h"

#define GPU_HOUR (WHOLE_GPU * HOUR_MS)

/* All that acme has used of a meter, on which both kinds of window must agree. */
static int64_t used(Context *context, const Meter *meter)
{
    const UsageView views[] = {usage_read_tumbling, usage_read_sessions};
    int64_t totals[2] = {0};
    for (size_t view = 0; view < 2; view++) {
        g_autoptr(Tally) tally = tally_new((Windows){WINDOWS_NONE}, false);
        const GPtrArray *rows = read_usage(context, views[view], "acme", ALL_TIME, tally);
        for (guint i = 0; i < rows->len; i++) {
            const Usage *row = rows->pdata[i];
            totals[view] += row->meter == meter ? (int64_t)row->quantity : 0;
        }
    }
    assert_int_equal(totals[0], totals[1]);
    return totals[0];
}

typedef struct {
    Store *store;
    int64_t documents, billed, receivable, replays, audited_replays, reports;
    bool has_readings;
    bool is_suspended;
} Books;

static bool count_document(const Document *document, void *data)
{
    Books *books = data;
    books->documents++;
    books->billed += document->total;
    return true;
}

static bool count_receivable(const LedgerEntry *entry, void *books)
{
    if (text_equal(entry->account, "assets:receivable"))
        ((Books *)books)->receivable += entry->amount;
    return true;
}

static bool count_replay(const AuditEntry *entry, void *books)
{
    ((Books *)books)->audited_replays += text_equal(entry->code, "batch.replay");
    return true;
}

static void remember_readings(const Batch *batch G_GNUC_UNUSED, void *books)
{
    ((Books *)books)->has_readings = true;
}

static bool read_books(void *data, GError **error G_GNUC_UNUSED)
{
    Books *books = data;
    store_visit_documents(books->store, count_document, books);
    store_visit_ledger(books->store, 0, count_receivable, books);
    store_visit_audit(books->store, 0, false, count_replay, books);
    books->replays = store_get_intake_count(books->store, "node-1", "replay").count;
    store_visit_readings(books->store, "node-1", ALL_TIME, remember_readings, books);
    return true;
}

static Books books_of(Context *context)
{
    Books books = {context->store};
    assert_succeeds(store_read, context->store, read_books, &books);
    return books;
}

static GBytes *an_hours_allocation(void)
{
    Range span = {at("2026-02-10T10:00:00Z"), at("2026-02-10T11:00:00Z")};
    Record allocation = allocation_of("acme", "7", "GPU-0", span, WHOLE_GPU);
    return sign_batch(header_for(&allocation, 1, 1), &allocation, 1);
}

static void check_outcome(Context *context, GBytes *batch, Outcome expected)
{
    Outcome outcome;
    assert_succeeds(send_batch, context, batch, &outcome);
    assert_string_equal(outcomes[outcome].name, outcomes[expected].name);
}

TEST(a_failed_import_and_its_retry_count_once)
{
    static const char row[] = "r1,acme,llama,2026-02-10T10:00:00Z,100,0";
    g_autoptr(Context) context = new_context("2026-02-11T00:00:00Z");
    store_fail_commits(context->store, 1, ERROR_SYSTEM);
    assert_fails(ERROR_SYSTEM, "*told to fail", import_rows, context, tokens_file, row);
    assert_int_equal(used(context, &token_meters[TOKENS_INPUT]), 0);
    for (int retry = 0; retry < 2; retry++) {
        store_fail_commits(context->store, 2, ERROR_BUSY);
        assert_succeeds(import_rows, context, tokens_file, row);
        assert_int_equal(used(context, &token_meters[TOKENS_INPUT]), 100);
    }
}

TEST(a_failed_ingest_stores_nothing)
{
    g_autoptr(Context) context = new_context("2026-02-10T11:00:00Z");
    g_autoptr(GBytes) batch = an_hours_allocation();
    Outcome outcome;
    store_fail_commits(context->store, 1, ERROR_SYSTEM);
    assert_fails(ERROR_SYSTEM, "*told to fail", send_batch, context, batch, &outcome);
    assert_false(books_of(context).has_readings);
    assert_int_equal(used(context, &meter_gpu_time), 0);

    store_fail_commits(context->store, 2, ERROR_BUSY);
    check_outcome(context, batch, OUTCOME_ACCEPTED);
    check_outcome(context, batch, OUTCOME_REPLAY);
    assert_true(books_of(context).has_readings);
    assert_int_equal(used(context, &meter_gpu_time), GPU_HOUR);
}

static bool fill_bolts_day(void *store, GError **error G_GNUC_UNUSED)
{
    Range day = {at("2026-02-10T00:00:00Z"), at("2026-02-11T00:00:00Z")};
    store_add_window_usage(store,
                           &(Usage){"bolt", &meter_gpu_time, "H100", "", day, day, INT64_MAX, 1});
    return true;
}

TEST(a_batch_that_overflows_does_not_keep_its_group_out)
{
    g_autoptr(Context) context = new_context("2026-02-10T11:00:00Z");
    assert_succeeds(store_write, context->store, fill_bolts_day, context->store);
    int64_t start_ms = at("2026-02-10T10:59:00Z");
    Record allocation = allocation_of("bolt", "8", "GPU-1", (Range){start_ms, start_ms + 1}, 1);
    g_autoptr(GBytes) bolts = sign_batch(header_for(&allocation, 1, 2), &allocation, 1);
    g_autoptr(GBytes) acmes = an_hours_allocation();
    g_auto(Arrival) overflowing = {0};
    g_auto(Arrival) sound = {0};
    assert_succeeds(ingest_verify, context, blob_of_bytes(bolts), &overflowing);
    assert_succeeds(ingest_verify, context, blob_of_bytes(acmes), &sound);
    Arrival *group[] = {&overflowing, &sound};
    assert_succeeds(ingest_commit, context, group, 2);
    assert_int_equal(overflowing.outcome, OUTCOME_INVALID);
    assert_int_equal(sound.outcome, OUTCOME_ACCEPTED);
    assert_int_equal(used(context, &meter_gpu_time), GPU_HOUR);
}

TEST(every_refusal_is_counted_and_one_a_minute_is_audited)
{
    g_autoptr(Context) context = new_context("2026-02-10T11:00:00Z");
    g_autoptr(GBytes) batch = an_hours_allocation();
    check_outcome(context, batch, OUTCOME_ACCEPTED);
    for (int replay = 0; replay < 13; replay++, context->now_ms += 10 * SECOND_MS) {
        check_outcome(context, batch, OUTCOME_REPLAY);
        assert_int_equal(books_of(context).replays, replay + 1);
        assert_int_equal(books_of(context).audited_replays, replay / 6 + 1);
    }
}

TEST(an_open_lease_grows_until_it_is_closed)
{
    static const char open[] = "1,acme,H100,2,2026-02-10T00:00:00Z,";
    g_autoptr(Context) context = new_context("2026-02-10T01:00:00Z");
    assert_succeeds(import_rows, context, jobs_file, open);
    assert_int_equal(used(context, &meter_gpu_time), 2 * GPU_HOUR);
    context->now_ms += 99 * HOUR_MS + 1;
    assert_int_equal(used(context, &meter_gpu_time), 200 * GPU_HOUR + 2 * WHOLE_GPU);

    assert_succeeds(import_rows, context, jobs_file,
                    "1,acme,H100,2,2026-02-10T00:00:00Z,2026-02-11T00:00:00Z");
    assert_succeeds(import_rows, context, jobs_file, open);
    context->now_ms += DAY_MS;
    assert_int_equal(used(context, &meter_gpu_time), 48 * GPU_HOUR);
}

TEST(an_open_lease_that_mappings_cut_counts_up_to_the_present)
{
    g_autoptr(Context) context = new_context("2026-02-12T00:00:00Z");
    assert_succeeds(import_rows, context, jobs_file, "1,physics,H100,1,2026-02-10T00:00:00Z,");
    assert_succeeds(import_rows, context,
                    (FileKind){"owner,tenant,from\n", owner_file_read, import_mappings},
                    "physics,acme,\nphysics,bolt,2026-02-11T00:00:00Z\n"
                    "physics,acme,2026-02-11T12:00:00Z\nphysics,bolt,2026-03-01T00:00:00Z");
    assert_int_equal(used(context, &meter_gpu_time), 36 * GPU_HOUR);
    g_auto(Reconciliation) run = {SCOPE_CHANGED};
    assert_succeeds(reconcile, context, &run);
    assert_int_equal(run.report.repaired, 0);
    assert_succeeds(import_rows, context, jobs_file,
                    "1,physics,H100,1,2026-02-10T00:00:00Z,2026-02-11T13:00:00Z");
    assert_int_equal(used(context, &meter_gpu_time), 25 * GPU_HOUR);
}

static void check_february(Context *context, const char *now, Closed closed, const char *detail)
{
    context->now_ms = at(now);
    g_auto(Reconciliation) run = {.closes = month_of_date((Date){2026, 2})};
    assert_succeeds(reconcile, context, &run);
    assert_int_equal(run.report.repaired, 0);
    assert_int_equal(run.closings->len, 1);
    const Closing *closing = &g_array_index(run.closings, Closing, 0);
    assert_case(now, closing->detail ? closing->detail : "", detail);
    assert_int_equal(closing->closed, closed);
}

/* One GPU, at 2 an hour and 20% tax, since ten hours before February ends in Shanghai. */
static Context *shanghai_context(void)
{
    Context *context = new_context("2026-02-28T12:00:00Z");
    assert_succeeds(import_rows, context, tenants_file, "acme,Asia/Shanghai,0.2");
    assert_succeeds(import_rows, context, prices_file, "card_time,H100,2");
    assert_succeeds(import_rows, context, jobs_file, "1,acme,H100,1,2026-02-28T06:00:00Z,");
    return context;
}

static void check_billed(Context *context, int64_t documents, int64_t cents)
{
    Books books = books_of(context);
    assert_int_equal(books.documents, documents);
    assert_int_equal(books.billed, cents);
    assert_int_equal(books.receivable, cents);
}

TEST(a_month_waits_for_its_end_and_the_tolerance)
{
    g_autoptr(Context) context = shanghai_context();
    check_february(context, "2026-02-28T15:59:00Z", CLOSED_TOO_EARLY, "2026-03-01T00:05:00+08:00");
    check_february(context, "2026-02-28T16:04:59Z", CLOSED_TOO_EARLY, "2026-03-01T00:05:00+08:00");
    check_billed(context, 0, 0);
    check_february(context, "2026-02-28T16:05:00Z", CLOSED_ISSUED, "INV-000001");
}

TEST(closing_twice_gives_one_invoice)
{
    g_autoptr(Context) context = shanghai_context();
    check_february(context, "2026-02-28T16:10:00Z", CLOSED_ISSUED, "INV-000001");
    check_february(context, "2026-03-01T00:10:00Z", CLOSED_UNCHANGED, "");
    check_billed(context, 1, 10 * 240);
}

TEST(a_failed_close_spends_no_number)
{
    g_autoptr(Context) context = shanghai_context();
    g_auto(Reconciliation) run = {.closes = month_of_date((Date){2026, 2})};
    context->now_ms = at("2026-02-28T16:10:00Z");
    store_fail_commits(context->store, 1, ERROR_SYSTEM);
    assert_fails(ERROR_SYSTEM, "*told to fail", reconcile, context, &run);
    check_billed(context, 0, 0);
    store_fail_commits(context->store, 2, ERROR_BUSY);
    check_february(context, "2026-02-28T16:11:00Z", CLOSED_ISSUED, "INV-000001");
    check_billed(context, 1, 10 * 240);
}

TEST(a_lease_that_turns_out_shorter_is_credited)
{
    g_autoptr(Context) context = shanghai_context();
    check_february(context, "2026-02-28T16:10:00Z", CLOSED_ISSUED, "INV-000001");
    assert_succeeds(import_rows, context, jobs_file,
                    "1,acme,H100,1,2026-02-28T06:00:00Z,2026-02-28T13:00:00Z");
    check_february(context, "2026-03-02T00:00:00Z", CLOSED_ISSUED, "CN-000001");
    check_february(context, "2026-03-03T00:00:00Z", CLOSED_UNCHANGED, "");
    check_billed(context, 2, 7 * 240);
}

TEST(use_that_a_new_zone_moves_into_a_closed_month_is_billed)
{
    g_autoptr(Context) context = new_context("2026-03-02T00:00:00Z");
    assert_succeeds(import_rows, context, tenants_file, "acme,Asia/Shanghai,0");
    assert_succeeds(import_rows, context, prices_file, "card_time,H100,2");
    assert_succeeds(import_rows, context, jobs_file,
                    "1,acme,H100,1,2026-02-28T20:00:00Z,2026-02-28T21:00:00Z");
    check_february(context, "2026-03-10T00:00:00Z", CLOSED_UNCHANGED, "");
    assert_succeeds(import_rows, context, tenants_file, "acme,UTC,0");
    g_auto(Reconciliation) run = {SCOPE_CHANGED};
    assert_succeeds(reconcile, context, &run);
    check_billed(context, 1, 200);
}

static bool count_reports(void *data, GError **error G_GNUC_UNUSED)
{
    Books *books = data;
    g_autoptr(GArray) reports = store_list_reports(books->store, 0);
    books->reports = reports->len;
    return true;
}

static int64_t reconciliations_after(Context *context, const char *now)
{
    context->now_ms = at(now);
    assert_succeeds(schedule_run_due, context);
    Books books = {context->store};
    assert_succeeds(store_read, context->store, count_reports, &books);
    return books.reports;
}

static void send_hour(Context *context, int64_t sequence, const char *start)
{
    Record allocation =
        allocation_of("acme", "H100", "H100", (Range){at(start), at(start) + HOUR_MS}, WHOLE_GPU);
    Signer signer = test_signer();
    BatchHeader header = {BATCH_READINGS,   .run = 1,     .sequence = sequence,
                          .node = "node-1", .sender = "", .covers = allocation.span};
    g_autoptr(GBytes) batch = batch_sign(header, &allocation, 1, &signer, random_secret());
    Outcome outcome;
    assert_succeeds(send_batch, context, batch, &outcome);
    assert_int_equal(outcome, OUTCOME_ACCEPTED);
}

TEST(a_batch_is_late_from_the_first_millisecond_past_the_tolerance)
{
    g_autoptr(Context) context = new_context("2026-01-05T11:05:00Z");
    send_hour(context, 1, "2026-01-05T10:00:00Z");
    context->now_ms = at("2026-01-05T12:05:00.001Z");
    send_hour(context, 2, "2026-01-05T11:00:00Z");
    assert_int_equal(used(context, &meter_gpu_time), GPU_HOUR);
}

TEST(late_data_is_applied_hourly_and_days_are_recounted_after_midnight)
{
    g_autoptr(Context) context = new_context("2026-01-05T12:00:00Z");
    assert_int_equal(reconciliations_after(context, "2026-01-05T12:00:00Z"), 1);
    send_hour(context, 1, "2026-01-05T10:00:00Z");
    assert_int_equal(reconciliations_after(context, "2026-01-05T12:59:00Z"), 1);
    assert_int_equal(used(context, &meter_gpu_time), 0);
    assert_int_equal(reconciliations_after(context, "2026-01-05T13:00:00Z"), 2);
    assert_int_equal(used(context, &meter_gpu_time), GPU_HOUR);
    assert_int_equal(reconciliations_after(context, "2026-01-06T00:04:00Z"), 2);
    assert_int_equal(reconciliations_after(context, "2026-01-06T00:05:00Z"), 3);
    assert_int_equal(reconciliations_after(context, "2026-01-06T23:00:00Z"), 3);
}

TEST(months_close_by_themselves_once_that_is_switched_on)
{
    g_autoptr(Context) context = shanghai_context();
    assert_succeeds(import_rows, context, jobs_file,
                    "0,acme,H100,1,2026-01-10T00:00:00Z,2026-01-10T01:00:00Z");
    reconciliations_after(context, "2026-03-01T01:00:00Z");
    check_billed(context, 0, 0);
    assert_succeeds(setting_change, context, "close_after_hours", "6");
    reconciliations_after(context, "2026-03-01T05:59:00Z");
    check_billed(context, 0, 0);
    reconciliations_after(context, "2026-03-01T06:09:00Z");
    check_billed(context, 1, 10 * 240); /* January is left to a person */
    reconciliations_after(context, "2026-05-02T00:00:00Z");
    check_billed(context, 3, (10 + (31 + 30) * 24) * 240);
}

static bool read_suspension(void *data, GError **error G_GNUC_UNUSED)
{
    Books *books = data;
    Conditions conditions = store_get_conditions(books->store, "acme");
    books->is_suspended = conditions_suspend(&conditions);
    return true;
}

static bool is_suspended_at(Context *context, const char *now)
{
    context->now_ms = at(now);
    Books books = {context->store};
    assert_succeeds(account_status_update_all, context);
    assert_succeeds(store_read, context->store, read_suspension, &books);
    return books.is_suspended;
}

TEST(a_budget_stops_a_tenant_until_its_own_month_ends)
{
    g_autoptr(Context) context = shanghai_context();
    assert_succeeds(import_rows, context,
                    (FileKind){"tenant,monthly_budget\n", tenant_file_read, import_tenants},
                    "acme,12");
    assert_false(is_suspended_at(context, "2026-02-28T10:59:00Z"));
    assert_true(is_suspended_at(context, "2026-02-28T11:00:00Z"));
    assert_true(is_suspended_at(context, "2026-02-28T15:59:59Z"));
    assert_false(is_suspended_at(context, "2026-02-28T16:00:00Z"));
}

static bool corrupt_a_day(void *store, GError **error G_GNUC_UNUSED)
{
    int64_t day_ms = at("2026-01-07T00:00:00Z");
    store_ensure_tenant(store, "acme");
    store_add_window_usage(store, &(Usage){"acme", &meter_gpu_time, "H100", "",
                                           (Range){day_ms, day_ms + DAY_MS}, .quantity = GPU_HOUR,
                                           .weight = HOUR_MS});
    return true;
}

TEST(the_days_missed_while_no_server_ran_are_caught_up)
{
    g_autoptr(Context) context = new_context("2026-01-05T12:00:00Z");
    assert_int_equal(reconciliations_after(context, "2026-01-05T12:00:00Z"), 1);
    assert_succeeds(store_write, context->store, corrupt_a_day, context->store);
    assert_int_equal(reconciliations_after(context, "2026-01-12T09:00:00Z"), 2);
    assert_int_equal(used(context, &meter_gpu_time), 0);
}

TEST(evidence_that_could_not_be_read_again_fails_only_its_own_call)
{
    static const char job[] = "job,acme,H100,1,2026-01-05T10:00Z,2026-01-05T11:00Z";
    g_autoptr(Context) context = new_context("2026-01-05T12:00:00Z");
    g_autofree char *too_long = g_strnfill(256, 'x');
    context->actor = too_long;
    assert_fails(ERROR_SYSTEM, "*evidence cannot be stored*", import_rows, context, jobs_file, job);
    assert_int_equal(used(context, &meter_gpu_time), 0);
    context->actor = "test";
    assert_succeeds(import_rows, context, jobs_file, job);
    assert_int_equal(used(context, &meter_gpu_time), GPU_HOUR);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failed_import_and_its_retry_count_once),
        cmocka_unit_test(a_failed_ingest_stores_nothing),
        cmocka_unit_test(evidence_that_could_not_be_read_again_fails_only_its_own_call),
        cmocka_unit_test(a_batch_that_overflows_does_not_keep_its_group_out),
        cmocka_unit_test(every_refusal_is_counted_and_one_a_minute_is_audited),
        cmocka_unit_test(an_open_lease_grows_until_it_is_closed),
        cmocka_unit_test(an_open_lease_that_mappings_cut_counts_up_to_the_present),
        cmocka_unit_test(a_month_waits_for_its_end_and_the_tolerance),
        cmocka_unit_test(closing_twice_gives_one_invoice),
        cmocka_unit_test(a_failed_close_spends_no_number),
        cmocka_unit_test(a_lease_that_turns_out_shorter_is_credited),
        cmocka_unit_test(use_that_a_new_zone_moves_into_a_closed_month_is_billed),
        cmocka_unit_test(a_batch_is_late_from_the_first_millisecond_past_the_tolerance),
        cmocka_unit_test(late_data_is_applied_hourly_and_days_are_recounted_after_midnight),
        cmocka_unit_test(months_close_by_themselves_once_that_is_switched_on),
        cmocka_unit_test(a_budget_stops_a_tenant_until_its_own_month_ends),
        cmocka_unit_test(the_days_missed_while_no_server_ran_are_caught_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
