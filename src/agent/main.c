#include "agent/run.h"
#include "base/log.h"
#include "model/name.h"

#include <locale.h>
#include <sodium.h>
#include <stdio.h>
#include <unistd.h>

enum {
    EXIT_WRONG_USAGE = 2
};

/* A session's name starts with the node's, and must stay a name. */
enum {
    NODE_BYTES_MAX = 200,
    INTERVAL_SECONDS_MAX = 60,
    BATCH_SECONDS_MAX = 300
};

#define SUMMARY                                                                                    \
    "  key    print this node's name and public key, for `gpumeter nodes add`\n"                   \
    "  run    read the GPUs, sign what they did, and send it, until stopped"

static void options_clear(Options *options)
{
    g_free(options->server);
    g_free(options->node);
    g_free(options->state_folder);
    g_free(options->host_root);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static bool complete(Options *options, GError **error)
{
    if (!options->node)
        options->node = g_strdup(g_get_host_name());
    if (!options->host_root)
        options->host_root = g_strdup("/");
    if (!options->state_folder)
        options->state_folder = g_build_filename(
            geteuid() == 0 ? "/var/lib" : g_get_user_state_dir(), "gpumeter-agent", NULL);
    if (text_is_empty(options->node) || strlen(options->node) > NODE_BYTES_MAX ||
        !name_check(options->node, NULL))
        return fail(error, ERROR_USAGE, "--node needs a name of 1 to %d bytes", NODE_BYTES_MAX);
    if (options->interval_seconds < 1 || options->interval_seconds > INTERVAL_SECONDS_MAX)
        return fail(error, ERROR_USAGE, "--interval is from 1 to %d", INTERVAL_SECONDS_MAX);
    if (options->batch_seconds < 1 || options->batch_seconds > BATCH_SECONDS_MAX)
        return fail(error, ERROR_USAGE, "--batch-interval is from 1 to %d", BATCH_SECONDS_MAX);
    return true;
}

static bool print_key(const Options *options, GError **error)
{
    Signer signer;
    if (!agent_load_key(options, &signer, error))
        return false;
    printf("%s %s\n", options->node, public_key_format(&signer.public_key).text);
    return true;
}

static bool run(int count, char **words, GError **error)
{
    g_auto(Options) options = {.interval_seconds = 10, .batch_seconds = 60};
    gboolean wants_version = false;
    const GOptionEntry entries[] = {
        {"server", 0, 0, G_OPTION_ARG_FILENAME, &options.server, "where to send batches", "URL"},
        {"allow-plain-http", 0, 0, G_OPTION_ARG_NONE, &options.allow_plain_http,
         "let an http URL name another machine"},
        {"node", 0, 0, G_OPTION_ARG_FILENAME, &options.node, "default: the host's name", "NAME"},
        {"state-dir", 0, 0, G_OPTION_ARG_FILENAME, &options.state_folder,
         "for the key and the spool; default for root: /var/lib/gpumeter-agent", "DIR"},
        {"interval", 0, 0, G_OPTION_ARG_INT, &options.interval_seconds,
         "between readings; default: 10", "SECONDS"},
        {"batch-interval", 0, 0, G_OPTION_ARG_INT, &options.batch_seconds,
         "between batches; default: 60", "SECONDS"},
        {"host-root", 0, 0, G_OPTION_ARG_FILENAME, &options.host_root,
         "where the host's proc and etc are; default: /", "DIR"},
        {"version", 0, 0, G_OPTION_ARG_NONE, &wants_version, "print the version"},
        {0},
    };
    g_autoptr(GOptionContext) parser = g_option_context_new("key|run");
    g_option_context_set_summary(parser, SUMMARY);
    g_option_context_add_main_entries(parser, entries, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(parser, &count, &words, &cause))
        return fail(error, ERROR_USAGE, "%s", cause->message);
    if (wants_version) {
        puts("gpumeter-agent " VERSION);
        return true;
    }
    if (!complete(&options, error))
        return false;
    if (count == 2 && text_equal(words[1], "key"))
        return print_key(&options, error);
    if (count == 2 && text_equal(words[1], "run"))
        return options.server ? agent_run(&options, error)
                              : fail(error, ERROR_USAGE, "run needs --server URL");
    return fail(error, ERROR_USAGE, "give one command, key or run; see --help");
}

int main(int count, char **words)
{
    g_set_prgname("gpumeter-agent");
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    if ((sodium_init() >= 0 || fail(&error, ERROR_SYSTEM, "libsodium cannot start")) &&
        run(count, words, &error))
        return EXIT_SUCCESS;
    log_line("%s", error->message);
    return g_error_matches(error, ERROR_DOMAIN, ERROR_USAGE) ? EXIT_WRONG_USAGE : EXIT_FAILURE;
}
