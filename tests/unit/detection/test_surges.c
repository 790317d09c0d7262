/* The rules for surges, on events as a server gets them. A million tokens of llama cost $1. */
#include <inttypes.h>

#include "detection/findings/answers_flow.h"
#include "detection/findings/detection_flow.h"
#include "detection/findings/review_flow.h"
#include "metering/ingest/events_flow.h"
#include "metering/ingest/leases_flow.h"
#include "platform/db/transaction.h"
#include "platform/notify/findings_sql.h"
#include "support_flow.h"

#define NOW "2026-03-10T08:00:00Z"
#define OFFICE "198.51.100.7"

typedef struct {
    const char *api_key, *model, *address;
} Request;

static void send_tokens(Context *context, Request request, int64_t millions)
{
    static int number;
    char *text = g_strdup_printf(
        "{\"specversion\": \"1.0\", \"id\": \"%d\", \"source\": \"gateway\", \"type\": \"request\","
        " \"subject\": \"acme\", \"data\": {\"model\": \"%s\", \"api_key\": \"%s\","
        " \"client_address\": \"%s\", \"prompt_tokens\": %" PRId64 "000000}}",
        number++, request.model ? request.model : "llama", request.api_key,
        request.address ? request.address : OFFICE, millions);
    g_autoptr(GBytes) content = g_bytes_new_take(text, strlen(text));
    g_autoptr(GArray) feeds = g_array_new(false, false, sizeof(MeterFeed));
    g_auto(Events) events = {feeds, context->now_ms};
    assert_succeeds(event_file_read, &events,
                    (&(InputFile){"events", content, .zone = zone_utc()}));
    Delivery delivery = {&events, "gateway"}, *deliveries[] = {&delivery};
    assert_succeeds(events_store, context, deliveries, 1);
}

static void spend(Context *context, const char *api_key, int64_t dollars)
{
    send_tokens(context, (Request){api_key}, dollars);
}

/* The keys a and b have each spent $10 at 03:00 on so many days, today included. After 30 days, $20
 * a day is expected, and the exposure limit is 80% of $600. The key old was used only on the first.
 */
static Context *tenant_of_days(int days)
{
    Context *context = new_context(NOW);
    context->settings.daily_gpu_hours = 0;
    assert_succeeds(
        import_rows, context, prices_file,
        "input_tokens,*,1,\ninput_tokens,large,2,\ninput_tokens,opus,10,\ncard_time,*,2,");
    for (int back = days - 1; back >= 0; back--) {
        context->now_ms = at(NOW) - 5 * HOUR_MS - back * DAY_MS;
        spend(context, back == days - 1 ? "old" : "a", 10);
        spend(context, "b", 10);
    }
    context->now_ms = at(NOW);
    return context;
}

typedef struct {
    Store *store;
    GString *text;
} Summary;

static bool add_surge(const Finding *finding, void *text)
{
    if (text_equal(finding->kind, FINDING_SURGE))
        g_string_append_printf(
            text, "%s %s [%s] %" PRId64 "%s%s;", response_names[finding->response],
            finding->code + strlen("finding."), finding->api_key, finding->amount_at_risk,
            *finding->spared ? " " : "", finding->spared);
    return true;
}

static bool summarize(void *data, GError **error G_GNUC_UNUSED)
{
    const Summary *summary = data;
    store_visit_findings(summary->store, 0, false, add_surge, summary->text);
    return true;
}

static void assert_surges(Context *context, const char *pattern)
{
    g_autoptr(GString) text = g_string_new(NULL);
    assert_succeeds(store_read, context->store, summarize, &(Summary){context->store, text});
    assert_case(instant_format(context->now_ms, zone_utc()).text, text->str, pattern);
}

/* Returns how often it froze. */
static int64_t scan_after(Context *context, ScanKind kind, int64_t pause_ms)
{
    Responses responses = {0};
    context->now_ms += pause_ms;
    assert_succeeds(detection_run, context, kind, NO_TIME, &responses);
    return responses.frozen;
}

/* In the seconds that these checks take, less than half a cent is expected. */
static int64_t check(Context *context)
{
    return scan_after(context, SCAN_SURGES, SECOND_MS);
}

TEST(volume_asks_and_then_freezes_its_key_at_the_limit)
{
    g_autoptr(Context) context = tenant_of_days(35);
    spend(context, "a", 29); /* The busiest hour had $20, and a half more is $30. */
    check(context);
    assert_surges(context, "");
    spend(context, "a", 2);
    check(context);
    assert_surges(context, "ask surge [a] 3100;");
    spend(context, "a", 449);
    assert_int_equal(check(context), 0);
    spend(context, "a", 1);
    assert_int_equal(check(context), 1);
    assert_surges(context, "freeze surge_at_limit [a] 48100;");

    spend(context, "a", 7);
    assert_int_equal(scan_after(context, SCAN_BURN, SECOND_MS), 0);
    assert_surges(context, "freeze surge_at_limit [a] 48800;");
}

TEST(a_surge_on_several_keys_freezes_the_tenant)
{
    g_autoptr(Context) context = tenant_of_days(35);
    spend(context, "a", 300);
    spend(context, "b", 200);
    assert_int_equal(check(context), 1);
    assert_surges(context, "freeze surge_at_limit [] 50000;");
}

TEST(a_thief_who_moves_to_another_key_is_stopped_again)
{
    g_autoptr(Context) context = tenant_of_days(35);
    spend(context, "a", 900);
    assert_int_equal(check(context), 1);
    spend(context, "b", 10);
    check(context);
    assert_surges(context, "freeze surge_at_limit [a] 90000;");
    spend(context, "b", 471);
    assert_int_equal(check(context), 1);
    assert_surges(context, "freeze surge_at_limit [a] 90000;freeze surge_at_limit [b] 48100;");
}

TEST(other_evidence_freezes_at_once_unless_the_tenant_is_new)
{
    static const struct {
        int days;
        Request request;
        int64_t millions;
        const char *expected;
    } cases[] = {
        {35, {"new"}, 100, "freeze surge_on_new_key [new] 10000;"},
        {35, {"old"}, 100, "freeze surge_on_new_key [old] 10000;"},
        {20, {"old"}, 100, "ask surge [old] 10000;"},
        {35, {"a", "opus"}, 10, "freeze surge_on_new_model [a] 10000;"},
        {35, {"a", "large"}, 50, "ask surge [a] 10000;"},
        {35, {"a", NULL, "203.0.113.9"}, 100, "freeze surge_from_new_network [a] 10000;"},
        {35, {"a", NULL, "198.51.100.200"}, 100, "ask surge [a] 10000;"},
        {35, {"a", NULL, "unknown"}, 100, "ask surge [a] 10000;"},
        {35, {"new", "opus", "203.0.113.9"}, 2, ""},
        {8, {"new"}, 100, "freeze surge_on_new_key [new] 10000;"},
        {7, {"new", "opus", "203.0.113.9"}, 10, "ask surge [new] 10000;"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Context) context = tenant_of_days(cases[i].days);
        send_tokens(context, cases[i].request, cases[i].millions);
        check(context);
        assert_surges(context, cases[i].expected);
    }
}

TEST(the_key_of_a_tenant_that_has_long_been_idle_is_long_unused)
{
    g_autoptr(Context) context = tenant_of_days(3);
    context->now_ms += 60 * DAY_MS;
    spend(context, "a", 30);
    check(context);
    assert_surges(context, "freeze surge_on_new_key [a] 3000;");
}

TEST(a_costly_model_is_new_to_a_tenant_that_was_added_a_week_ago)
{
    for (int days = 6; days <= 7; days++) {
        g_autoptr(Context) context = tenant_of_days(0);
        assert_succeeds(import_rows, context, tenants_file, "acme,UTC,0");
        context->now_ms += days * DAY_MS - HOUR_MS;
        spend(context, "a", 1);
        context->now_ms += HOUR_MS;
        send_tokens(context, (Request){"a", "opus"}, 10);
        assert_int_equal(check(context), days == 7);
    }
}

TEST(a_new_tenant_is_frozen_at_the_floor_of_its_currency)
{
    static const struct {
        const char *currency;
        int64_t asking, limit;
    } cases[] = {{"USD", 25, 450}, {"CNY", 175, 3150}, {"JPY", 3750, 67500}, {"KWD", 10, 180}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Context) context = new_context(NOW);
        assert_succeeds(settings_parse, &context->settings, setting_find("currency", NULL),
                        cases[i].currency);
        assert_succeeds(import_rows, context, prices_file, "input_tokens,*,1,");
        spend(context, "a", cases[i].asking - 1);
        check(context);
        assert_surges(context, "");
        spend(context, "a", 1);
        check(context);
        assert_surges(context, "ask surge [a] *");
        spend(context, "a", cases[i].limit - cases[i].asking - 1);
        assert_int_equal(check(context), 0);
        spend(context, "a", 1);
        assert_int_equal(check(context), 1);
    }
}

/* $2 an hour is never a sharp rise. With the usual $20 a day it passes $60 in the 31st hour, and
 * $480 in the 241st, both give or take the usual day that is spent all at 03:00. */
TEST(a_slow_leak_of_tokens_adds_up_over_days)
{
    g_autoptr(Context) context = tenant_of_days(35);
    for (int hour = 1, frozen = 0; !frozen; hour++) {
        spend(context, "a", 2);
        if (context->now_ms % DAY_MS == 3 * HOUR_MS) {
            spend(context, "a", 10);
            spend(context, "b", 10);
        }
        frozen = (int)scan_after(context, SCAN_LIVE, 30 * MINUTE_MS);
        context->now_ms += 30 * MINUTE_MS;
        if (hour == 18 || hour == 44)
            assert_surges(context, hour == 18 ? "" : "ask surge *");
        assert_true(frozen ? hour > 230 : hour < 252);
    }
    assert_surges(context, "freeze surge_at_limit *");
}

/* One GPU costs $48 a day, so three days are $144 and the limit is 80% of $1,440. Four more GPUs
 * add $8 an hour, which reaches those after 18 and 144 hours. */
TEST(a_slow_leak_of_gpus_adds_up_over_days)
{
    g_autoptr(Context) context = tenant_of_days(0);
    assert_succeeds(import_rows, context, jobs_file, "usual,acme,H100,1,2026-01-01," NOW);
    LeaseCall call = {record_blank(RECORD_LEASE).lease};
    call.lease.session = "mining";
    call.lease.owner = "acme";
    call.lease.sku = "H100";
    call.lease.milligpus = 5 * WHOLE_GPU;
    call.lease.span.to_ms = NEVER_MS;
    assert_succeeds(lease_open, context, &call);
    scan_after(context, SCAN_LIVE, 17 * HOUR_MS);
    assert_surges(context, "");
    scan_after(context, SCAN_LIVE, HOUR_MS);
    assert_surges(context, "ask surge [] 14400;");
    for (int hour = 19; hour <= 144; hour++)
        assert_int_equal(scan_after(context, SCAN_BURN, HOUR_MS), hour == 144);
    assert_surges(context, "freeze surge_at_limit [] 115200;");
}

/* Spends so much in each minute, and returns how often that froze. */
static int64_t spend_steadily(Context *context, int64_t dollars, int minutes)
{
    int64_t frozen = 0;
    for (int minute = 0; minute < minutes; minute++) {
        spend(context, "a", dollars);
        frozen += scan_after(context, SCAN_BURN, MINUTE_MS);
    }
    return frozen;
}

static bool is_any(const Finding *finding G_GNUC_UNUSED, void *selector G_GNUC_UNUSED)
{
    return true;
}

TEST(what_is_marked_as_planned_and_goes_on_is_never_frozen_again)
{
    for (int round = 0; round < 10; round++) {
        g_autoptr(Context) context = tenant_of_days(35);
        context->settings.detect_surges = round % 2;
        context->now_ms += round / 2 * MINUTE_MS; /* at each minute of a 5-minute window */
        while (spend_steadily(context, 200, 1) == 0)
            assert_true(context->now_ms < at(NOW) + HOUR_MS);
        g_autoptr(GArray) resolved = g_array_new(false, false, sizeof(Finding));
        Review review = {.selects = is_any, .state = FINDING_PLANNED, resolved};
        assert_succeeds(review_resolve_findings, context, &review);
        if (spend_steadily(context, 200, 70) > 0)
            fail_msg("round %d froze again", round);
        assert_true(spend_steadily(context, 4000, 10) > 0);
    }
}

TEST(mine_raises_the_expectation_for_its_time)
{
    g_autoptr(Context) context = tenant_of_days(35);
    context->settings.mine_answer_days = 1;
    spend(context, "a", 31);
    check(context);
    assert_int_equal(spend_steadily(context, 5, 10), 0);
    assert_succeeds(answers_give, context, ((GivenAnswer){.finding = 1, .answer = ANSWER_MINE}));
    int64_t until_ms = context->now_ms + DAY_MS;
    while (context->now_ms < until_ms) {
        spend(context, "a", 150);
        assert_int_equal(scan_after(context, SCAN_BURN, 30 * MINUTE_MS), 0);
    }
    assert_surges(context, "ask surge [a] ????;");
    /* The limit is now 80% of about $7,900, which $300 an hour passes within a day. */
    int64_t frozen = 0;
    while (context->now_ms < until_ms + DAY_MS) {
        spend(context, "a", 150);
        frozen += scan_after(context, SCAN_BURN, 30 * MINUTE_MS);
    }
    assert_int_equal(frozen, 1);
}

TEST(the_released_settings_that_rule_out_a_freeze_still_do)
{
    static const char *const cases[][3] = {
        {"notify_only", "true", "ask surge_on_new_key [new] 90000 notify_only;"},
        {"freeze_floor_tokens", "none", "ask surge_on_new_key [new] 90000 threshold;"},
        {"freeze_mean_factor", "none", "ask surge_on_new_key [new] 90000 threshold;"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Context) context = tenant_of_days(35);
        assert_succeeds(settings_parse, &context->settings, setting_find(cases[i][0], NULL),
                        cases[i][1]);
        spend(context, "new", 900);
        assert_int_equal(scan_after(context, SCAN_LIVE, SECOND_MS), 0);
        assert_surges(context, cases[i][2]);
    }
}

TEST(an_import_is_no_surge)
{
    g_autoptr(Context) context = tenant_of_days(35);
    assert_succeeds(import_rows, context, tokens_file, "big,acme,opus," NOW ",900000000,0");
    assert_int_equal(scan_after(context, SCAN_LIVE, SECOND_MS), 0);
    assert_surges(context, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(volume_asks_and_then_freezes_its_key_at_the_limit),
        cmocka_unit_test(a_surge_on_several_keys_freezes_the_tenant),
        cmocka_unit_test(a_thief_who_moves_to_another_key_is_stopped_again),
        cmocka_unit_test(other_evidence_freezes_at_once_unless_the_tenant_is_new),
        cmocka_unit_test(the_key_of_a_tenant_that_has_long_been_idle_is_long_unused),
        cmocka_unit_test(a_costly_model_is_new_to_a_tenant_that_was_added_a_week_ago),
        cmocka_unit_test(a_new_tenant_is_frozen_at_the_floor_of_its_currency),
        cmocka_unit_test(a_slow_leak_of_tokens_adds_up_over_days),
        cmocka_unit_test(a_slow_leak_of_gpus_adds_up_over_days),
        cmocka_unit_test(what_is_marked_as_planned_and_goes_on_is_never_frozen_again),
        cmocka_unit_test(mine_raises_the_expectation_for_its_time),
        cmocka_unit_test(the_released_settings_that_rule_out_a_freeze_still_do),
        cmocka_unit_test(an_import_is_no_surge),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
