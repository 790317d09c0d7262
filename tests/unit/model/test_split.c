#include "model/split.h"
#include "support.h"

TEST(parts_are_exact_where_they_can_be)
{
    static const struct {
        const char *split;
        int64_t from, to, counts[3];
    } cases[] = {
        {"a=60,b=40", 7, 1007, {600, 400}},
        {"a=50,b=30,c=20", 1767607200123, 1767607200133, {5, 3, 2}},
        {"a=33.33,b=33.33,c=33.34", 0, 100, {33, 33, 34}},
        {"a=0.0001,b=99.9999", 5, 2000005, {2, 1999998}},
        {"a=50,b=50", 0, 1, {0, 1}},
        {"a=50,b=50", 1, 2, {1, 0}},
    };
    FOR_EACH(each, cases)
        for (const SplitPart *part = split_parts(each->split); part->tenant; part++)
            assert_int_equal(split_count(part, each->from, each->to), each->counts[part->position]);
}

TEST(each_thing_goes_to_one_part)
{
    for (int64_t thing = 1767607200000; thing < 1767607210000; thing++) {
        Wide takers = 0;
        for (const SplitPart *part = split_parts("a=41.7,b=0.03,c=33.3333,d=24.9367"); part->tenant;
             part++) {
            assert_in_range(split_count(part, thing, thing + 1), 0, 1);
            takers += split_count(part, thing, thing + 1);
        }
        assert_int_equal(takers, 1);
    }
}

TEST(a_split_has_one_spelling)
{
    static const char *const invalid[] = {
        "a=100",     "a=60,b=39", "a=60,b=41",   "b=40,a=60",    "a=60,a=40",   "a=60.0,b=40",
        "a=100,b=0", "a=60,40",   "a=60,b%2=40", "a=60,b%0A=40", "a=60,%62=40", "a=60,b=40,"};
    FOR_EACH(split, invalid)
        assert_false(split_is_valid(*split, "a"));
    assert_true(split_is_valid("a=60,b%2Cc=40", "a"));
    assert_false(split_is_valid("a=60,b=40", "b"));
    assert_int_equal(split_part_of("a=60,b%2Cc=40", "b,c")->millionths, 400000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_are_exact_where_they_can_be),
        cmocka_unit_test(each_thing_goes_to_one_part),
        cmocka_unit_test(a_split_has_one_spelling),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
