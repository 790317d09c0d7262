/* The agent's command and options. A flag overrides the setting that `enrol` has saved. */
#pragma once

#include "base/error.h"

typedef enum {
    COMMAND_PROBE,
    COMMAND_ENROL,
    COMMAND_RUN,
    COMMAND_ROTATE,
    COMMAND_KEY,
} AgentCommand;

/* Text that was not given and has no default is NULL. */
typedef struct {
    AgentCommand command;
    char *server, *ca_file, *node, *cluster;
    gboolean allow_plain_http;
    char *sources, *dcgm, *npu_exporter, *token_metrics, *kv_transfers;
    char *container_socket, *tenant_label, *kubelet_folder, *slurm_folder, *slurm_gpus, *host_root;
    char *labels, *kubernetes_api, *service_account_folder;
    char *interval, *batch_interval, *keep_hours;

    /* These are never saved. */
    char *state_folder, *credential, *credential_file, *format;
    gboolean wants_version;

    char **servers;        /* `server`, split at its commas */
    GArray *listed_labels; /* `labels`, as listed_labels.h has them */
    int64_t interval_ms, batch_interval_ms, keep_ms;
    int64_t read_timeout_ms; /* for a driver, an exporter or a container engine */
    GKeyFile *settings;      /* what was given or saved, with no defaults */
    bool is_enrolled;
} Options;

/* Clear the options afterwards, whatever the result. */
MUST_USE bool options_read(Options *options, int count, char **words, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

MUST_USE bool options_save(const Options *options, GError **error);

/* The caller frees the path of a file in the state folder. */
char *options_state_path(const Options *options, const char *name);
