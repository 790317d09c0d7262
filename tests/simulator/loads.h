/* The files of terms that have been loaded, from which the model's terms follow. */
#pragma once

#include "changes.h"

extern const FileKind price_files, contract_files, owner_files, tenant_files;

/* What a load of a tenant changes. Each field is NULL or ANY if it stays. */
typedef struct {
    int tenant;
    GTimeZone *zone;
    int64_t tax_millionths;
    int is_prepaid;
    LabelSet labels;
} TenantChange;

/* A file of one row, or of the rows of one schedule or split. */
typedef struct {
    const FileKind *file;
    const char *key, *text; /* interned; a row replaces an earlier one with its key */
    int64_t change_id;
    union {
        Rate rate;
        ModelContract contract;
        Mapping mapping;
        TenantChange tenant;
    };
} Load;

void loads_begin(void);

/* Loads the file, and tells the model. It is a repeat if the row that it would replace is the same.
 */
void load_row(Load load, const char *key, const char *text);

/* Only tells the model, of a file that load_file() has taken. */
void remember_load(Load load, int64_t change_id);

/* Whether one is in force, other than by this change. */
bool has_price_of_plan(int plan, int64_t without_change_id);
