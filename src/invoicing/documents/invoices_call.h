/* What the commands on documents have in common. */
#pragma once

#include "invoicing/documents/presented.h"
#include "platform/kernel/operation.h"

extern const Column invoices_columns[];

/* Gives a row with those columns. False once the page needs no more. */
bool invoices_give_row(Call *call, const Presented *shown);

/* Gives the drafts that the call's `tenant` and `period` select, inside a transaction. */
MUST_USE bool invoices_list_drafts(Call *call, GError **error);

/* A document's row of the lists, as a JSON object. */
json_t *invoices_summary(const Call *call, const Presented *shown);

#define LATEST "latest"

// clang-format off
#define DOCUMENT_CHOICE                                                                            \
    {"number", PARAMETER_NAME, "the document's number, such as INV-000001, or " LATEST " or "      \
     STATUS_DRAFT " with a tenant", .default_text = LATEST, .positional = true},                   \
    {"tenant", PARAMETER_TENANT,                                                                   \
     "the document's tenant; needed for a draft or a document on hold, which has no number"},      \
    {"period", PARAMETER_MONTH, "the month that the document bills, such as 2026-03"}
// clang-format on

/* Loads the document that those parameters choose, with its lines. */
MUST_USE bool invoices_find(const Call *call, Presented *shown, GError **error);

typedef bool (*DocumentWriter)(Call *call, const Presented *shown, FILE *out, GError **error);

// clang-format off
#define OUTPUT_FILE(extension)                                                                     \
    {"output", PARAMETER_TEXT, "the file to write (default: standard output, or at a terminal "    \
     "NUMBER." extension ")",                                                                      \
     .placeholder = "FILE", .is_local = true}
// clang-format on

/* Runs the writer on the file that this parameter chooses. */
MUST_USE bool invoices_write(Call *call, const Presented *shown, const char *extension,
                             DocumentWriter writer, GError **error);

/* For use before a month is closed. It tells a tenant nothing. */
void invoices_warn_of_no_issuer(Call *call);
