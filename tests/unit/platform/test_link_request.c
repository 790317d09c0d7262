/* Who counts as one client when login links are asked for. */
#include "platform/notify/link_request.h"
#include "support.h"

TEST(a_client_cannot_choose_its_own_address)
{
    static const struct {
        const char *peer, *forwarded_for;
        int64_t proxies;
        const char *expected;
    } cases[] = {
        {"192.0.2.1", "198.51.100.7", 0, "192.0.2.1"},
        {"192.0.2.1", NULL, 1, "192.0.2.1"},
        {"192.0.2.1", "203.0.113.9, 198.51.100.7", 1, "198.51.100.7"},
        {"192.0.2.1", "203.0.113.9,198.51.100.7 , 192.0.2.2", 2, "198.51.100.7"},
        {"192.0.2.1", "198.51.100.7", 2, "192.0.2.1"},
        {"192.0.2.1", "unknown", 1, "192.0.2.1"},
        {"::ffff:192.0.2.1", NULL, 0, "192.0.2.1"},
        {"2001:db8:1:2:3:4:5:6", NULL, 0, "2001:db8:1:2::"},
    };
    FOR_EACH(each, cases)
        assert_case(each->peer,
                    link_request_client(each->peer, each->forwarded_for, each->proxies).text,
                    each->expected);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_client_cannot_choose_its_own_address)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
