#include "platform/kernel/parameter.h"

#include "model/name.h"
#include "record/record.h"

static bool parse_choice(const char *text, const Parameter *parameter, int *choice, GError **error)
{
    *choice = text_choose(text, parameter->choices);
    if (*choice >= 0)
        return true;
    g_autofree char *choices = g_strjoinv(", ", (char **)parameter->choices);
    return fail(error, ERROR_USAGE, "is not one of %s", choices);
}

static bool parse_time(Argument *argument, const char *text, GError **error)
{
    bool is_month = argument->parameter.takes_month && month_of_period(text);
    g_autofree char *time = g_strconcat(text, is_month ? "-01" : "", NULL);
    return written_time_parse(time, DATE_ORDER_UNSTATED, &argument->time, error);
}

static bool parse(Argument *argument, const char *text, GError **error)
{
    if (!text || !text[strspn(text, " ")])
        return fail(error, ERROR_USAGE, "is empty; give a value");
    switch (argument->parameter.type) {
    case PARAMETER_TEXT:
    case PARAMETER_MONEY:
    case PARAMETER_SECRET:
    case PARAMETER_FILE:
        return true;
    case PARAMETER_NAME:
        return name_check(text, error);
    case PARAMETER_LONG_NAME:
        return long_name_check(text, LONG_NAME_BYTES_MAX, error);
    case PARAMETER_TENANT:
        return text_equal(text, UNATTRIBUTED) || name_check(text, error);
    case PARAMETER_SWITCH:
        argument->is_on = text_equal(text, "true");
        return argument->is_on || text_equal(text, "false") ||
               fail(error, ERROR_USAGE, "is neither true nor false");
    case PARAMETER_COUNT:
        return decimal_parse(text, 0, INT32_MAX, &argument->count, error) &&
               (argument->count > 0 || fail(error, ERROR_USAGE, "is less than 1; give 1 or more"));
    case PARAMETER_GPUS:
        return decimal_parse(text, 3, LEASE_MILLIGPUS_MAX, &argument->count, error);
    case PARAMETER_CHOICE:
        return parse_choice(text, &argument->parameter, &argument->choice, error);
    case PARAMETER_TIME:
        return parse_time(argument, text, error);
    case PARAMETER_MONTH:
        return month_parse(text, &argument->month, error);
    case PARAMETER_ZONE:
        argument->zone = zone_find(text, error);
        return argument->zone != NULL;
    case PARAMETER_LANGUAGE:
        argument->language = language_find(text, error);
        return argument->language != NULL;
    case PARAMETER_PUBLIC_KEY:
        return public_key_parse(text, &argument->public_key, error);
    }
    g_assert_not_reached();
}

bool argument_set(Argument *argument, const char *label, const char *text, GError **error)
{
    if (argument->parameter.may_repeat && text && strchr(text, '\n'))
        return fail(error, ERROR_USAGE, "%s has a line break; give each value by itself", label);
    if (argument->text && !argument->parameter.may_repeat)
        return fail(error, ERROR_USAGE, "%s is given twice; give it once", label);
    g_autoptr(GError) cause = NULL;
    if (!parse(argument, text, &cause))
        return fail(error, ERROR_USAGE, "%s: \"%s\" %s", label, text_excerpt(text).text,
                    cause->message);
    g_autofree char *earlier = argument->text;
    argument->text = earlier ? g_strjoin("\n", earlier, text, NULL) : g_strdup(text);
    return true;
}

char *parameter_placeholder(const Parameter *parameter)
{
    static const char *const by_type[PARAMETER_FILE + 1] = {
        [PARAMETER_COUNT] = "N",       [PARAMETER_GPUS] = "N",    [PARAMETER_TIME] = "TIME",
        [PARAMETER_MONTH] = "YYYY-MM", [PARAMETER_ZONE] = "ZONE",
    };
    if (parameter->placeholder)
        return g_strdup(parameter->placeholder);
    if (parameter->type == PARAMETER_CHOICE)
        return g_strjoinv("|", (char **)parameter->choices);
    if (by_type[parameter->type])
        return g_strdup(by_type[parameter->type]);
    return g_ascii_strup(parameter->name, -1);
}
