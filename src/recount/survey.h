/* A first look at what agents saw, for the rules that need more than one batch. */
#pragma once

#include "record/batch.h"

/* A hold, for as long as consecutive batches of one run go on telling of it. */
typedef struct {
    Record *hold; /* its span is the whole stretch */
    int64_t key_id, run;
    int64_t first_sequence, last_sequence;
    bool is_estimate; /* the server signed it, to fill a gap */
} Stretch;

/* One hold as a stretch of its own, which borrows it. */
Stretch stretch_of(const BatchHeader *header, const Record *hold);

typedef struct {
    GPtrArray *stretches;
    GHashTable *latest; /* of each session, device and run */
    GStringChunk *strings;
} Survey;

Survey survey_new(void);
void survey_clear(Survey *survey);

/* Takes the part of a batch's holds that lies in the range. No moment may be given twice. */
void survey_add(Survey *survey, const Batch *batch, Range range);
