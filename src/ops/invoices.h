/* What the operations on documents have in common. */
#pragma once

#include "model/document.h"
#include "ops/call.h"

extern const Column document_columns[];

/* Gives the documents that the call's `tenant` and `period` select, inside a transaction. */
bool list_documents(Call *call, GError **error);

#define LATEST "latest"

// clang-format off
#define DOCUMENT_CHOICE                                                                            \
    {"number", PARAMETER_NAME, "such as INV-000001; " LATEST " needs a tenant",                    \
     .default_text = LATEST, .positional = true},                                                  \
    {"tenant", PARAMETER_TENANT, "whose document it is; a held one has no number yet"},            \
    {"period", PARAMETER_MONTH, "the month that it is for"}
// clang-format on

/* The one that those parameters choose. */
bool find_document(const Call *call, Document *document, GError **error);
