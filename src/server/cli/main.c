#include "base/log.h"
#include "format/input_file.h"
#include "invoicing/reconcile/dispatch_call.h"
#include "platform/kernel/call.h"
#include "platform/kernel/context.h"
#include "server/cli/command_line.h"
#include "server/cli/confirmation.h"
#include "server/cli/help.h"
#include "server/cli/unknown_command.h"

#include <errno.h>
#include <sodium.h>
#include <unistd.h>

typedef enum {
    EXIT_DONE,
    EXIT_FAILED,
    EXIT_WRONG_USAGE,
    EXIT_NEEDS_PERSON
} ExitStatus;

#define CLEAR_LINE "\r\033[K"

static void show_progress(void *watcher G_GNUC_UNUSED, const char *phase, size_t done, size_t total)
{
    static const char bar[] = "##############################";
    int width = sizeof bar - 1;
    fprintf(stderr, CLEAR_LINE "[%-*.*s] %s: %zu%%\r", width, (int)(done * (size_t)width / total),
            bar, phase, done * 100 / total);
}

static bool run_call(Call *call, const char *location, GError **error)
{
    g_autofree char *actor = g_strconcat("user:", text_excerpt(g_get_user_name()).text, NULL);
    StoreUse use = call->operation->store_use;
    g_autoptr(Context) context = NULL;
    if ((use == STORE_READ || use == STORE_CHANGED) && !(context = context_open(location, error)))
        return false;

    const char *path = call_text(call, "file");
    g_autoptr(GBytes) content = NULL;
    g_autofree char *file_name = NULL;
    if (path) {
        file_name = g_filename_display_name(text_equal(path, "-") ? "standard input" : path);
        content = input_load(path, error);
        if (!content)
            return false;
    }
    if ((path || call->operation->fetch) && isatty(STDERR_FILENO))
        call->progress.report = show_progress;
    call->file = (InputFile){.name = file_name, .content = content};
    call->location = location;
    call->actor = actor;
    call->now_ms = clock_now_ms();
    call->context = context;
    call->out = stdout;
    bool done = confirmation_obtain(call, error) && dispatch_call(call, error);
    if (call->progress.report)
        fputs(CLEAR_LINE, stderr);
    return done && ((fflush(stdout) == 0 && !ferror(stdout)) ||
                    fail(error, ERROR_SYSTEM, "cannot write the output: %s", g_strerror(errno)));
}

static ExitStatus report_failure(const GError *error, const Operation *operation)
{
    log_line("%s", error->message);
    if (!g_error_matches(error, ERROR_DOMAIN, ERROR_USAGE))
        return EXIT_FAILED;
    fprintf(stderr, "See `gpumeter %s%s--help`.\n", operation ? operation->command : "",
            operation ? " " : "");
    return EXIT_WRONG_USAGE;
}

/* The words name no command: there are none, or only a noun, or a mistake. */
static ExitStatus offer_commands(const CommandLine *line)
{
    const char *first = line->words[1];
    const char *second = first && line->words[2] && *line->words[2] != '-' ? line->words[2] : NULL;
    FILE *out = line->wants_help ? stdout : stderr;
    if (!first)
        help_list_commands(out);
    if (!first || (!second && help_list_noun(out, first)))
        return line->wants_help ? EXIT_DONE : EXIT_WRONG_USAGE;
    unknown_command_report(stderr, first, second);
    return EXIT_WRONG_USAGE;
}

static ExitStatus run(char **words)
{
    g_autoptr(GError) error = NULL;
    g_auto(CommandLine) line;
    if (!command_line_start(&line, words, &error))
        return report_failure(error, NULL);
    if (line.wants_version) {
        puts("gpumeter " VERSION);
        return EXIT_DONE;
    }
    if (line.wants_all_help) {
        help_describe_all(stdout);
        return EXIT_DONE;
    }
    if (!line.operation)
        return offer_commands(&line);
    if (line.wants_help) {
        help_describe(stdout, line.operation);
        return EXIT_DONE;
    }
    g_autoptr(Call) call = call_new(line.operation);
    if (!command_line_fill(&line, call, &error) || !run_call(call, line.location, &error))
        return report_failure(error, line.operation);
    for (guint i = 0; i < call->messages->len; i++)
        fprintf(stderr, "%s\n", (char *)call->messages->pdata[i]);
    return call->needs_person ? EXIT_NEEDS_PERSON : EXIT_DONE;
}

int main(int count G_GNUC_UNUSED, char **words)
{
    g_set_prgname("gpumeter");
    if (sodium_init() < 0) {
        log_line("libsodium could not start, probably because the system has no source of random "
                 "numbers");
        return EXIT_FAILED;
    }
    return (int)run(words);
}
