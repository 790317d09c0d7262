#include "platform/notify/attempt.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/words.h"

enum {
    STDERR_KEPT_BYTES = 16384
};

/* A server blocks and ignores signals that its children need. */
static void prepare_child(gpointer stderr_file)
{
    dup2(*(const int *)stderr_file, STDERR_FILENO);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
}

static char **environment_for(const Attempt *attempt)
{
    const Message *message = attempt->message;
    const json_t *owners = json_object_get(attempt->data, "owners");
    g_autoptr(GString) lines = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(owners); i++)
        g_string_append_printf(lines, "%s%s", i ? "\n" : "",
                               json_string_value(json_array_get(owners, i)));
    const char *const variables[][2] = {
        {"GPUMETER_EVENT", message->type},
        {"GPUMETER_TENANT", message->tenant},
        {"GPUMETER_API_KEY", words_argument(attempt->data, "api_key")},
        {"GPUMETER_LABEL", words_argument(attempt->data, "label")},
        {"GPUMETER_OWNERS", lines->str},
        {"GPUMETER_MESSAGE", message->body},
        {"GPUMETER_MESSAGE_ID", message->id},
        {"GPUMETER_RECIPIENT", words_argument(attempt->data, "recipient")},
        {"GPUMETER_TITLE", words_argument(attempt->data, "title")},
        {"GPUMETER_TEXT", words_argument(attempt->data, "text")},
        {"GPUMETER_SENDER", attempt->hook->sender},
        {"GPUMETER_LOGIN", attempt->hook->login},
        {"GPUMETER_SECRET", attempt->secret},
    };
    char **environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(variables); i++)
        environment = g_environ_setenv(environment, variables[i][0], variables[i][1], true);
    return environment;
}

static char *read_end(int file)
{
    char *text = g_malloc0(STDERR_KEPT_BYTES + 1);
    off_t start = MAX(lseek(file, 0, SEEK_END) - STDERR_KEPT_BYTES, 0);
    IGNORE_RESULT(pread(file, text, STDERR_KEPT_BYTES, start));
    return text;
}

/* The standard error goes to a file, since a pipe would stay open for as long as anything that the
 * program left running. */
bool attempt_command(const Attempt *attempt, GError **error)
{
    const char *words[] = {"timeout", "--kill-after=5", "60", attempt->hook->command, NULL};
    g_auto(GStrv) environment = environment_for(attempt);
    int status = 0, stderr_file = memfd_create("stderr", MFD_CLOEXEC);
    if (stderr_file < 0)
        return fail(error, ERROR_SYSTEM, "%s", g_strerror(errno));
    bool has_run = g_spawn_sync(NULL, (char **)words, environment,
                                G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, prepare_child,
                                &stderr_file, NULL, NULL, &status, error);
    g_autofree char *said = read_end(stderr_file);
    close(stderr_file);
    fputs(said, stderr);
    if (!has_run || !WIFEXITED(status))
        return has_run && g_spawn_check_wait_status(status, error);
    return refusal_check_reply(attempt->hook,
                               (Reply){WEXITSTATUS(status), said, 0, attempt->secret},
                               attempt->refusal, error);
}
