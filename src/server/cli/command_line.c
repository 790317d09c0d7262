#include "server/cli/command_line.h"

#include "base/spelling.h"
#include "platform/kernel/call.h"
#include "server/cli/commands.h"

#include <sys/stat.h>
#include <unistd.h>

#define SERVICE_STORE "/var/lib/gpumeter"

/* Looks for the first word that GLib has refused, to name it and the flag that is nearest. */
static bool check_flags_exist(char **words, const GOptionEntry *entries, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; entries->long_name; entries++)
        g_strv_builder_add(builder, entries->long_name);
    g_strv_builder_add_many(builder, "store", "help", NULL);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (; *words; words++) {
        if (!g_str_has_prefix(*words, "--"))
            continue;
        g_autofree char *name = g_strndup(*words + 2, strcspn(*words + 2, "="));
        if (g_strv_contains((const char *const *)names, name))
            continue;
        const char *nearest = spelling_nearest(name, (const char *const *)names);
        g_autofree char *advice =
            nearest ? g_strdup_printf(" Did you mean `--%s`?", nearest) : g_strdup("");
        return fail(error, ERROR_USAGE, "This command has no flag `--%s`.%s",
                    text_excerpt(name).text, advice);
    }
    return true;
}

/* Values are taken as file names, because GLib leaves those as they are in any locale. */
static bool parse_flags(char ***words, const GOptionEntry *entries, bool partly, GError **error)
{
    g_autoptr(GOptionContext) parser = g_option_context_new(NULL);
    g_option_context_set_help_enabled(parser, false);
    g_option_context_set_ignore_unknown_options(parser, partly);
    g_option_context_add_main_entries(parser, entries, NULL);
    g_autoptr(GError) cause = NULL;
    if (g_option_context_parse_strv(parser, words, &cause))
        return true;
    if (g_error_matches(cause, G_OPTION_ERROR, G_OPTION_ERROR_UNKNOWN_OPTION) &&
        !check_flags_exist(*words, entries, error))
        return false;
    return fail(error, ERROR_USAGE, "%s", cause->message);
}

static void drop_words(char **words, guint count)
{
    guint length = g_strv_length(words);
    for (guint i = 1; i <= count; i++)
        g_free(words[i]);
    memmove(words + 1, words + 1 + count, (length - count) * sizeof *words);
}

static const Operation *take_command(char **words)
{
    if (!words[1] || strchr(words[1], ' '))
        return NULL;
    g_autofree char *two_words = g_strjoin(" ", words[1], words[2], NULL);
    const Operation *of_one_word = command_find(words[1]);
    const Operation *operation = of_one_word ? of_one_word : command_find(two_words);
    if (operation)
        drop_words(words, of_one_word ? 1 : 2);
    return operation;
}

static char *default_location(void)
{
    const char *stated = g_getenv("GPUMETER_STORE");
    if (!text_is_empty(stated))
        return g_strdup(stated);
    /* Its owner alone, since the service could not read what root had written there. */
    struct stat status;
    return stat(SERVICE_STORE, &status) == 0 && status.st_uid == geteuid()
               ? g_strdup(SERVICE_STORE)
               : g_build_filename(g_get_user_data_dir(), "gpumeter", NULL);
}

/* Copies the words, with `--sort -hours` as `--sort=-hours`. GLib would find -h in that value. */
static char **attach_dashed_values(char **words)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (; *words; words++) {
        const char *next = words[1] ? words[1] : "";
        bool is_attached = g_str_has_prefix(*words, "--") && (*words)[2] && !strchr(*words, '=') &&
                           next[0] == '-' && g_ascii_isalpha(next[1]) && next[2];
        g_autofree char *word = g_strjoin("=", *words, is_attached ? next : NULL, NULL);
        g_strv_builder_add(builder, word);
        words += is_attached;
    }
    return g_strv_builder_end(builder);
}

bool command_line_start(CommandLine *line, char **words, GError **error)
{
    *line = (CommandLine){.words = attach_dashed_values(words)};
    const GOptionEntry entries[] = {
        {"store", .arg = G_OPTION_ARG_FILENAME, .arg_data = &line->location},
        {"format", .arg = G_OPTION_ARG_FILENAME, .arg_data = &line->format},
        {"help", 'h', .arg_data = &line->wants_help},
        {"help-all", .arg_data = &line->wants_all_help},
        {"version", .arg_data = &line->wants_version},
        {0},
    };
    if (!parse_flags(&line->words, entries, true, error))
        return false;
    if (!line->location)
        line->location = default_location();
    if (g_strcmp0(line->words[1], "help") == 0) {
        line->wants_help = true;
        drop_words(line->words, 1);
    }
    line->operation = take_command(line->words);
    return !text_is_empty(line->location) ||
           fail(error, ERROR_USAGE, "`--store` is empty: give a folder or a postgresql:// URL.");
}

typedef struct {
    gboolean is_on;
    char **values;
} Flag;

static void flag_clear(gpointer flag)
{
    g_strfreev(((Flag *)flag)->values);
}

static GOptionEntry entry_for(const Parameter *parameter, const char *name, Flag *flag)
{
    if (parameter->type == PARAMETER_SWITCH)
        return (GOptionEntry){name, .arg_data = &flag->is_on};
    return (GOptionEntry){name, .arg = G_OPTION_ARG_FILENAME_ARRAY, .arg_data = &flag->values};
}

static bool take_flag(Call *call, const char *name, const Flag *flag, GError **error)
{
    for (char **value = flag->values; value && *value; value++)
        if (!call_set(call, name, *value, error))
            return false;
    return !flag->is_on || call_set(call, name, "true", error);
}

static bool fill_flags(CommandLine *line, Call *call, char ***positionals, GError **error)
{
    guint count = call->arguments->len;
    /* A flag for each parameter's name, then one for each former name. */
    g_autoptr(GArray) flags = g_array_new(false, true, sizeof(Flag));
    g_array_set_clear_func(g_array_set_size(flags, 2 * count), flag_clear);
    g_autofree GOptionEntry *entries = g_new0(GOptionEntry, 2 * count + 2);
    GOptionEntry *entry = entries;
    for (guint i = 0; i < count; i++) {
        const Parameter *parameter = &g_array_index(call->arguments, Argument, i).parameter;
        Flag *flag = &g_array_index(flags, Flag, i);
        if (parameter->positional)
            continue;
        *entry++ = entry_for(parameter, parameter->name, flag);
        if (parameter->former_name)
            *entry++ = entry_for(parameter, parameter->former_name, flag + count);
    }
    *entry = (GOptionEntry){G_OPTION_REMAINING, .arg = G_OPTION_ARG_FILENAME_ARRAY,
                            .arg_data = positionals};
    if (!parse_flags(&line->words, entries, false, error))
        return false;

    for (guint i = 0; i < count; i++) {
        const char *name = g_array_index(call->arguments, Argument, i).parameter.name;
        const Flag *flag = &g_array_index(flags, Flag, i);
        if (!take_flag(call, name, flag, error) || !take_flag(call, name, flag + count, error))
            return false;
    }
    return !line->format || call_set(call, "format", line->format, error);
}

bool command_line_fill(CommandLine *line, Call *call, GError **error)
{
    g_auto(GStrv) positionals = NULL;
    if (!fill_flags(line, call, &positionals, error))
        return false;
    char **next = positionals;
    for (guint i = 0; i < call->arguments->len && next && *next; i++) {
        const Parameter *parameter = &g_array_index(call->arguments, Argument, i).parameter;
        if (parameter->positional && !call_set(call, parameter->name, *next++, error))
            return false;
    }
    if (next && *next)
        return fail(error, ERROR_USAGE,
                    "\"%s\" is one word too many. Put a value that has spaces in quotes, and a "
                    "flag's name before its value.",
                    text_excerpt(*next).text);
    return call_is_complete(call, error);
}

void command_line_clear(CommandLine *line)
{
    g_strfreev(line->words);
    g_free(line->location);
    g_free(line->format);
}
