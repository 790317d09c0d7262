#include "platform/notify/attempt.h"

#include "model/notice.h"

enum {
    SMS_CHARACTERS_MAX = 300
};

/* In "+44 (0)20" and "+86 (010)", the 0 is dialled only inside the country. The countries that are
 * excepted here, such as Italy, keep it in every call. */
#define TRUNK_PREFIX "^(\\s*\\+(?!39|378|225|229|241|242)[0-9]{1,3}[ .-]*\\()0"

char *sms_phone_number(const char *text, GError **error)
{
    /* This turns full-width characters and no-break spaces into ASCII. */
    g_autofree char *plain = g_utf8_normalize(text, -1, G_NORMALIZE_ALL_COMPOSE);
    g_auto(GStrv) halves = g_regex_split_simple(TRUNK_PREFIX, plain ? plain : "", G_REGEX_RAW, 0);
    g_autofree char *dialled = g_strjoinv("", halves);
    g_auto(GStrv) parts = g_strsplit_set(dialled, " -.()", -1);
    g_autofree char *number = g_strjoinv("", parts);
    if (g_regex_match_simple("^\\+[1-9][0-9]{5,14}$", number, G_REGEX_RAW, 0))
        return g_steal_pointer(&number);
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                "\"%s\" is not a phone number with its country code, such as +15550100123",
                text_excerpt(text).text);
    return NULL;
}

static void add_field(GString *form, const char *name, const char *value)
{
    g_string_append_printf(form, "%s%s=", form->len ? "&" : "", name);
    g_string_append_uri_escaped(form, value, NULL, false);
}

/* A question is worded for an SMS, and its links must stay whole. Any other message is cut to its
 * title and its first line. */
static char *body_of(const Attempt *attempt)
{
    const char *text = words_argument(attempt->data, "text");
    if (text_equal(attempt->message->type, NOTICE_QUESTION))
        return g_strdup(text);
    g_autofree char *whole = g_strdup_printf("%s\n%.*s", words_argument(attempt->data, "title"),
                                             (int)strcspn(text, "\n"), text);
    return g_utf8_substring(whole, 0, MIN(g_utf8_strlen(whole, -1), SMS_CHARACTERS_MAX));
}

bool attempt_twilio(const Attempt *attempt, GError **error)
{
    const Hook *hook = attempt->hook;
    g_autofree char *number = sms_phone_number(words_argument(attempt->data, "recipient"), error);
    if (!number)
        return false;
    g_autofree char *body = body_of(attempt);
    g_autoptr(GString) form = g_string_new(NULL);
    add_field(form, "To", number);
    /* A sender may also be a short code, a name, or the SID of a messaging service. */
    g_autofree char *from = sms_phone_number(hook->sender, NULL);
    bool is_service = g_regex_match_simple("^MG[0-9a-fA-F]{32}$", hook->sender, G_REGEX_RAW, 0);
    add_field(form, is_service ? "MessagingServiceSid" : "From", from ? from : hook->sender);
    add_field(form, "Body", body);

    g_autofree char *account =
        g_uri_escape_string(*hook->account ? hook->account : hook->login, NULL, false);
    g_autofree char *url =
        g_build_path("/", hook->url, "2010-04-01/Accounts", account, "Messages.json", NULL);
    return transfer_post(attempt, url, "Content-Type: application/x-www-form-urlencoded", form->str,
                         error);
}
