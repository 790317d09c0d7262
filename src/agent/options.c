#include "agent/options.h"

#include "agent/listed_labels.h"
#include "base/decimal.h"
#include "base/file.h"
#include "base/host.h"
#include "base/instant.h"
#include "base/spelling.h"
#include "model/name.h"

#include <unistd.h>

#define SETTINGS_FILE "settings"
#define GROUP "agent"
#define SYSTEM_STATE_FOLDER "/var/lib/gpumeter-agent"
#define READ_TIMEOUT_MAX_MS (2 * SECOND_MS)

/* A session's name starts with the node's or the cluster's, and must fit in a name. */
enum {
    PREFIX_BYTES_MAX = 100
};

static const char *const command_names[] = {
    [COMMAND_PROBE] = "probe",   [COMMAND_ENROL] = "enrol", [COMMAND_RUN] = "run",
    [COMMAND_ROTATE] = "rotate", [COMMAND_KEY] = "key",     NULL};

#define COMMANDS_HELP                                                                              \
    "  probe   show each GPU, who is using it and how that is known; send nothing\n"               \
    "  enrol   create a signing key, register it with the server, and save the flags\n"            \
    "  run     read the GPUs and send signed usage to the server, until stopped\n"                 \
    "  rotate  create a new signing key, which the agent uses from its next reading\n"             \
    "  key     print this node's name and public signing key, for `gpumeter nodes add`"

#define FORMER_NAMES_HELP                                                                          \
    "Former names, which still work:\n"                                                            \
    "  --token=CREDENTIAL  the same as --credential\n"                                             \
    "  --token-file=FILE   the same as --credential-file\n"

typedef struct {
    const char *name;
    size_t offset;
    const char *placeholder; /* NULL for a switch */
    const char *default_text, *help;
    bool is_never_saved;
} Flag;

#define AT(member) offsetof(Options, member)

static const Flag flags[] = {
    {"server", AT(server), "URL", NULL,
     "the server to send usage to; repeat the flag to add servers for failover"},
    {"credential", AT(credential), "CREDENTIAL", NULL,
     "the credential that `gpumeter nodes invite` prints; with it, run enrols a new node", true},
    {"credential-file", AT(credential_file), "FILE", NULL,
     "read the credential from this file, which keeps it out of the process list", true},
    {"ca-file", AT(ca_file), "FILE", NULL,
     "verify the server against this CA certificate instead of the system's"},
    {"allow-plain-http", AT(allow_plain_http), NULL, NULL,
     "allow an unencrypted http URL for a server on another machine"},
    {"node", AT(node), "NAME", NULL, "this node's name; default: the host name"},
    {"cluster", AT(cluster), "NAME", "",
     "this node's cluster, for mapping owners to tenants; a Slurm job names its own"},
    {"interval", AT(interval), "SECONDS", "10", "the time between GPU readings, from 1 to 60"},
    {"batch-interval", AT(batch_interval), "SECONDS", "60",
     "the time between batches sent to the server, from 1 to 300"},
    {"keep-hours", AT(keep_hours), "N", "168",
     "how many hours to keep delivered batches, in case the server asks for them again"},
    {"sources", AT(sources), "A,B", NULL,
     "the GPU sources to read, among nvml, amd, dcgm and ascend; default: detect them"},
    {"dcgm", AT(dcgm), "FILE|URL", NULL, "where to read the metrics of NVIDIA's dcgm-exporter"},
    {"npu-exporter", AT(npu_exporter), "FILE|URL", NULL,
     "where to read the metrics of Ascend's npu-exporter"},
    {"token-metrics", AT(token_metrics), "[OWNER=]URL,...", NULL,
     "the metrics of vLLM or SGLang servers; tokens are billed to OWNER, or with no owner are "
     "only compared with the token events"},
    {"kv-transfers", AT(kv_transfers), "prefill|cache", NULL,
     "where vLLM's transferred tokens come from: a prefill server, which has counted them, or a "
     "cache, so that they are cache reads"},
    {"container-socket", AT(container_socket), "FILE", NULL,
     "the Docker or Podman socket, for billing containers by their labels"},
    {"tenant-label", AT(tenant_label), "NAME", "gpumeter.tenant",
     "the container label that names the owner"},
    {"labels", AT(labels), "[NAME=]KEY,...", NULL,
     "the labels of pods and containers to send, by which their usage can be grouped"},
    {"kubernetes-api", AT(kubernetes_api), "URL", NULL,
     "the https URL of the API server, which has the labels of pods"},
    {"service-account-dir", AT(service_account_folder), "DIR",
     "/var/run/secrets/kubernetes.io/serviceaccount",
     "the folder with the files token and ca.crt for the API server"},
    {"kubelet-dir", AT(kubelet_folder), "DIR", "/var/lib/kubelet", "the kubelet's root folder"},
    {"slurm-dir", AT(slurm_folder), "DIR", "/run/gpumeter-slurm",
     "the folder in which gpumeter-slurm-hook records jobs"},
    {"slurm-gpus", AT(slurm_gpus), "A,B", NULL,
     "the GPU devices in the order of Slurm's numbers; default: the order in gres.conf"},
    {"host-root", AT(host_root), "DIR", "/",
     "where the host's files are mounted, when the agent runs in a container"},
    {"state-dir", AT(state_folder), "DIR", NULL,
     "the folder for the signing key, settings and spool; default for root: " SYSTEM_STATE_FOLDER,
     true},
    {"format", AT(format), "table|csv|json", "table", "the output format of probe", true},
    {"version", AT(wants_version), NULL, NULL, "print the version", true},
};

#define FOR_EACH_FLAG(flag)                                                                        \
    for (const Flag *(flag) = flags; (flag) < flags + G_N_ELEMENTS(flags); (flag)++)

static void *slot_of(Options *options, const Flag *flag)
{
    return (char *)options + flag->offset;
}

static bool refuse_command(const char *name, GError **error)
{
    const char *nearest = spelling_nearest(name, command_names);
    g_autofree char *advice = nearest
                                  ? g_strdup_printf("Did you mean `gpumeter-agent %s`?", nearest)
                                  : g_strdup("`gpumeter-agent --help` lists the commands.");
    return fail(error, ERROR_USAGE, "There is no command \"%s\". %s", text_excerpt(name).text,
                advice);
}

static bool parse_command(Options *options, int count, char **words, GError **error)
{
    if (count < 2)
        return fail(error, ERROR_USAGE,
                    "give one command: probe, enrol, run, rotate or key; see --help");
    const char *name = text_equal(words[1], "enroll") ? "enrol" : words[1];
    options->command = 0;
    while (command_names[options->command] && !text_equal(command_names[options->command], name))
        options->command++;
    if (!command_names[options->command])
        return refuse_command(name, error);
    return count == 2 ||
           fail(error, ERROR_USAGE, "%s takes only flags, but \"%s\" was given; see --help", name,
                text_excerpt(words[2]).text);
}

static bool parse_flags(Options *options, int count, char **words, GError **error)
{
    GOptionEntry entries[G_N_ELEMENTS(flags) + 1] = {0};
    g_autoptr(GPtrArray) helps = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_FLAG (flag) {
        char *help = g_strjoin("; default: ", flag->help,
                               text_is_empty(flag->default_text) ? NULL : flag->default_text, NULL);
        g_ptr_array_add(helps, help);
        entries[flag - flags] = (GOptionEntry){
            flag->name, .arg = flag->placeholder ? G_OPTION_ARG_FILENAME : G_OPTION_ARG_NONE,
            .arg_data = slot_of(options, flag), .description = help,
            .arg_description = flag->placeholder};
    }
    g_auto(GStrv) servers = NULL; /* The first flag may be repeated. */
    entries[0].arg = G_OPTION_ARG_FILENAME_ARRAY;
    entries[0].arg_data = &servers;
    const GOptionEntry former_names[] = {
        {"token", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->credential},
        {"token-file", 0, G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_FILENAME, &options->credential_file},
        {0}};
    g_autoptr(GOptionContext) parser = g_option_context_new("COMMAND");
    g_option_context_set_summary(parser, COMMANDS_HELP);
    g_option_context_set_description(parser, FORMER_NAMES_HELP);
    g_option_context_add_main_entries(parser, entries, NULL);
    g_option_context_add_main_entries(parser, former_names, NULL);
    g_autoptr(GError) cause = NULL;
    if (!g_option_context_parse(parser, &count, &words, &cause))
        return fail(error, ERROR_USAGE, "%s; see --help", cause->message);
    options->server = servers ? g_strjoinv(",", servers) : NULL;
    return options->wants_version || parse_command(options, count, words, error);
}

static bool is_saved_flag(const char *name)
{
    FOR_EACH_FLAG (flag)
        if (text_equal(flag->name, name))
            return !flag->is_never_saved;
    return false;
}

static bool load_settings(Options *options, GError **error)
{
    g_autofree char *path = options_state_path(options, SETTINGS_FILE);
    options->is_enrolled = g_file_test(path, G_FILE_TEST_EXISTS);
    if (options->is_enrolled &&
        !g_key_file_load_from_file(options->settings, path, G_KEY_FILE_KEEP_COMMENTS, error))
        return fail_within(error, "%s: ", path);
    g_auto(GStrv) names = g_key_file_get_keys(options->settings, GROUP, NULL, NULL);
    for (char **name = names; name && *name; name++)
        if (!is_saved_flag(*name))
            return fail(error, ERROR_INPUT,
                        "%s: there is no setting \"%s\"; correct or remove that line", path,
                        text_excerpt(*name).text);
    /* A copied disk has another node's name, so enrolling does not reuse the saved one. */
    if (options->command == COMMAND_ENROL)
        g_key_file_remove_key(options->settings, GROUP, "node", NULL);
    return true;
}

/* A flag that was given goes into the settings, and one that was not comes from them. */
static void merge_setting(Options *options, const Flag *flag)
{
    if (!flag->placeholder) {
        gboolean *is_on = slot_of(options, flag);
        if (*is_on)
            g_key_file_set_boolean(options->settings, GROUP, flag->name, true);
        *is_on = g_key_file_get_boolean(options->settings, GROUP, flag->name, NULL);
        return;
    }
    char **text = slot_of(options, flag);
    if (*text) {
        bool is_path =
            (g_str_has_prefix(flag->placeholder, "FILE") || text_equal(flag->placeholder, "DIR")) &&
            **text && !strstr(*text, "://");
        g_autofree char *absolute = is_path ? g_canonicalize_filename(*text, NULL) : NULL;
        g_key_file_set_string(options->settings, GROUP, flag->name, absolute ? absolute : *text);
    } else {
        *text = g_key_file_get_string(options->settings, GROUP, flag->name, NULL);
    }
    if (*text && !**text) /* An empty value clears a saved setting. */
        g_clear_pointer(text, g_free);
}

static bool read_duration(const char *name, const char *text, int64_t maximum, int64_t unit_ms,
                          int64_t *duration_ms, GError **error)
{
    int64_t count = 0;
    if (!decimal_parse(text, 0, maximum, &count, NULL) || count < 1)
        return fail(error, ERROR_USAGE, "--%s is \"%s\"; give a whole number of %s from 1 to %d",
                    name, text_excerpt(text).text, unit_ms == HOUR_MS ? "hours" : "seconds",
                    (int)maximum);
    *duration_ms = count * unit_ms;
    return true;
}

static bool check_prefix(const char *name, const char *text, GError **error)
{
    return long_name_check(text, PREFIX_BYTES_MAX, NULL) ||
           fail(error, ERROR_USAGE,
                "--%s is \"%s\"; give a name of up to %d bytes of UTF-8, with no control codes",
                name, text_excerpt(text).text, PREFIX_BYTES_MAX);
}

bool options_read(Options *options, int count, char **words, GError **error)
{
    *options = (Options){.settings = g_key_file_new()};
    if (!parse_flags(options, count, words, error))
        return false;
    if (!options->state_folder)
        options->state_folder =
            geteuid() == 0 || access(SYSTEM_STATE_FOLDER, W_OK) == 0
                ? g_strdup(SYSTEM_STATE_FOLDER)
                : g_build_filename(g_get_user_state_dir(), "gpumeter-agent", NULL);
    if (!load_settings(options, error))
        return false;
    FOR_EACH_FLAG (flag) {
        if (!flag->is_never_saved)
            merge_setting(options, flag);
        if (flag->placeholder && !*(char **)slot_of(options, flag))
            *(char **)slot_of(options, flag) = g_strdup(flag->default_text);
    }
    options->servers = url_list_split(options->server);
    for (char **server = options->servers; *server; server++)
        g_strstrip(*server);
    if (!options->node)
        options->node = g_strdup(g_get_host_name());
    options->listed_labels = listed_labels_parse(options->labels, error);
    bool is_valid =
        options->listed_labels && check_prefix("node", options->node, error) &&
        check_prefix("cluster", options->cluster, error) &&
        read_duration("interval", options->interval, 60, SECOND_MS, &options->interval_ms, error) &&
        read_duration("batch-interval", options->batch_interval, 300, SECOND_MS,
                      &options->batch_interval_ms, error) &&
        read_duration("keep-hours", options->keep_hours, 9000, HOUR_MS, &options->keep_ms, error);
    options->read_timeout_ms = MIN(options->interval_ms / 2, READ_TIMEOUT_MAX_MS);
    return is_valid;
}

void options_clear(Options *options)
{
    FOR_EACH_FLAG (flag)
        if (flag->placeholder)
            g_free(*(char **)slot_of(options, flag));
    g_clear_pointer(&options->listed_labels, g_array_unref);
    g_strfreev(options->servers);
    g_key_file_unref(options->settings);
}

bool options_save(const Options *options, GError **error)
{
    g_key_file_set_string(options->settings, GROUP, "node", options->node);
    gsize size = 0;
    g_autofree char *text = g_key_file_to_data(options->settings, &size, NULL);
    g_autofree char *path = options_state_path(options, SETTINGS_FILE);
    return file_write_durably(path, text, size, error) && folder_sync_around(path, error);
}

char *options_state_path(const Options *options, const char *name)
{
    return g_build_filename(options->state_folder, name, NULL);
}
