/* The retractions that stand, for the live side. The recount reads them from evidence itself.
 *
 * Retracted evidence stays stored. Whoever reads evidence to count it leaves the retracted records
 * out. A retraction is evidence too, and no longer stands once its own run is retracted. */
#pragma once

#include "platform/db/store.h"
#include "record/batch.h"

/* `by_run` is the run in which the retraction itself is signed. */
void store_add_retraction(Store *store, const RetractionRecord *retraction, int64_t by_run);

bool store_is_run_retracted(Store *store, const BatchHeader *header);

/* Each gives the run of a retraction: that of one event, or that of any event of a run. */
bool store_find_retraction(Store *store, int64_t run, const Record *event, int64_t *by_run);
bool store_find_any_retraction(Store *store, int64_t run, int64_t *by_run);

/* Whether any retraction that stands is signed in this run. */
bool store_has_retractions_by(Store *store, int64_t by_run);

/* Removes the retracted records from a decoded batch. */
void store_leave_out_retracted(Store *store, Batch *batch);
