/* The rules for surges, on events as a server gets them. A million tokens of llama cost $1. */
#include <inttypes.h>

#include "accounts/receivables/api_keys_flow.h"
#include "accounts/receivables/wallets_sql.h"
#include "detection/findings/answers_flow.h"
#include "detection/findings/detection_flow.h"
#include "detection/findings/review_flow.h"
#include "invoicing/documents/leak_cost_flow.h"
#include "metering/ingest/events_flow.h"
#include "metering/ingest/leases_flow.h"
#include "platform/db/transaction.h"
#include "platform/notify/findings_sql.h"
#include "platform/tenants/tenants_sql.h"
#include "support_flow.h"

#define NOW "2026-03-10T08:00:00Z"
#define OFFICE "198.51.100.7"

typedef struct {
    const char *api_key, *model, *address;
    int64_t age_ms; /* by the sender's clock */
} Request;

static void append_event(GString *text, const Context *context, Request request, int64_t millions)
{
    static int number;
    g_string_append_printf(
        text,
        "{\"specversion\": \"1.0\", \"id\": \"%d\", \"source\": \"gateway\", \"type\": \"request\","
        " \"subject\": \"acme\", \"time\": \"%s\", \"data\": {\"model\": \"%s\", \"api_key\": "
        "\"%s\","
        " \"client_address\": \"%s\", \"prompt_tokens\": %" PRId64 "000000}}\n",
        number++, instant_format(context->now_ms - request.age_ms, zone_utc()).text,
        request.model ? request.model : "llama", request.api_key,
        request.address ? request.address : OFFICE, millions);
}

/* Takes the text. With a file's name, this is an import. */
static void deliver(Context *context, GString *text, const char *file_name)
{
    g_autoptr(GBytes) content = g_string_free_to_bytes(text);
    g_autoptr(GArray) feeds = g_array_new(false, false, sizeof(MeterFeed));
    g_auto(Events) events = {feeds, context->now_ms};
    assert_succeeds(event_file_read, &events,
                    (&(InputFile){"events", content, .zone = zone_utc()}));
    Delivery delivery = {&events, "gateway", file_name}, *deliveries[] = {&delivery};
    assert_succeeds(events_store, context, deliveries, 1);
}

static void send_tokens(Context *context, Request request, int64_t millions)
{
    GString *text = g_string_new(NULL);
    append_event(text, context, request, millions);
    deliver(context, text, NULL);
}

static void spend(Context *context, const char *api_key, int64_t dollars)
{
    send_tokens(context, (Request){api_key}, dollars);
}

static Context *new_store_of_days(int days)
{
    Context *context = new_context(NOW);
    assert_succeeds(import_rows, context, prices_file,
                    "input_tokens,*,1,\ninput_tokens,large,2,\ninput_tokens,opus,10,\n"
                    "input_tokens,titan,10,\ncard_time,*,2,");
    for (int back = days - 1; back >= 0; back--) {
        context->now_ms = at(NOW) - 5 * HOUR_MS - back * DAY_MS;
        GString *text = g_string_new(NULL);
        append_event(text, context, (Request){back == days - 1 ? "old" : "a"}, 10);
        append_event(text, context, (Request){"b"}, 10);
        deliver(context, text, NULL);
    }
    return context;
}

/* Copying a store's folder is far quicker than making the store again. */
static Context *copy_store_of_days(int days)
{
    static const char *originals[40];
    if (!originals[days]) {
        g_autoptr(Context) original = new_store_of_days(days);
        originals[days] = g_intern_string(original->location);
    }
    const char *copy = scratch_folder();
    g_autoptr(GDir) folder = g_dir_open(originals[days], 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *from = g_build_filename(originals[days], name, NULL),
                        *to = g_build_filename(copy, name, NULL), *content = NULL;
        gsize size;
        assert_succeeds(g_file_get_contents, from, &content, &size);
        assert_succeeds(g_file_set_contents_full, to, content, (gssize)size,
                        G_FILE_SET_CONTENTS_NONE, 0600);
    }
    return context_open(copy, NULL);
}

/* The keys a and b have each spent $10 at 03:00 on so many days, today included. After 30 days, $20
 * a day is expected, and the exposure limit is 80% of $600. The key old was used only on the first.
 */
static Context *tenant_of_days(int days)
{
    Context *context =
        g_getenv("GPUMETER_POSTGRES") ? new_store_of_days(days) : copy_store_of_days(days);
    context->actor = "test";
    context->settings.daily_gpu_hours = 0;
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
        g_autoptr(Context) context = tenant_of_days(0);
        assert_succeeds(settings_parse, &context->settings, setting_find("currency", NULL),
                        cases[i].currency);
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

/* Spends so much in each minute, and scans after each step. Returns how often that froze. */
static int64_t spend_steadily(Context *context, int64_t dollars, int minutes, int step_minutes)
{
    int64_t frozen = 0;
    for (int minute = 0; minute < minutes; minute += step_minutes) {
        GString *text = g_string_new(NULL);
        context->now_ms += (step_minutes - 1) * MINUTE_MS;
        for (int back = 0; back < step_minutes; back++)
            append_event(text, context, (Request){"a", .age_ms = back * MINUTE_MS}, dollars);
        deliver(context, text, NULL);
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
        while (spend_steadily(context, 200, 1, 1) == 0)
            assert_true(context->now_ms < at(NOW) + HOUR_MS);
        g_autoptr(GArray) resolved = g_array_new(false, false, sizeof(Finding));
        Review review = {.selects = is_any, .state = FINDING_PLANNED, resolved};
        assert_succeeds(review_resolve_findings, context, &review);
        /* Steps of 4 minutes end at each minute of a window in turn. */
        if (spend_steadily(context, 200, 10, 1) > 0 || spend_steadily(context, 200, 60, 4) > 0)
            fail_msg("round %d froze again", round);
        assert_true(spend_steadily(context, 4000, 10, 5) > 0);
    }
}

TEST(mine_raises_the_expectation_for_its_time)
{
    g_autoptr(Context) context = tenant_of_days(35);
    context->settings.mine_answer_days = 1;
    spend(context, "a", 31);
    check(context);
    assert_int_equal(spend_steadily(context, 5, 10, 1), 0);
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

static void answer(Context *context, int64_t finding, Answer given)
{
    assert_succeeds(answers_give, context, ((GivenAnswer){.finding = finding, .answer = given}));
}

static void resolve(Context *context, int64_t finding, FindingState state)
{
    g_autoptr(GArray) ids = g_array_new(false, false, sizeof(int64_t)),
                      resolved = g_array_new(false, false, sizeof(Finding));
    g_array_append_val(ids, finding);
    assert_succeeds(review_resolve_findings, context, (&(Review){ids, .state = state, resolved}));
}

typedef struct {
    Context *context;
    const char *api_key;
    bool is_frozen;
} KeyState;

static bool store_unfreeze(void *data, GError **error G_GNUC_UNUSED)
{
    api_key_unfreeze(((KeyState *)data)->context, "acme", ((KeyState *)data)->api_key);
    return true;
}

/* An empty key stands for the tenant. */
static void unfreeze(Context *context, const char *api_key)
{
    if (*api_key)
        assert_succeeds(store_write, context->store, store_unfreeze,
                        (&(KeyState){context, api_key}));
    else
        assert_succeeds(review_freeze_tenant, context, "acme", false, &(bool){0});
}

/* Returns how often the check after it froze. */
static int64_t use(Context *context, Request request, int64_t millions)
{
    send_tokens(context, request, millions);
    return check(context);
}

typedef struct {
    Context *context;
    int64_t id;
    Finding finding; /* without its text */
    ShortText api_key, cause;
    int64_t leaked;
    bool is_found, needs_cost;
    const char *figure; /* that its sentence must have, or NULL */
} Inspection;

static bool read_finding(void *data, GError **error G_GNUC_UNUSED)
{
    Inspection *seen = data;
    seen->is_found = store_get_finding(seen->context->store, seen->id, &seen->finding);
    if (!seen->is_found)
        return true;
    g_strlcpy(seen->api_key.text, seen->finding.api_key, sizeof seen->api_key.text);
    g_strlcpy(seen->cause.text, seen->finding.cause, sizeof seen->cause.text);
    if (seen->figure)
        assert_case("sentence", seen->finding.arguments, seen->figure);
    g_autoptr(GArray) months =
        seen->needs_cost ? leak_cost_list(seen->context, &seen->finding) : NULL;
    seen->leaked = months ? leak_month_leaked(leak_cost_total(months)) : 0;
    return true;
}

static Inspection look_at(Inspection seen)
{
    assert_succeeds(store_read, seen.context->store, read_finding, &seen);
    return seen;
}

/* The amount at risk and the credit are worked out separately, from sums and from events. */
static void assert_leaked(Context *context, int64_t finding, int64_t dollars)
{
    Inspection seen = look_at((Inspection){context, finding, .needs_cost = true});
    assert_in_range(seen.leaked, 100 * dollars - 1, 100 * dollars);
    assert_in_range(seen.finding.amount_at_risk, seen.leaked - 1, seen.leaked + 1);
}

/* $100 in a filling hour accepts $200 at once, and the limit is $480. */
TEST(mine_accepts_what_was_shown_and_only_on_its_key)
{
    static const struct {
        Request request;
        int64_t millions;
        const char *expected;
    } cases[] = {
        {{"a"}, 200, ""},
        {{"a"}, 670, "ask surge [a] 47000;"},
        {{"a"}, 681, "freeze surge_at_limit [a] 48100;"},
        {{"a", .age_ms = 4 * MINUTE_MS}, 2000, "freeze surge_at_limit [a] 180000;"},
        {{"a", "opus"}, 3, "freeze surge_on_new_model [a] 3000;"},
        {{"b"}, 481, "freeze surge_at_limit [b] 48100;"},
        {{"b", "opus", "203.0.113.9"}, 150, "freeze surge_on_new_model [b] 150000;"},
        {{"b", NULL, "203.0.113.9"}, 100, "freeze surge_from_new_network [b] 10000;"},
        {{"new"}, 100, "freeze surge_on_new_key [new] 10000;"},
    };
    FOR_EACH(each, cases) {
        g_autoptr(Context) context = tenant_of_days(35);
        use(context, (Request){"a"}, 100);
        answer(context, 1, ANSWER_MINE);
        use(context, each->request, each->millions);
        g_autofree char *expected = g_strconcat("ask surge [a] 10000;", each->expected, NULL);
        assert_surges(context, expected);
    }
}

TEST(mine_for_the_whole_tenant_covers_no_other_evidence)
{
    g_autoptr(Context) context = tenant_of_days(35);
    spend(context, "a", 200);
    use(context, (Request){"b"}, 200);
    answer(context, 1, ANSWER_MINE);
    context->now_ms += 30 * MINUTE_MS;
    assert_int_equal(use(context, (Request){"new"}, 100), 1);
    assert_int_equal(use(context, (Request){"b", "opus"}, 4), 1);
    assert_int_equal(use(context, (Request){"a"}, 400), 0);
    assert_surges(context, "ask surge [] 40000;freeze surge_on_new_key [new] 10000;"
                           "freeze surge_on_new_model [b] *;");
}

TEST(an_operators_decision_is_not_widened_by_later_spending)
{
    for (FindingState decision = FINDING_DISMISSED; decision <= FINDING_PLANNED; decision++) {
        g_autoptr(Context) context = tenant_of_days(35);
        use(context, (Request){"a"}, 40);
        resolve(context, 1, decision);
        assert_int_equal(use(context, (Request){"a"}, 561), 1); /* twice $40, and the limit */
    }
}

TEST(the_count_starts_again_after_each_unfreeze)
{
    static const struct {
        const char *api_key, *unfrozen, *model;
        int64_t pause_ms;
    } cases[] = {
        {"a", "a", "llama"}, {"a", "a", "opus"},           {"a", "", "llama"},
        {"", "", "llama"},   {"a", "a", "llama", HOUR_MS}, {"", "", "opus", 2 * HOUR_MS},
    };
    FOR_EACH(each, cases) {
        g_autoptr(Context) context = tenant_of_days(35);
        Request request = {each->api_key, each->model};
        int64_t price = text_equal(each->model, "opus") ? 10 : 1;
        assert_int_equal(use(context, request, 5000 / price), 1);
        assert_int_equal(use(context, request, 400 / price), 0); /* before the gateway refuses */
        for (int round = 0; round < 2; round++) {
            unfreeze(context, each->unfrozen);
            context->now_ms += each->pause_ms;
            assert_int_equal(use(context, request, 470 / price), 0);
            assert_int_equal(use(context, request, 20 / price), 1);
        }
        for (int64_t finding = 1; finding <= 3 && !each->pause_ms; finding++)
            assert_leaked(context, finding, finding == 1 ? 5400 : 490);
    }
}

TEST(a_confirmed_leak_that_is_unfrozen_is_frozen_again_for_its_evidence)
{
    g_autoptr(Context) context = tenant_of_days(35);
    assert_int_equal(use(context, (Request){"a", "opus"}, 6), 1);
    resolve(context, 1, FINDING_CONFIRMED);
    unfreeze(context, "a");
    context->now_ms += SECOND_MS;
    assert_int_equal(use(context, (Request){"a", "opus"}, 50), 1);
    assert_leaked(context, 1, 60);
    assert_leaked(context, 2, 500);
}

TEST(a_surge_that_was_spared_is_frozen_once_nothing_spares_it)
{
    g_autoptr(Context) context = tenant_of_days(35);
    context->settings.notify_only = true;
    assert_int_equal(use(context, (Request){"a"}, 900), 0);
    context->settings.notify_only = false;
    assert_int_equal(use(context, (Request){"a"}, 481), 1);
}

TEST(an_import_just_after_an_unfreeze_is_no_surge)
{
    g_autoptr(Context) context = tenant_of_days(35);
    assert_int_equal(use(context, (Request){"a"}, 900), 1);
    unfreeze(context, "a");
    GString *text = g_string_new(NULL);
    append_event(text, context, (Request){"a"}, 900);
    deliver(context, text, "events.json");
    assert_int_equal(use(context, (Request){"a"}, 1), 0);
}

TEST(the_key_that_uses_a_costly_new_model_is_the_one_frozen)
{
    g_autoptr(Context) context = tenant_of_days(35);
    use(context, (Request){"a"}, 200);
    assert_int_equal(use(context, (Request){"b", "opus"}, 400), 1);
    assert_surges(context, "ask surge [a] 20000;freeze surge_on_new_model [b] 400000;");
    assert_int_equal(use(context, (Request){"a", "opus"}, 3), 1);
    assert_int_equal(use(context, (Request){"old", "titan"}, 3), 1);
    assert_surges(context, "freeze surge_on_new_model [a] 23000;freeze surge_on_new_model [b] *;"
                           "freeze surge_on_new_model [old] 3000;");
}

TEST(one_check_freezes_a_key_for_its_evidence_and_another_at_the_limit)
{
    g_autoptr(Context) context = tenant_of_days(35);
    spend(context, "a", 900);
    assert_int_equal(use(context, (Request){"b", "opus"}, 3), 2);
    assert_surges(context, "freeze surge_on_new_model [b] 3000;freeze surge_at_limit [a] 90000;");
}

TEST(a_tenants_surge_and_its_credit_both_leave_out_a_frozen_key)
{
    g_autoptr(Context) context = tenant_of_days(35);
    assert_int_equal(use(context, (Request){"a"}, 4000), 1);
    assert_int_equal(use(context, (Request){""}, 1000), 1);
    assert_leaked(context, 1, 4000);
    assert_leaked(context, 2, 1000);
}

/* The clock is recognised after 10 seconds, which is with the sixth request. */
TEST(the_first_events_of_a_slow_clock_do_not_raise_the_limit)
{
    g_autoptr(Context) context = tenant_of_days(35);
    for (int request = 1; request <= 7; request++) {
        assert_int_equal(use(context, (Request){"a", .age_ms = 10 * DAY_MS}, 250), request == 7);
        context->now_ms += SECOND_MS;
    }
    assert_int_equal(look_at((Inspection){context, 1}).finding.exposure_limit, 48000);
    assert_leaked(context, 1, 500);
}

TEST(a_spike_keeps_up_with_its_amount_and_agrees_with_its_surge)
{
    g_autoptr(Context) context = tenant_of_days(35);
    spend(context, "a", 30);
    spend(context, "b", 30);
    scan_after(context, SCAN_BURN, SECOND_MS);
    assert_string_equal(look_at((Inspection){context, 1, .figure = "*\"60000000\"*"}).cause.text,
                        LIKELY_REAL_WORK);
    send_tokens(context, (Request){"a", "opus"}, 3);
    assert_int_equal(scan_after(context, SCAN_BURN, SECOND_MS), 1);
    assert_string_equal(look_at((Inspection){context, 1, .figure = "*\"63000000\"*"}).cause.text,
                        LIKELY_LEAKED_KEY);
}

static bool read_key_state(void *data, GError **error G_GNUC_UNUSED)
{
    KeyState *key = data;
    Store *store = key->context->store;
    Conditions conditions = store_get_conditions(store, "acme");
    key->is_frozen =
        conditions.since_ms[CONDITION_FROZEN] ||
        (*key->api_key && api_key_find_freeze(store, "acme", key->api_key, &(LabelSuspension){0}));
    return true;
}

static bool is_frozen(Context *context, const char *api_key)
{
    KeyState key = {context, api_key};
    assert_succeeds(store_read, context->store, read_key_state, &key);
    return key.is_frozen;
}

static bool set_limit(void *context, GError **error G_GNUC_UNUSED)
{
    Store *store = ((Context *)context)->store;
    Tenant tenant = tenant_default("acme");
    tenant.exposure_limit = 48000;
    store_put_tenant(store, &tenant);
    return true;
}

/* What the test knows of a key, in dollars. The last is for the events that name none. */
static const char *const payers[] = {"a", "b", "old", ""};
enum {
    PAYERS = G_N_ELEMENTS(payers)
};
typedef struct {
    int64_t unaccepted[PAYERS]; /* since the last decision or freeze */
    int64_t shown[PAYERS];      /* the most that "this is mine" was said to */
    int64_t shown_of_tenant, total;
} Books;

static void decide_at_random(Context *context, GRand *random, Books *books, bool may_accept)
{
    Inspection seen = {context};
    for (Inspection next; (next = look_at((Inspection){context, seen.id + 1})).is_found;)
        seen = next;
    if (seen.id > 1 && g_rand_int_range(random, 0, 4) == 0)
        seen = look_at((Inspection){context, g_rand_int_range(random, 1, (gint32)seen.id)});
    if (!seen.is_found || seen.finding.state != FINDING_OPEN)
        return;
    Answer given = may_accept && g_rand_boolean(random) ? ANSWER_MINE : ANSWER_STOP;
    if (g_rand_int_range(random, 0, 3) == 0) {
        resolve(context, seen.id, FINDING_CONFIRMED);
        given = ANSWER_NONE;
    } else if (!answers_give(context, (GivenAnswer){.finding = seen.id, .answer = given}, NULL)) {
        return; /* A freeze for other evidence has no question. */
    }
    int64_t shown = (seen.finding.amount_at_risk + seen.finding.expected_amount) / 100 + 1;
    for (int payer = 0; payer < PAYERS; payer++) {
        if (*seen.api_key.text && !text_equal(seen.api_key.text, payers[payer]))
            continue;
        books->unaccepted[payer] = MAX(books->unaccepted[payer] - shown, 0);
        int64_t *most = *seen.api_key.text ? &books->shown[payer] : &books->shown_of_tenant;
        *most = given == ANSWER_MINE ? MAX(*most, shown) : *most;
    }
}

/* "This is mine" allows at most 4 times what was shown an hour, and half of that at once. */
static int64_t excess_that_passes(Context *context, Books *books)
{
    int64_t passed_ms = context->now_ms - at(NOW), allowed_ms = MAX(passed_ms, HOUR_MS / 2);
    int64_t excess = -4 * books->shown_of_tenant * passed_ms / HOUR_MS -
                     (600 + books->total) * passed_ms / (30 * DAY_MS);
    for (int payer = 0; payer < PAYERS; payer++) {
        if (is_frozen(context, payers[payer]))
            books->unaccepted[payer] = 0;
        excess += MAX(books->unaccepted[payer] - 4 * books->shown[payer] * allowed_ms / HOUR_MS, 0);
    }
    return excess;
}

/* Accepted spending is history, and raises a limit that follows from that. So the seeds that accept
 * any have a set limit. Up to $60 can come before a question, which counts from its own start. */
TEST(unaccepted_excess_beyond_the_limit_is_always_frozen)
{
    static const int64_t dollars[] = {20, 40, 100, 200, 300, 450, 3000};
    int64_t freezes = 0;
    for (guint32 seed = 1; seed <= 6; seed++) {
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        g_autoptr(Context) context = tenant_of_days(35);
        Books books = {0};
        if (seed % 2)
            assert_succeeds(store_write, context->store, set_limit, context);
        for (int step = 0; step < 70; step++) {
            int action = g_rand_int_range(random, 0, 20),
                payer = g_rand_int_range(random, 0, PAYERS);
            if (action < 11) {
                bool is_costly = action == 0;
                int64_t amount = dollars[g_rand_int_range(random, 0, G_N_ELEMENTS(dollars))];
                Request request = {payers[payer], is_costly ? "opus" : NULL,
                                   .age_ms = action == 1 && step > 0 ? SECOND_MS : 0};
                freezes += use(context, request, is_costly ? amount / 10 : amount);
                books.unaccepted[payer] += amount;
                books.total += amount;
            } else if (action < 15) {
                unfreeze(context, payers[payer]);
                unfreeze(context, action < 13 ? "" : payers[payer]);
            } else if (action < 18) {
                decide_at_random(context, random, &books, seed % 2);
            } else if (action == 18 && payer == 0) {
                assert_succeeds(review_freeze_tenant, context, "acme", true, &(bool){0});
            } else {
                context->now_ms += g_rand_int_range(random, 1, payer == 1 ? 4000 : 200) * SECOND_MS;
            }
            int64_t excess = excess_that_passes(context, &books);
            if (excess > 480 + 60)
                fail_msg("seed %u, step %d: $%" PRId64 " passes", seed, step, excess);
        }
    }
    assert_true(freezes > 12);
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
        cmocka_unit_test(mine_accepts_what_was_shown_and_only_on_its_key),
        cmocka_unit_test(mine_for_the_whole_tenant_covers_no_other_evidence),
        cmocka_unit_test(an_operators_decision_is_not_widened_by_later_spending),
        cmocka_unit_test(the_count_starts_again_after_each_unfreeze),
        cmocka_unit_test(a_confirmed_leak_that_is_unfrozen_is_frozen_again_for_its_evidence),
        cmocka_unit_test(a_surge_that_was_spared_is_frozen_once_nothing_spares_it),
        cmocka_unit_test(an_import_just_after_an_unfreeze_is_no_surge),
        cmocka_unit_test(the_key_that_uses_a_costly_new_model_is_the_one_frozen),
        cmocka_unit_test(one_check_freezes_a_key_for_its_evidence_and_another_at_the_limit),
        cmocka_unit_test(a_tenants_surge_and_its_credit_both_leave_out_a_frozen_key),
        cmocka_unit_test(the_first_events_of_a_slow_clock_do_not_raise_the_limit),
        cmocka_unit_test(a_spike_keeps_up_with_its_amount_and_agrees_with_its_surge),
        cmocka_unit_test(unaccepted_excess_beyond_the_limit_is_always_frozen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
