#include "model/status_message.h"

const Language *status_message_language(const Settings *settings, const Tenant *tenant)
{
    const Language *own = language_find(tenant->language, NULL);
    return own ? own : settings->language;
}

ShortText status_message_time(int64_t instant_ms, const Zone *zone)
{
    ShortText exact = instant_format(instant_ms, zone), time;
    g_snprintf(time.text, sizeof time.text, "%.10s %.5s (%s)", exact.text,
               exact.text + strlen("2026-03-04T"), zone_name(zone));
    return time;
}

static void add_line(GString *text, StatusReader reader, const char *code, const char *arguments)
{
    g_autofree char *line = words_render(reader.catalogue, code, arguments);
    g_string_append_printf(text, "%s%s", text->len ? "\n" : "", line);
}

/* The caller frees the arguments, which now also have each instant in words. */
static char *with_times(json_t *stored, const Zone *zone)
{
    json_auto_t *all = json_copy(stored);
    for (void *next = json_object_iter(stored); next; next = json_object_iter_next(stored, next)) {
        const char *name = json_object_iter_key(next);
        if (!g_str_has_suffix(name, "_ms"))
            continue;
        int64_t instant_ms = g_ascii_strtoll(words_argument(stored, name), NULL, 10);
        json_object_setn_new(all, name, strlen(name) - strlen("_ms"),
                             json_string(status_message_time(instant_ms, zone).text));
    }
    return all ? json_dumps(all, JSON_COMPACT) : g_strdup("{}");
}

/* The first release gave a frozen tenant the operators' notice, which has the baseline. */
static const char *lines_of(const json_t *arguments)
{
    const char *lines = words_argument(arguments, "lines"),
               *message = words_argument(arguments, "message");
    if (*lines)
        return lines;
    return text_equal(message, "finding.by_hand") || text_equal(message, "finding.unfrozen")
               ? message
               : "status.unusual_use status.revoke_keys";
}

char *status_message_facts(StatusReader reader, const char *arguments)
{
    json_auto_t *stored = json_loads(arguments, 0, NULL);
    g_autofree char *all = with_times(stored, reader.zone);
    g_auto(GStrv) codes = g_strsplit(lines_of(stored), " ", -1);
    GString *text = g_string_new(NULL);
    for (char **code = codes; *code; code++)
        add_line(text, reader, *code, all);
    return g_string_free(text, false);
}

char *status_message_help(StatusReader reader, bool asks_payment)
{
    const Settings *settings = reader.settings;
    const char *instructions = settings->payment_instructions.text;
    const char *contact = *settings->support_contact.text ? settings->support_contact.text
                          : *settings->issuer_email.text  ? settings->issuer_email.text
                                                          : settings->issuer_name.text;
    g_autofree char *tenant = g_uri_escape_string(reader.tenant, NULL, false);
    g_autoptr(GString) url = g_string_new(settings->payment_url.text);
    g_string_replace(url, "{tenant}", tenant, 0);
    g_autofree char *arguments =
        words_arguments("instructions", instructions, "url", url->str, "contact", contact);
    GString *text = g_string_new(NULL);
    if (asks_payment && url->len > 0)
        add_line(text, reader, "status.pay_online", arguments);
    if (asks_payment && (*instructions || url->len == 0))
        add_line(text, reader, *instructions ? "status.how_to_pay" : "status.ask_how_to_pay",
                 arguments);
    add_line(text, reader, *contact ? "status.contact" : "status.ask_provider", arguments);
    return g_string_free(text, false);
}

char *status_message_text(StatusReader reader, const char *arguments)
{
    json_auto_t *stored = json_loads(arguments, 0, NULL);
    g_autofree char *facts = status_message_facts(reader, arguments);
    g_autofree char *help = status_message_help(reader, *words_argument(stored, "asks_payment"));
    return g_strconcat(facts, "\n", help, NULL);
}
