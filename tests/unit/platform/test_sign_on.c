/* Whom single sign-on believes, and which role it gives. */
#include "platform/access/sign_on.h"
#include "support.h"

#define SECRET "0123456789abcdef0123456789abcdef"

static const SignOn sign_on = {SECRET,   "ops, GPU Admins,", "finance,财务",
                               "X-User", "X-Groups",         "oauth2/sign_out"};

TEST(only_the_whole_secret_proves_the_proxy)
{
    static const struct {
        const char *header, *basic;
        bool is_believed;
    } cases[] = {
        {SECRET, NULL, true},
        {NULL, "ada:" SECRET, true},
        {NULL, "urn:id:7:" SECRET, true},
        {NULL, ":" SECRET, true},
        {NULL, NULL, false},
        {"", "", false},
        {SECRET "0", "ada:" SECRET "0", false},
        {&SECRET[1], "ada:0" SECRET, false},
        {NULL, SECRET, false},
        {NULL, SECRET ":", false},
    };
    FOR_EACH(each, cases) {
        g_autofree char *encoded =
            each->basic ? g_base64_encode((const guchar *)each->basic, strlen(each->basic)) : NULL;
        g_autofree char *authorization = encoded ? g_strconcat("basic ", encoded, NULL) : NULL;
        assert_int_equal(sign_on_is_from_proxy(&sign_on, each->header, authorization),
                         each->is_believed);
    }
    assert_false(sign_on_is_from_proxy(&sign_on, NULL, "Basic ?=\xff"));
}

TEST(the_strongest_mapped_group_gives_the_role)
{
    static const char *const cases[][3] = {
        {"ada", "ops", "admin"},
        {"ada", "finance, staff ,GPU Admins", "admin"},
        {"李雷", "staff,财务", "viewer"},
        {"ada", "OPS,ops2,GPU", "*none of your groups (OPS,ops2,GPU)*"},
        {"ada", ",,", "*none of your groups*"},
        {"ada", NULL, "*names none of your groups*"},
        {"a\xff", "ops", "*in the header X-User*"},
    };
    FOR_EACH(each, cases) {
        g_auto(Caller) caller = {0};
        g_autoptr(GError) error = NULL;
        bool is_let_in = sign_on_identify(&sign_on, (*each)[0], (*each)[1], &caller, &error);
        assert_case((*each)[0], is_let_in ? role_names[caller.role] : error->message, (*each)[2]);
    }
}

TEST(a_weak_configuration_is_refused)
{
    static const char *const cases[][4] = {
        {&SECRET[1], "ops", "/out", "*at least 32*"},
        {SECRET " 1", "ops", "/out", "*no spaces*"},
        {SECRET, " , ", "/out", "Missing*"},
        {SECRET, "cn=ops,ou=groups,dc=example", "/out", "*LDAP*"},
        {SECRET, "ops", "javascript:alert(1)", "*--logout-url*"},
    };
    FOR_EACH(each, cases) {
        SignOn weak = {(*each)[0], (*each)[1], "", .logout_url = (*each)[2]};
        assert_fails(ERROR_USAGE, (*each)[3], sign_on_check, &weak);
    }
    assert_succeeds(sign_on_check, &sign_on);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_whole_secret_proves_the_proxy),
        cmocka_unit_test(the_strongest_mapped_group_gives_the_role),
        cmocka_unit_test(a_weak_configuration_is_refused),
    };
    return sodium_init() < 0 || cmocka_run_group_tests(tests, NULL, NULL);
}
