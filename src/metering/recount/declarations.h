/* What operators and schedulers have declared: leases, mappings and assignments. The highest
 * revision of each is the current one. */
#pragma once

#include "record/record.h"

/* Whether a piece of time starts inside a span. The piece is cut short where the answer changes, so
 * that after any number of questions, every answer is true of the whole piece. Asked about the span
 * 20 to 40, the piece 0 to 60 becomes 0 to 20, and the answer is no. */
static inline bool piece_is_in(Range *piece, Range span)
{
    if (span.from_ms > piece->from_ms)
        piece->to_ms = MIN(piece->to_ms, span.from_ms);
    if (span.to_ms > piece->from_ms)
        piece->to_ms = MIN(piece->to_ms, span.to_ms);
    return range_contains(span, piece->from_ms);
}

/* Each piece starts where the body left the end of the one before. */
#define FOR_EACH_PIECE(piece, span)                                                                \
    for (Range piece = (span); !range_is_empty(piece);                                             \
         (piece) = (Range){(piece).to_ms, (span).to_ms})

typedef struct {
    GHashTable *leases;      /* LeaseRecord, by id */
    GHashTable *assignments; /* AssignmentRecord, by session */
    GHashTable *mappings;    /* arrays of pointers to MappingRecord, by owner */
    GStringChunk *strings;
    bool has_splits;
} Declarations;

Declarations declarations_new(void);
void declarations_clear(Declarations *declarations);
void declarations_add(Declarations *declarations, const Record *record);

/* The names by which a payer is found for an allocation, a lease or a counter. */
typedef struct {
    const char *owner, *cluster, *session;
} Consumer;

#define CONSUMER_OF(record) ((Consumer){(record)->owner, (record)->cluster, (record)->session})

/* The tenants that mappings alone give the owner. */
Payers declarations_owners_tenant(const Declarations *declarations, Consumer consumer,
                                  Range *piece);

/* The same, unless the session is assigned. */
Payers declarations_payer(const Declarations *declarations, Consumer consumer, Range *piece);

/* Who would pay for the event if it had this API key, which may be empty. */
Payers declarations_event_payer(const Declarations *declarations, const Record *event,
                                const char *api_key);
