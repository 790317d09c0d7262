/* Batches that the server has not yet acknowledged: a file for each, in the order of writing. */
#pragma once

#include "base/error.h"

typedef struct Spool Spool;

/* Finds what an earlier run has left. */
Spool *spool_open(const char *folder, GError **error);
void spool_free(Spool *spool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Spool, spool_free)

int64_t spool_length(const Spool *spool);

/* If the disk fails, this says so and keeps the batch in memory, as far as there is room. */
bool spool_add(Spool *spool, GBytes *batch, GError **error);

/* The caller unrefs it. NULL if its file cannot be read. */
GBytes *spool_oldest(const Spool *spool, GError **error);
void spool_discard_oldest(Spool *spool);

/* Moves it to the folder `refused`, for a person to look at. */
void spool_set_aside_oldest(Spool *spool);
