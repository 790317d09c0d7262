/* English messages get their codes and arguments, and read in Chinese. */
#include "model/message_parser.h"
#include "model/words.h"
#include "support.h"

#define FAULTS                                                                                     \
    "nothing was stored, because the body has 2 faults:\n"                                         \
    "the body: line 2, column price: \"x\" is not a number; write it in digits, such as 12.5\n"    \
    "the body: line 14: it looks like a row of totals; delete it"

TEST(messages_read_in_chinese)
{
    static const char *const cases[][2] = {
        {"there is no tenant \"acme\"; see `tenants list`",
         "没有租户“acme”；请查看 `tenants list`"},
        {FAULTS, "文件有 2 处错误，未保存任何内容：\n"
                 "第 2 行，price 列：“x”不是数字；请用阿拉伯数字填写，如 12.5\n"
                 "第 14 行：该行像是合计行；请删除"},
        /* Arguments change places, and a plural has no ending. */
        {"Reconciliation 7 compared 1 sum over 30 days.", "第 7 次对账核对了 30 天内的 1 项合计。"},
        /* A sentence that was joined from parts. */
        {"usage.csv: 1,200 new, 0 already known, 3 changed; 7 new tenants (a, b and 5 more). Times "
         "with no offset were read in UTC.",
         "usage.csv：新增 1,200 条，已存在 0 条，修改 3 条；新增 7 个租户（a, b 及另外 5 个）。"
         "未带偏移量的时间已按 UTC 时区读取。"},
        /* A sentence of phrases.h inside a message, and a term. */
        {"On hold for acme, 2026-03: it is waiting for approval; run `invoices approve`.",
         "acme 在 2026-03 的账单暂缓出具：等待审批；请执行 `invoices approve`。"},
        {"On hold for acme, 2026-01: finding 1: 1,000 GPU-hours in the day from 2026-01-05 is "
         "above the threshold of 10 in the rule cap. To release the invoice, correct the data, "
         "change the rule with `rules set`, or run `findings resolve 1 --as dismissed --reason "
         "TEXT`.",
         "acme 在 2026-01 的账单暂缓出具：因异常 1 暂缓出具；详见 `findings show 1`。"},
        {"2 findings are dismissed.", "2 项异常已标为“已排除”。"},
        {"the role viewer may not do this; use a credential with the role admin or ingest",
         "只读用户角色无权执行此操作；请使用管理员或数据上报角色的凭据"},
        {"Missing `tenant`: give the tenant to check.", "缺少 `--tenant`：要检查的租户。"},
        {"  This id was already known, so nothing was added.", "  该流水号已存在，未重复入账。"},
        /* Users' text stays as it is, even if it is one of our messages or has our punctuation. */
        {"there is no tenant \"is not a whole number\"", "没有租户“is not a whole number”"},
        {"gpus: \"1\" is negative; give 0 or more\" is not a whole number",
         "`gpus`：“1\" is negative; give 0 or more”不是整数"},
        {"there is no tenant \"{tenant} --all `\"", "没有租户“{tenant} --all `”"},
        /* So does another program's. */
        {"it answered 500: Internal error", "对方返回 500：Internal error"},
        {"Nobody wrote this: it is new.", "Nobody wrote this: it is new."},
        {"", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *translation = message_translate(cases[i][0], WORDING_CHINESE);
        assert_string_equal(translation, cases[i][1]);
    }
}

TEST(english_for_a_page_has_flags_in_backticks_and_no_body)
{
    static const char *const cases[][2] = {
        {"\"j1\" is known with another class; give amend to change it",
         "\"j1\" is known with another class; give `--amend` to change it"},
        {"a rule on lost_days cannot use below; give --comparison above",
         "a rule on lost_days cannot use below; give `--comparison` above"},
        {"the body: 1 new, 0 already known.", "1 new, 0 already known."},
        {"the body is empty", "the file is empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *for_page = message_translate(cases[i][0], WORDING_ENGLISH);
        assert_string_equal(for_page, cases[i][1]);
        json_auto_t *described = message_describe(cases[i][0], WORDING_AS_WRITTEN);
        assert_string_equal(words_argument(described, "text"), cases[i][0]);
    }
}

TEST(a_message_has_a_code_and_arguments)
{
    static const char *const cases[][2] = {
        {"there is no lease \"l-1\"; `leases list` shows the leases",
         "{'code':'lease.not_found','arguments':{'id':'l-1'}}"},
        {"--gpus: \"-1\" is negative; give 0 or more",
         "{'code':'parameter.invalid','arguments':{'name':'--gpus','value':'-1',"
         "'cause':{'code':'value.negative','arguments':{}}}}"},
        {"a.csv: 3 new, 1 already known, 2 changed. Times with no offset were read in UTC.",
         "{'code':'import.summary','arguments':{'file':'a.csv','new':'3','known':'1'}}"},
        {FAULTS,
         "{'code':'file.faults','arguments':{'file':'the body','count':'2'},'faults':["
         "{'line':2,'column':'price','text':'\\'x\\' is not a number; write it in digits, such as "
         "12.5','code':'cell.invalid','arguments':{'value':'x','cause':{'code':"
         "'value.not_a_number','arguments':{}}}},"
         "{'line':14,'column':null,'text':'it looks like a row of totals; delete it',"
         "'code':'row.totals','arguments':{}}]}"},
        {"Nobody wrote \xff this", "{'code':'unknown','arguments':{}}"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        json_auto_t *described = message_describe(cases[i][0], WORDING_AS_WRITTEN);
        json_object_del(described, "text");
        g_autofree char *actual = json_dumps(described, JSON_COMPACT);
        assert_string_equal(g_strdelimit(actual, "\"", '\''), cases[i][1]);
    }
}

/* Fills a template with a different value for each argument. The caller frees it. */
static char *example_of(const char *template)
{
    GString *text = g_string_new(NULL);
    while (*template) {
        if (*template != '{') {
            g_string_append_c(text, *template ++);
            continue;
        }
        PlaceholderKind kind = placeholder_read(&template).kind;
        if (kind == PLACEHOLDER_MESSAGE)
            g_string_append(text, "is not a whole number");
        else if (kind != PLACEHOLDER_PLURAL)
            g_string_append_printf(text, kind == PLACEHOLDER_NUMBER ? "%zu" : "v%zu", text->len);
    }
    return g_string_free(text, false);
}

TEST(no_message_is_taken_for_another)
{
    for (const MessageEntry *entry = message_catalogue(); entry->code; entry++) {
        g_autofree char *example = example_of(entry->english);
        g_autoptr(MessageParser) parser = message_parser_new();
        const ParsedMessage *parsed =
            message_parse(parser, (Slice){example, example + strlen(example)});
        if (!parsed)
            fail_msg("%s is not recognised", example);
        else if (!text_equal(parsed->entry->english, entry->english) &&
                 !text_equal(entry->code, NO_CODE) && !text_equal(parsed->entry->code, entry->code))
            fail_msg("%s is taken for %s", entry->english, parsed->entry->english);
    }
}

TEST(text_that_splits_in_countless_ways_is_still_answered)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < 2000; i++)
        g_string_append(text, "a: \"b\" or c is d.");
    g_autofree char *translation = message_translate(text->str, WORDING_CHINESE);
    assert_string_equal(translation, text->str);
}

TEST(a_request_chooses_its_language)
{
    static const char *const cases[][2] = {
        {"zh", "zh"},
        {"ZH-tw", "zh"},
        {"en-US,en;q=0.9,zh;q=0.8", "en"},
        {"fr, en;q=0.2, zh-CN ; q=0.5", "zh"},
        {"zh;q=0", NULL},
        {"*", NULL},
        {"", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const Language *language = language_choose(cases[i][0]);
        assert_int_equal(g_strcmp0(language ? language->code : NULL, cases[i][1]), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_read_in_chinese),
        cmocka_unit_test(english_for_a_page_has_flags_in_backticks_and_no_body),
        cmocka_unit_test(a_message_has_a_code_and_arguments),
        cmocka_unit_test(no_message_is_taken_for_another),
        cmocka_unit_test(text_that_splits_in_countless_ways_is_still_answered),
        cmocka_unit_test(a_request_chooses_its_language),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
