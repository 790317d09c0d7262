/* An operation is declared once. Its command, route, parsing, help, completion, OpenAPI entry and
 * access checks all derive from the declaration. */
#pragma once

#include "flow/access.h"
#include "format/cell.h"
#include "ops/parameter.h"

typedef struct Call Call;

#define FOR_ADMINS (1U << ROLE_ADMIN)
#define FOR_WRITERS (FOR_ADMINS | 1U << ROLE_INGEST)
#define FOR_READERS (FOR_ADMINS | 1U << ROLE_VIEWER)
/* A tenant's token is held to its own value of the parameter `tenant`. */
#define FOR_READERS_AND_THE_TENANT (FOR_READERS | 1U << ROLE_TENANT)

typedef enum {
    STORE_READ,    /* the handler runs inside one snapshot */
    STORE_CHANGED, /* the handler calls flows, which make their own transactions */
    STORE_MADE,    /* the handler gets no context; each setting is a parameter */
    STORE_UNOPENED,
} StoreUse;

/* What a person sees of the rows. CSV and JSON always give them all. */
typedef enum {
    SHOWN_AS_TABLE,
    SHOWN_BARE,    /* the first cell alone */
    SHOWN_AS_NOTE, /* nothing, since a message says it */
} Shown;

typedef struct {
    const char *command; /* one word or two */
    const char *summary;
    const char *method, *route; /* NULL for the command line only; {name} is a parameter */
    unsigned roles;
    StoreUse store_use;
    const Parameter *parameters; /* may be NULL */
    const Column *columns;       /* may be NULL */
    Shown shown;
    bool (*handle)(Call *call, GError **error);
} Operation;

/* In the order of the help. Ends with NULL. */
extern const Operation *const operations[];

/* An array of Parameter: the declared ones, and those that a file, columns or a key bring. */
GArray *operation_parameters(const Operation *operation);

bool operation_takes_file(const Operation *operation);

/* For the files that declare operations. */
extern const Operation init_operation, tenants_load_operation, tenants_list_operation,
    prices_load_operation, prices_list_operation, import_jobs_operation, import_tokens_operation,
    usage_operation, close_operation, invoices_list_operation, invoices_show_operation,
    ledger_list_operation, audit_list_operation, tokens_create_operation, nodes_add_operation,
    nodes_list_operation, batches_count_operation;

#define FILE_PARAMETER(columns_text)                                                               \
    {                                                                                              \
        "file", PARAMETER_FILE, "a table with the columns " columns_text, .required = true,        \
                                                                          .positional = true       \
    }
#define TENANT_FILTER                                                                              \
    {                                                                                              \
        "tenant", PARAMETER_TENANT, "only this tenant"                                             \
    }
