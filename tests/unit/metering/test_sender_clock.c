/* Wrong clocks, backlogs, and the digests of callers' networks. */
#include "metering/ingest/caller_network.h"
#include "metering/ingest/sender_clock.h"
#include "support.h"

#define NOON_MS INT64_C(1772712000000)

typedef struct {
    int arrived_seconds, offset_seconds; /* the first counts from noon */
} Request;

static SenderClock clock_after(const Request *requests, size_t count)
{
    SenderClock clock = {"gateway"};
    for (size_t i = 0; i < count; i++) {
        int64_t arrived_ms = NOON_MS + requests[i].arrived_seconds * SECOND_MS;
        sender_clock_observe(&clock, arrived_ms + requests[i].offset_seconds * SECOND_MS,
                             arrived_ms);
    }
    return clock;
}

TEST(a_steady_offset_is_a_clock_and_a_changing_one_is_a_backlog)
{
    static const struct {
        const char *name;
        size_t count;
        Request requests[6];
        int now_seconds;
        const char *skew_seconds; /* that is reported */
    } cases[] = {
        {"on time", 3, {{0, -2}, {5, 1}, {10, -299}}, 10, "none"},
        {"fast", 1, {{0, 28800}}, 0, "28800"},
        {"slow", 3, {{0, -600}, {5, -603}, {10, -601}}, 10, "-601"},
        {"too few requests", 2, {{0, -600}, {50, -600}}, 50, "none"},
        {"too soon", 4, {{0, -600}, {1, -600}, {2, -600}, {9, -600}}, 9, "none"},
        {"a quick backlog", 4, {{0, -3600}, {5, -2700}, {10, -1800}, {15, -900}}, 15, "none"},
        {"at twice the pace", 4, {{0, -3600}, {10, -3590}, {20, -3580}, {30, -3570}}, 30, "none"},
        {"tenant by tenant", 4, {{0, -900}, {5, -905}, {10, -910}, {15, -915}}, 15, "none"},
        {"speeding up", 4, {{0, -900}, {5, -900}, {10, -900}, {15, -700}}, 15, "none"},
        {"slow, after an outage", 4, {{0, -600}, {5, -600}, {10, -600}, {900, -1400}}, 900, "-600"},
        {"stragglers", 5, {{0, -400}, {70, 0}, {900, -400}, {970, 0}, {1800, -400}}, 1800, "none"},
        {"one of two", 6, {{0, -600}, {1, 0}, {5, -600}, {6, 0}, {10, -600}, {11, 0}}, 11, "-600"},
        {"just set right", 2, {{0, 28800}, {1, 0}}, 299, "28800"},
        {"set right", 2, {{0, 28800}, {1, 0}}, 300, "none"},
        {"silent", 1, {{0, 28800}}, 86399, "28800"},
        {"silent for a day", 1, {{0, 28800}}, 86400, "none"},
    };
    FOR_EACH(each, cases) {
        SenderClock clock = clock_after(each->requests, each->count);
        assert_case(each->name,
                    sender_clock_is_wrong(&clock, NOON_MS + each->now_seconds * SECOND_MS)
                        ? decimal_format(clock.skew_ms, SECOND_MS, 0).text
                        : "none",
                    each->skew_seconds);
    }
}

TEST(an_event_happened_at_its_corrected_time_and_never_after_its_arrival)
{
    static const Request slow[] = {{-10, -600}, {-5, -600}, {0, -600}};
    static const struct {
        bool is_slow;
        int time_seconds, newest_seconds, happened_seconds; /* from the arrival */
    } cases[] = {
        {false, -3, 0, -3},       {false, -7200, -600, -7200},  {false, 20, 28800, 0},
        {false, 28800, 28800, 0}, {false, 25200, 28800, -3600}, {false, -60, 28800, -60},
        {true, -600, -600, 0},    {true, -590, -590, 0},        {true, -4200, -600, -3600},
        {true, -100, -100, -100},
    };
    FOR_EACH(each, cases) {
        SenderClock clock = clock_after(slow, each->is_slow ? G_N_ELEMENTS(slow) : 0);
        int64_t time_ms = NOON_MS + each->time_seconds * SECOND_MS;
        int64_t skew_ms = sender_clock_event_skew_ms(
            &clock, time_ms, NOON_MS + each->newest_seconds * SECOND_MS, NOON_MS);
        assert_int_equal(time_ms - skew_ms - NOON_MS, each->happened_seconds * SECOND_MS);
    }
}

/* The digests are from Python's hashlib.blake2b, of bytes such as cb0071. */
TEST(an_address_becomes_a_keyed_digest_of_its_network)
{
    static const char *const cases[][2] = {
        {"203.0.113.7", "6b732b78d597"},
        {" 203.0.113.250:5110, 10.0.0.1", "6b732b78d597"},
        {"::ffff:203.0.113.9", "6b732b78d597"},
        {"203.0.114.7", "d10884d22bb6"},
        {"2001:db8::1", "33bfa9bbc0c4"},
        {"[2001:DB8:0:ffff::1%eth0]:443", "33bfa9bbc0c4"},
        {"unknown", ""},
        {"203.0.113", ""},
        {"", ""},
    };
    Digest key = {{1}};
    FOR_EACH(each, cases)
        assert_case((*each)[0], caller_network_digest(&key, (*each)[0]).text, (*each)[1]);
    Signer signer = test_signer();
    key = caller_network_key(&signer);
    assert_string_not_equal(caller_network_digest(&key, cases[0][0]).text, cases[0][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_steady_offset_is_a_clock_and_a_changing_one_is_a_backlog),
        cmocka_unit_test(an_event_happened_at_its_corrected_time_and_never_after_its_arrival),
        cmocka_unit_test(an_address_becomes_a_keyed_digest_of_its_network),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
