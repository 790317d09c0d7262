#include "detection/findings/remedy.h"

#include "detection/detectors/detectors.h"

NoticeCodes finding_notice_codes(const Finding *finding)
{
    bool blocks = finding_blocks(finding);
    if (finding->response == RESPONSE_FREEZE && *finding->api_key)
        return (NoticeCodes){NOTICE_KEY_FROZEN, "remedy.key_frozen"};
    if (finding->response == RESPONSE_FREEZE)
        return (NoticeCodes){NOTICE_FROZEN, blocks ? "remedy.frozen_by_rule" : "remedy.frozen"};

    const Detector *detector = detector_of(finding);
    NoticeCodes codes = notice_general_codes(finding);
    if (detector->title)
        codes.title = detector->title;
    if (detector->remedy)
        codes.remedy = detector->remedy;
    if (finding->response == RESPONSE_ASK && finding->severity < SEVERITY_HIGH)
        codes.remedy = "remedy.asked";
    if (!blocks)
        return codes;
    codes.title = "notice.blocked";
    if (detector->hold_remedy)
        codes.remedy = text_equal(finding->subject, RULE_DAILY_LIMIT) ? "remedy.daily_limit"
                                                                      : detector->hold_remedy;
    return codes;
}

char *finding_remedy(const Finding *finding, const Currency *currency)
{
    const char *remedy = finding_notice_codes(finding).remedy;
    g_autofree char *arguments = notice_arguments(finding, "", remedy, currency);
    return words_render(english, remedy, arguments);
}
