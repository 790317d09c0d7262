/* What the operations that take a file have in common. */
#pragma once

#include "platform/db/transaction.h"
#include "platform/kernel/import_flow.h"
#include "platform/kernel/operation.h"

/* Runs inside a transaction that reads, once something has been stored. */
typedef void (*LoadWarning)(Call *call, const NewTenants *created);
void loading_warn(Call *call, LoadWarning warn, const NewTenants *created);

typedef struct {
    bool (*read)(Sheet *sheet, GError **error);
    bool (*store)(Import *import, GError **error);
    LoadWarning warn; /* may be NULL */

    const GArray *feeds; /* of MeterFeed, for a file that names meters; else NULL */
    void *reader;        /* see Sheet */
    StoreWork remark;    /* takes the Import once it is stored, and adds to its sheet's remarks */
} Loader;

/* The columns of the one row that loading_run() gives. */
extern const Column loading_columns[];
void loading_give_row(Call *call, const ImportSummary *summary);

/* Reads the call's file, stores it, and reports the result. */
MUST_USE bool loading_run(Call *call, const Loader *loader, GError **error);

/* Appends text such as "; 2 new tenants (acme, bolt)". */
void loading_append_new_tenants(GString *line, const NewTenants *created);

/* Reports records that were quarantined, if there are any. */
void loading_say_quarantined(Call *call, int64_t records);

/* Says how many requests have token counts that may be wrong, if any. */
void loading_say_miscounted(Call *call, int64_t requests);

/* Says how to undo what was stored. */
void loading_say_change(Call *call, const ImportSummary *summary);
