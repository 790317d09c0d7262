/* The message catalogues agree with each other, and amounts in sentences carry their currency. */
#include "model/words.h"
#include "support.h"

TEST(every_sentence_is_in_both_catalogues_once)
{
    for (const Phrase *phrase = english; phrase->code; phrase++) {
        assert_ptr_equal(words_find(english, phrase->code), phrase->template);
        if (!words_find(chinese, phrase->code))
            fail_msg("%s has no Chinese sentence", phrase->code);
    }
    /* A term that English lacks is shown as it is stored, which is English already. */
    for (const Phrase *phrase = chinese; phrase->code; phrase++) {
        assert_ptr_equal(words_find(chinese, phrase->code), phrase->template);
        if (!words_find(english, phrase->code) && !g_str_has_prefix(phrase->code, "term."))
            fail_msg("%s has no English sentence", phrase->code);
    }
}

TEST(an_argument_is_formatted_alike_in_both_languages)
{
    for (const Phrase *phrase = english; phrase->code; phrase++) {
        const char *translation = words_find(chinese, phrase->code);
        g_auto(GStrv) pieces = g_strsplit_set(phrase->template, "{}", -1);
        for (guint i = 1; translation && i < g_strv_length(pieces); i += 2) {
            g_autofree char *placeholder = g_strconcat("{", pieces[i], "}", NULL);
            if (strchr("$#,", *pieces[i]) && !strstr(translation, placeholder))
                fail_msg("the Chinese sentence of %s lacks %s", phrase->code, placeholder);
        }
    }
}

TEST(no_sentence_shows_a_time_in_milliseconds)
{
    const Phrase *const catalogues[] = {english, chinese};
    for (size_t i = 0; i < G_N_ELEMENTS(catalogues); i++)
        for (const Phrase *phrase = catalogues[i]; phrase->code; phrase++)
            assert_null(strstr(phrase->template, "_ms}"));
}

#define BURN(measure, currency, value)                                                             \
    "{\"measure\":\"" measure "\",\"currency\":\"" currency "\",\"value\":\"" value                \
    "\",\"mean\":\"2\",\"peak\":\"1\"}"

TEST(figures_carry_their_unit_or_currency)
{
    static const struct {
        const Phrase *catalogue;
        const char *code, *arguments, *expected;
    } cases[] = {
        {english, "finding.burn", BURN("amount", "USD", "37.54"),
         "$37.54 spent in one hour, against a daily mean of $2 and a busiest hour of $1"},
        {english, "finding.burn", BURN("amount", "CHF", "1234.50"), "CHF 1,234.50 spent in *"},
        {english, "finding.burn", BURN("card_hours", "USD", "37.54"),
         "37.54 GPU-hours in one hour, against a daily mean of 2 and a busiest hour of 1"},
        {english, "finding.burn", BURN("tokens", "USD", "5000000"), "5,000,000 tokens in *"},
        {chinese, "finding.burn", BURN("amount", "CNY", "37.54"), "一小时内累计 ¥37.54 的消费，*"},
        {english, "detail.stake", "{\"stake\":\"-0.05\",\"currency\":\"EUR\"}", "*: -€0.05"},
        {english, "finding.gap",
         "{\"hours\":\"1234.5\",\"measure\":\"amount\",\"currency\":\"USD\"}",
         "1,234.5 GPU-hours on *"},
        {chinese, "review.drift",
         "{\"before\":\"0\",\"after\":\"140000000\",\"unit\":\"GPU-seconds\"}",
         "*原为 0 卡秒，重算为 140,000,000 卡秒*"},
        {chinese, "mismatch.unread",
         "{\"trouble\":\"no GPU can be read from nvml: the driver does not answer\"}",
         "*代理报告：无法从 nvml 读取任何 GPU：驱动无响应"},
        /* As the first release's agent words it. */
        {chinese, "mismatch.unread", "{\"trouble\":\"card 3 cannot be read: Unknown Error\"}",
         "*代理报告：GPU 3 无法读取：Unknown Error"},
        {english, "detail.stake", "{\"stake\":\"1200\"}", "*: 1,200"},
        {english, "detail.stake", "{\"stake\":\"3, above 100: 1\",\"currency\":\"EUR\"}",
         "*: 3, above 100: 1"},
        {english, "detail.stake",
         "{\"stake\":\"12345678901234567890123456789012345678901234567890123456789012345678\"}",
         "*: 12345678901234567890123456789012345678901234567890123456789012345678"},
    };
    FOR_EACH(each, cases) {
        g_autofree char *sentence = words_render(each->catalogue, each->code, each->arguments);
        assert_case(each->arguments, sentence, each->expected);
    }
}

TEST(a_stored_currency_goes_before_the_default)
{
    Currency pounds = {"GBP", 2, "£"};
    g_autofree char *without =
                        words_render_in(english, "detail.stake", "{\"stake\":\"5\"}", &pounds),
                    *with = words_render_in(english, "detail.stake",
                                            "{\"stake\":\"5\",\"currency\":\"JPY\"}", &pounds);
    assert_string_equal(without, "Amount at risk: £5");
    assert_string_equal(with, "Amount at risk: ¥5");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_sentence_is_in_both_catalogues_once),
        cmocka_unit_test(an_argument_is_formatted_alike_in_both_languages),
        cmocka_unit_test(figures_carry_their_unit_or_currency),
        cmocka_unit_test(a_stored_currency_goes_before_the_default),
        cmocka_unit_test(no_sentence_shows_a_time_in_milliseconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
