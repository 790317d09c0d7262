/* Reads back from evidence the events that a tenant pays for. */
#pragma once

#include "base/instant.h"
#include "metering/evidence/evidence.h"
#include "platform/db/store.h"

/* Visits the events that count and lie in the range, in no set order. Each is as it was signed,
 * but one that is split has only the tenant's part of its counts. */
void events_visit(Store *store, const char *tenant, Range range, RecordVisitor visit,
                  void *context);

/* The same, with the late events that wait. */
void events_visit_arrived(Store *store, const char *tenant, Range range, RecordVisitor visit,
                          void *context);

/* Whether this is a late batch whose events count for limits and detection while they wait. */
bool events_are_waiting(Store *store, const Evidence *evidence);

/* Visits the events of all such batches, whole, whoever pays for them. */
void events_visit_waiting(Store *store, RecordVisitor visit, void *context);
