/* The one text of a set of labels. */
#include "model/labels.h"
#include "support.h"

TEST(typed_labels_have_one_text)
{
    static const struct {
        const char *typed, *labels; /* NULL if it is refused */
    } cases[] = {
        {"user=alice", "user=alice"},
        {"User = Alice , Cost Centre=7", "cost_centre=7,user=Alice"},
        {"a.b=1,a=2", "a=2,a.b=1"},
        {"note=a, b,team=x", "note=a%2C b,team=x"},
        {"dn=cn=x%2Cou=y", "dn=cn=x%2Cou=y"},
        {"off=50%", "off=50%25"},
        {"code=%252C", "code=%252C"},
        {"部门=物理", "部门=物理"},
        {"user=a,user=a", "user=a"},
        {"user=a,user=b"},
        {"user"},
        {"=alice"},
        {"a:b=1"},
        {"user=a\nb"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GString) labels = g_string_new(NULL), again = g_string_new(NULL);
        assert_int_equal(labels_parse(labels, cases[i].typed, NULL), cases[i].labels != NULL);
        if (!cases[i].labels)
            continue;
        assert_string_equal(labels->str, cases[i].labels);
        assert_true(labels_are_valid(labels->str));
        assert_true(labels_parse(again, labels->str, NULL));
        assert_string_equal(again->str, labels->str);
    }
}

TEST(no_other_text_is_valid)
{
    static const char *const texts[] = {"b=1,a=2", "a=1,a=2", "a=",   "a",     "a=1,", ",a=1",
                                        "A=1",     "a=%",     "a=%2", "a=%2c", "a b=1"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        assert_false(labels_are_valid(texts[i]));
    assert_true(labels_are_valid(""));
}

TEST(each_limit_is_exact)
{
    g_autoptr(GString) many = g_string_new(NULL), large = g_string_new(NULL);
    for (int i = 0; i <= 32; i++)
        assert_int_equal(labels_put(many, decimal_format(i, 1, 0).text, "x", NULL), i < 32);
    assert_true(labels_are_valid(many->str));

    g_autofree char *value = g_strnfill(256, 'x');
    assert_false(labels_put(large, "a", value, NULL));
    for (int i = 0; i < 7; i++) /* Each takes 258 bytes with its comma, which leaves 242. */
        assert_true(labels_put(large, decimal_format(i, 1, 0).text, value + 1, NULL));
    assert_false(labels_put(large, "a", value + 256 - 241, NULL));
    assert_true(labels_put(large, "a", value + 256 - 240, NULL));
    assert_int_equal(large->len, 2048);
    assert_true(labels_are_valid(large->str));
}

TEST(the_first_set_wins_a_merge)
{
    static const char *const cases[][3] = {
        {"b=1", "a=2,b=3,c=4", "a=2,b=1,c=4"},
        {"a=", "a=2,ab=3", "ab=3"},
        {"", "a=2", "a=2"},
        {"a=,b=1", "", "b=1"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *merged = labels_merge(cases[i][0], cases[i][1]);
        assert_string_equal(merged, cases[i][2]);
    }
}

TEST(a_match_needs_every_wanted_label)
{
    static const struct {
        const char *wanted;
        bool matches;
    } cases[] = {{"", true},         {"qos=high", true},        {"qos=high,user=al", true},
                 {"qos=hig", false}, {"qos=High", false},       {"qos=high,user=bo", false},
                 {"project=", true}, {"project=vision", false}, {"qos=", false}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        assert_int_equal(labels_match("qos=high,user=al", cases[i].wanted), cases[i].matches);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(typed_labels_have_one_text),
        cmocka_unit_test(no_other_text_is_valid),
        cmocka_unit_test(each_limit_is_exact),
        cmocka_unit_test(the_first_set_wins_a_merge),
        cmocka_unit_test(a_match_needs_every_wanted_label),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
