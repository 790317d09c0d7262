/* A file that has been read and is to be stored. Each import is one transaction: all of the file,
 * or nothing. */
#pragma once

#include "model/new_tenants.h"
#include "platform/kernel/change_flow.h"
#include "platform/kernel/sheet.h"

typedef struct {
    int64_t change_id; /* 0 if nothing was stored */
    int64_t fresh, known, changed;
    int64_t without_gpus, open;
    int64_t without_resources; /* rows whose resources were not added, for lack of an amendment */
    NewTenants new_tenants;
    int64_t reaching_back; /* rows stored that start before the end of an invoiced month */
    int64_t quarantined;   /* requests that are too old to be checked for duplicates */
    int64_t miscounted;    /* requests stored with token counts that may be wrong */
    int64_t conflicts;     /* requests left out, because their id is stored with other content */
    int64_t other_labels;  /* known jobs whose labels only an amendment would change */
} ImportSummary;

typedef struct {
    Context *context;
    Sheet *sheet;
    bool amend;
    ShortText amend_label; /* how the caller spells that parameter, for messages */
    ImportSummary summary;
    Faults conflicts; /* names the first several; the caller clears it */
} Import;

/* Runs `work`, which takes the import and fills in its summary, as one change of this kind. */
MUST_USE bool import_write(Import *import, const char *kind, StoreWork work, GError **error);
