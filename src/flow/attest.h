/* The server signs what it accepts from files and the API, in the envelope that agents use, with
 * who sent it and when. */
#pragma once

#include "flow/context.h"
#include "record/batch.h"

/* Stores `records`, pointers to Record, as evidence inside the caller's transaction.
 * It reorders them. */
void attest_records(Context *context, BatchKind kind, GPtrArray *records);
void attest_record(Context *context, BatchKind kind, Record *record);
