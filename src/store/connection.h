/* The inside of a store handle, for the files of the store that are no table's. */
#pragma once

#include "store/engine.h"
#include "store/store.h"

struct Store {
    const Engine *engine;
    Connection *connection;
    int64_t version;
    char *folder;
    bool in_transaction, ignores_move;
    Access access;
    GError *failure;          /* what spoiled the transaction */
    GHashTable *prepared;     /* Statement to Prepared */
    GStringChunk *strings;    /* the text of returned rows */
    GHashTable *steady_marks; /* of int64_t, by name; this and the next last for a transaction */
    GHashTable *segments;     /* of GBytes, their content, by name */
    int commits_to_fail;
    ErrorCode commit_failure;
};
