/* The inside of a store handle, for store.c and sql.c. */
#pragma once

#include "store/engine.h"
#include "store/store.h"

struct Store {
    const Engine *engine;
    Connection *connection;
    int64_t version;
    bool in_transaction;
    GError *failure;       /* what spoiled the transaction */
    GHashTable *prepared;  /* Statement to Prepared */
    GStringChunk *strings; /* the text of returned rows */
    int commits_to_fail;
    ErrorCode commit_failure;
};
