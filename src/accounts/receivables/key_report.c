#include "accounts/receivables/key_report.h"

#include "model/notice.h"
#include "model/status_message.h"

/* A title with the prefix goes by no SMS, so a tenant cannot run up its provider's bill for those.
 */
const char *key_report_title(const LabelSuspension *freeze, KeyNews news)
{
    if (news == KEY_TENANT_RESUMED)
        return STATUS_NOTICE_PREFIX "other_keys";
    if (freeze->cause == SUSPENDED_BY_TENANT)
        return news == KEY_FROZEN ? STATUS_NOTICE_PREFIX "key_frozen"
                                  : STATUS_NOTICE_PREFIX "key_unfrozen";
    return news == KEY_FROZEN ? NOTICE_KEY_FROZEN : NOTICE_KEY_UNFROZEN;
}

static char *lines_of(const LabelSuspension *freeze, KeyNews news, bool awaits_answer)
{
    if (news != KEY_FROZEN)
        return g_strdup(news == KEY_UNFROZEN ? "status.key_unfrozen" : "status.leak_confined");
    bool is_leak = freeze->cause == SUSPENDED_AS_LEAK;
    bool is_liftable = is_leak && awaits_answer;
    const char *others = !freeze->suspends_tenant ? " status.other_keys"
                         : is_liftable            ? " status.leak_suspends_until_answer"
                                                  : " status.leak_suspends",
               *advice = is_liftable ? " status.replace_key_or_answer"
                         : is_leak   ? " status.replace_key"
                                     : "";
    return g_strconcat("status.key_", suspension_cause_name(freeze->cause),
                       is_leak && freeze->amount > 0 ? " status.leak_amount" : "", others, advice,
                       NULL);
}

char *key_report_arguments(const Tenant *tenant, const Currency *currency,
                           const LabelSuspension *freeze, KeyNews news, bool awaits_answer)
{
    g_autofree char *lines = lines_of(freeze, news, awaits_answer);
    return words_arguments(
        "tenant", tenant->id, "name", *tenant->name ? tenant->name : tenant->id, "api_key",
        freeze->value, "frozen_ms", decimal_format(freeze->since_ms, 1, 0).text, "currency",
        currency->code, "amount",
        freeze->amount >= 0 ? money_format(currency, freeze->amount).text : "", "lines", lines);
}
