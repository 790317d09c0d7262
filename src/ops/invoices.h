/* The list of documents, which `close` prints too. */
#pragma once

#include "ops/call.h"

extern const Column document_columns[];

/* Gives the documents that the call's `tenant` and `period` select, inside a transaction. */
bool list_documents(Call *call, GError **error);
