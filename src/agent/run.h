/* The agent's loop, which gives the core its clock, its GPUs, its disk and its network. */
#pragma once

#include "record/signing.h"

typedef struct {
    char *server, *node, *state_folder, *host_root;
    int interval_seconds, batch_seconds;
    gboolean allow_plain_http;
} Options;

/* Makes the node's key if there is none. */
bool agent_load_key(const Options *options, Signer *signer, GError **error);

/* Runs until SIGINT or SIGTERM. */
bool agent_run(const Options *options, GError **error);
