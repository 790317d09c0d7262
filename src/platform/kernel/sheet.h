/* An input file that has been read into values, each with the line that it came from. Reading
 * touches no store: an import first reads the whole file, and then stores it. */
#pragma once

#include "format/table_cells.h"
#include "model/labels.h"
#include "model/price.h"
#include "model/settings.h"

enum {
    CLASS_UNSTATED = 255
};

typedef struct {
    /* Set by the caller. */
    const InputFile *file;
    const Settings *settings;
    int64_t now_ms;
    Progress progress;
    const char *cluster; /* of jobs that name none; may be NULL */
    const GArray *feeds; /* of MeterFeed; may be NULL */
    void *reader;        /* what one kind of reader is given and finds, beyond the values */

    /* Set by a reader before it reads; see TableReading. */
    TableKind kind;
    const char *const *free_text, *const *label_names;

    /* Filled by the reader. */
    GArray *values;
    GArray *lines;        /* of int64_t, one for each value */
    GByteArray *classes;  /* of jobs: each value's PriceClass, or CLASS_UNSTATED */
    GHashTable *nodes;    /* of jobs: the Range in which each was named */
    int64_t repeats;      /* rows that said nothing new, and were left out */
    int64_t without_gpus; /* rows that were left out because they had no GPUs */
    int64_t job_steps;    /* rows of sacct that were left out because they are steps of a job */
    TableTraits traits;
    /* Of jobs. They refuse the file only if their row is to be stored, because the first release
     * took such rows. */
    Faults unreadable_resources;
    Faults remarks; /* on rows that were taken, and may not do what was meant */
    GStringChunk *strings;
    GHashTable *positions; /* in `values`, by the key that sheet_add() was given */
} Sheet;

/* Makes an empty sheet, for values that come from no file. */
void sheet_start(Sheet *sheet, size_t value_size);

/* `take_row` gets the sheet as its context. Clear the sheet afterwards, whatever the result. */
MUST_USE bool sheet_read(Sheet *sheet, const TableColumn *columns, size_t value_size,
                         void (*take_row)(TableRow *row, void *sheet), GError **error);
void sheet_clear(Sheet *sheet);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sheet, sheet_clear)

/* Copies of text that last as long as the sheet. The second keeps one copy of what recurs. */
const char *sheet_keep(Sheet *sheet, const char *text);
const char *sheet_intern(Sheet *sheet, const char *text);

/* Sheet.label_names for tokens and tenants. */
extern const char *const sheet_usual_labels[];

/* Adds a value. sheet_find() finds it by `key`, which is NULL or text that the sheet keeps. */
void sheet_add(Sheet *sheet, const TableRow *row, const char *key, const void *value);
void *sheet_find(const Sheet *sheet, const char *key, int64_t *line);

#define sheet_remark(sheet, row, ...) faults_add(&(sheet)->remarks, (row)->line, NULL, __VA_ARGS__)

/* Counts a row that repeats an earlier one. If its labels differ, they are reported as left out. */
void sheet_add_repeat(Sheet *sheet, const TableRow *row, const char *earlier_labels);

/* Reports that the key in this column was on an earlier line, with other content. */
void sheet_fault_repeat(TableRow *row, int column, int64_t earlier_line);

/* The currency of the file's amounts. A file is read before its tenants are looked up, so this is
 * the store's currency. */
const Currency *sheet_currency(const Sheet *sheet);

/* A number that may carry the sign or the code of that currency. */
int64_t sheet_money(const Sheet *sheet, TableRow *row, int column, int places, int64_t maximum);

/* A time at which something was used, which cannot be far in the future. */
int64_t sheet_past_instant_ms(const Sheet *sheet, TableRow *row, int column);
