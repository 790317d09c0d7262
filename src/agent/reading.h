/* What a node's GPUs were doing at one moment. */
#pragma once

#include "record/record.h"

typedef struct {
    int64_t pid;
    const char *owner, *session; /* the owner is empty if nobody is known */
    int64_t memory_mib;          /* or UNKNOWN */
} Holder;

typedef struct {
    const char *device, *sku;
    int64_t busy_millicards, sm_active_millicards; /* or UNKNOWN */
    GArray *holders;                               /* of Holder */
} Card;

typedef struct {
    GArray *cards;       /* of Card; one that could not be read is left out */
    GPtrArray *troubles; /* what kept anything from being read, for the operator */
    bool is_blind;       /* not even the cards could be listed */
    GStringChunk *strings;
} Reading;

Reading *reading_new(void);
void reading_free(Reading *reading);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reading, reading_free)

/* Copies the text. The card lasts until the next one is added. */
Card *reading_add_card(Reading *reading, const char *device, const char *sku);
void reading_add_trouble(Reading *reading, const char *format, ...) G_GNUC_PRINTF(2, 3);
