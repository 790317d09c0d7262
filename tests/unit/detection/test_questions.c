/* Which answers a question takes, its links, and its wording. */
#include "detection/findings/answer_link.h"
#include "detection/findings/question_message.h"
#include "support.h"

#define ASKED_MS (20454 * DAY_MS) /* 2026-01-01T00:00Z */

static Question new_question(Answer answer)
{
    return (Question){
        9, "acme", 1234, ASKED_MS, ASKED_MS + 3 * DAY_MS, .accepted_days = 7, .answer = answer};
}

static Finding new_surge(const char *api_key)
{
    Finding finding = finding_blank(FINDING_SURGE, "acme", (Range){ASKED_MS - HOUR_MS, ASKED_MS});
    finding.response = RESPONSE_ASK;
    finding.api_key = api_key;
    finding.amount_at_risk = 123456;
    finding.exposure_limit = 500000;
    return finding;
}

TEST(a_stop_may_follow_mine_but_only_an_operator_takes_it_back)
{
    static const struct {
        Answer earlier; /* given by its link */
        FindingState state;
        Answer answer;
        AnswerRoute route;
        int days;
        const char *result;
    } cases[] = {
        {ANSWER_NONE, FINDING_OPEN, ANSWER_MINE, ANSWERED_BY_LINK, 2, "allowed"},
        {ANSWER_NONE, FINDING_OPEN, ANSWER_STOP, ANSWERED_BY_LINK, 3, "*has expired*"},
        {ANSWER_NONE, FINDING_OPEN, ANSWER_MINE, ANSWERED_IN_PORTAL, 30, "allowed"},
        {ANSWER_NONE, FINDING_DISMISSED, ANSWER_STOP, ANSWERED_BY_LINK, 2, "allowed"},
        {ANSWER_NONE, FINDING_DISMISSED, ANSWER_STOP, ANSWERED_IN_PORTAL, 3, "*is closed*"},
        {ANSWER_NONE, FINDING_CONFIRMED, ANSWER_MINE, ANSWERED_BY_LINK, 0, "*as a leak*"},
        {ANSWER_NONE, FINDING_CONFIRMED, ANSWER_STOP, ANSWERED_BY_LINK, 0, "allowed"},
        {ANSWER_MINE, FINDING_PLANNED, ANSWER_MINE, ANSWERED_BY_LINK, 0, "*has been used*"},
        {ANSWER_MINE, FINDING_PLANNED, ANSWER_STOP, ANSWERED_BY_LINK, 2, "allowed"},
        {ANSWER_MINE, FINDING_PLANNED, ANSWER_STOP, ANSWERED_IN_PORTAL, 6, "allowed"},
        {ANSWER_MINE, FINDING_PLANNED, ANSWER_STOP, ANSWERED_IN_PORTAL, 7, "*is closed*"},
        {ANSWER_STOP, FINDING_OPEN, ANSWER_STOP, ANSWERED_BY_LINK, 0, "*has been used*"},
        {ANSWER_STOP, FINDING_OPEN, ANSWER_MINE, ANSWERED_BY_LINK, 0, "*as a leak*"},
        {ANSWER_STOP, FINDING_OPEN, ANSWER_MINE, ANSWERED_IN_PORTAL, 0, "*as a leak*"},
        {ANSWER_STOP, FINDING_CONFIRMED, ANSWER_MINE, ANSWERED_BY_OPERATOR, 30, "allowed"},
    };
    FOR_EACH(each, cases) {
        Question question = new_question(each->earlier);
        question.used_links = each->earlier == ANSWER_NONE ? 0 : 1 << each->earlier;
        Finding finding = new_surge("");
        finding.state = each->state;
        finding.accepted_until_ms = each->earlier == ANSWER_MINE ? ASKED_MS + 7 * DAY_MS : 0;
        g_autoptr(GError) error = NULL;
        bool is_allowed = question_allows(&question, &finding, each->answer, each->route,
                                          ASKED_MS + each->days * DAY_MS, &error);
        assert_case(decimal_format(each - cases, 1, 0).text,
                    is_allowed ? "allowed" : error->message, each->result);
    }
}

TEST(a_link_fits_one_answer_to_one_question_of_one_store)
{
    Signer signer = test_signer(), other_signer = signer_from_seed((Digest){{1}});
    Question question = new_question(ANSWER_NONE), other = question, asked_again = question;
    other.finding++;
    asked_again.salt++;
    for (Answer answer = 0; answer < ANSWER_NONE; answer++) {
        ShortText secret = answer_link_secret(&signer, &question, answer);
        assert_int_equal(answer_link_finding(secret.text), 9);
        assert_int_equal(answer_link_verify(&signer, &question, secret.text), answer);
        assert_int_equal(answer_link_verify(&other_signer, &question, secret.text), ANSWER_NONE);
        assert_int_equal(answer_link_verify(&signer, &asked_again, secret.text), ANSWER_NONE);
        g_autofree char *moved = g_strdup_printf("%c10%s", *secret.text, secret.text + 2);
        assert_int_equal(answer_link_verify(&signer, &other, moved), ANSWER_NONE);
        for (size_t i = 0; secret.text[i]; i++)
            for (const char *letter = "ms0f";; letter++) { /* The last cuts the secret short. */
                ShortText altered = secret;
                altered.text[i] = *letter;
                assert_int_equal(answer_link_verify(&signer, &question, altered.text),
                                 *letter == secret.text[i] ? answer : ANSWER_NONE);
                if (!*letter)
                    break;
            }
    }
}

static char *sms_of(const Question *question, const Finding *finding, const Tenant *tenant,
                    const Phrase *catalogue)
{
    Settings settings = settings_defaults();
    char *const links[] = {"https://meter.example.com/#/answer/m12345-0123456789abcdef01234567",
                           "https://meter.example.com/#/answer/s12345-0123456789abcdef01234567"};
    return question_message_sms(
        (QuestionFacts){question, finding, tenant, &settings.store_currency, &settings},
        (StatusReader){&settings, tenant->id, catalogue, zone_utc()}, links);
}

TEST(an_sms_says_what_silence_does_and_stays_short)
{
    static const struct {
        const char *api_key;
        bool is_exempt, is_frozen;
        const char *text;
    } cases[] = {
        {"", false, false,
         "Northwind Res...tute spent $1,234.56 more than expected.\n"
         "With no answer, it is frozen at $5,000.00.\nMine (for 7 d): *"},
        {"production-gateway-key-0042", false, false, "*: API key production-ga...0042 spent*"},
        {"k", true, false, "*With no answer, it goes on and is billed.*"},
        {"k", false, true, "*It is frozen unless you say it is yours.*"},
    };
    FOR_EACH(each, cases) {
        Tenant tenant = tenant_default("acme");
        tenant.name = "Northwind Research Institute";
        tenant.is_exempt = each->is_exempt;
        Question question = new_question(ANSWER_NONE);
        Finding finding = new_surge(each->api_key);
        question.is_frozen_at_limit = each->is_frozen;
        finding.response = each->is_frozen ? RESPONSE_FREEZE : RESPONSE_ASK;
        g_autofree char *text = sms_of(&question, &finding, &tenant, english),
                        *translated = sms_of(&question, &finding, &tenant, chinese);
        assert_case(each->api_key, text, each->text);
        assert_true(g_str_is_ascii(text) && strlen(text) <= 320);
        assert_case(each->api_key, translated, "*比预期多 $1,234.56。*/m12345-*\n*/s12345-*4567");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stop_may_follow_mine_but_only_an_operator_takes_it_back),
        cmocka_unit_test(a_link_fits_one_answer_to_one_question_of_one_store),
        cmocka_unit_test(an_sms_says_what_silence_does_and_stays_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
