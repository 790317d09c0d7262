/* What a correction states as its causes. */
#include "invoicing/documents/causes.h"
#include "support_billing.h"

#define MORE_USAGE                                                                                 \
    {                                                                                              \
        LINE_USAGE, GPU, .quantity = 1                                                             \
    }
#define LESS_USAGE                                                                                 \
    {                                                                                              \
        LINE_USAGE, GPU, .quantity = -1                                                            \
    }
#define MORE_ROUNDING                                                                              \
    {                                                                                              \
        LINE_ROUNDING, GPU, .quantity = 1                                                          \
    }

TEST(kinds_and_sources_are_named_once)
{
    static const struct {
        const char *name;
        Line lines[1];
        Cause causes[4];
        const char *kinds, *evidence;
    } cases[] = {
        {"no cause", {MORE_USAGE}, {{0}}, "drift", "reconciliation 7"},
        {"several",
         {MORE_USAGE},
         {{"", CAUSE_LATE_DATA, "node-1"},
          {"", CAUSE_LATE_DATA, "node-1"},
          {"", CAUSE_LATE_DATA, "node-2"},
          {"", CAUSE_LEASE, "job-42"}},
         "late_data,lease",
         "reconciliation 7: node-1, node-2, job-42"},
        {"a change that needs approval is stated as any other of its kind",
         {MORE_USAGE},
         {{"", CAUSE_AMENDMENT, "job-1"},
          {"", CAUSE_AMENDMENT CAUSE_TO_APPROVE, "job-2"},
          {"", CAUSE_CLASS CAUSE_TO_APPROVE, "job-3"}},
         "amendment,class",
         "reconciliation 7: job-1, job-2, job-3"},
        {"sources that were not recorded",
         {MORE_USAGE},
         {{"", CAUSE_IMPORT, ""}, {"", CAUSE_IMPORT, "job-1"}},
         "import",
         "reconciliation 7: job-1 and others"},
        {"a price and an alias that did not apply",
         {MORE_USAGE},
         {{"", CAUSE_ALIAS, "a"}, {"", CAUSE_LEASE, "job-42"}, {"", CAUSE_PRICE, "p"}},
         "lease",
         "reconciliation 7: job-42"},
        {"such a price explains nothing",
         {MORE_USAGE},
         {{"", CAUSE_PRICE, "p"}},
         "drift",
         "reconciliation 7"},
        {"they took a quantity off a line",
         {LESS_USAGE},
         {{"", CAUSE_ALIAS, "a"}, {"", CAUSE_PRICE, "p"}},
         "alias,price",
         "reconciliation 7: a, p"},
        {"a price changed the rounding",
         {MORE_ROUNDING},
         {{"", CAUSE_PRICE, "p"}},
         "price",
         "reconciliation 7: p"},
    };
    FOR_EACH(each, cases) {
        g_autoptr(GArray) causes = ARRAY_WHILE(each->causes, kind), lines = ARRAY_OF(each->lines);
        g_auto(StatedCauses) stated = causes_state(causes, lines, lines, 7);
        assert_case(each->name, stated.kinds, each->kinds);
        assert_case(each->name, stated.evidence, each->evidence);
    }
}

TEST(sixteen_sources_are_named_at_most)
{
    g_auto(GStrv) sources = g_strsplit("a b c d e f g h i j k l m n o p q", " ", -1);
    g_autoptr(GArray) causes = g_array_new(false, false, sizeof(Cause)),
                      lines = g_array_new(false, false, sizeof(Line));
    for (char **source = sources; *source; source++)
        g_array_append_vals(causes, &(Cause){"", CAUSE_LEASE, *source}, 1);
    g_auto(StatedCauses) stated = causes_state(causes, lines, lines, 7);
    assert_string_equal(
        stated.evidence,
        "reconciliation 7: a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p and others");
}

TEST(a_change_beside_the_month_can_cause_its_rounding)
{
    static const struct {
        Line lines[1];
        Range range;
    } cases[] = {{{LESS_USAGE}, {10 * DAY_MS, 40 * DAY_MS}},
                 {{MORE_ROUNDING}, {9 * DAY_MS, 40 * DAY_MS + HOUR_MS}}};
    FOR_EACH(each, cases) {
        g_autoptr(GArray) lines = ARRAY_OF(each->lines);
        assert_true(
            range_equal(causes_range((Range){10 * DAY_MS, 40 * DAY_MS}, lines), each->range));
    }
}

TEST(the_evidence_reads_in_chinese)
{
    static const char *const cases[][3] = {
        {"drift", "reconciliation 12", "第 12 次对账"},
        {"import", "reconciliation 3 and others", "第 3 次对账 等"},
        {"import,late_data", "reconciliation 3: session a, b: c, events of gateway and others",
         "第 3 次对账：会话 a, b: c、来源 gateway 的事件 等"},
        {"price",
         "reconciliation 4: card_time on H100 at 3, above 100: 1 (volume) from 2026-01, "
         "memory on * ended from 2026-02, change 7 undone",
         "第 4 次对账：H100 的 card_time 自 2026-01 起定价为 3，超过 100 的部分为 1（总量阶梯）、"
         "* 的 memory 价格自 2026-02 起终止、变更 7 已撤销"},
        {"adjustment,alias,contract,gap",
         "reconciliation 5: adjustment x1, alias of h100, contract from 2026-01, gap 9f",
         "第 5 次对账：调整 x1、h100 的别名、2026-01 起的合同、中断 9f"},
        {CAUSE_VOID, "session ended: wrong address", "session ended: wrong address"},
        {"", "", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Document document = {.causes = cases[i][0], .evidence = cases[i][1]};
        g_autofree char *in_chinese = causes_translate_evidence(&document, chinese),
                        *in_english = causes_translate_evidence(&document, english);
        assert_string_equal(in_chinese, cases[i][2]);
        assert_string_equal(in_english, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kinds_and_sources_are_named_once),
        cmocka_unit_test(the_evidence_reads_in_chinese),
        cmocka_unit_test(sixteen_sources_are_named_at_most),
        cmocka_unit_test(a_change_beside_the_month_can_cause_its_rounding),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
