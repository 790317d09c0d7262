/* Records: the units of evidence. docs/batch-format.md specifies their encoding. */
#pragma once

#include "model/meters.h"
#include "record/wire.h"

/* A reading that the source could not give. It is never counted as zero. */
#define UNKNOWN INT64_C(-1)

/* How far ahead of the server's clock a record may reach. */
#define FUTURE_MAX_MS DAY_MS

#define WHOLE_CARD INT64_C(1000)
#define LEASE_MILLICARDS_MAX (1000000 * WHOLE_CARD)
#define SAMPLE_MEMORY_MAX_MIB (INT64_C(1) << 24)
#define REQUEST_TOKENS_MAX INT64_C(1000000000000)

typedef enum {
    RECORD_HOLD = 1, /* an agent saw a session hold a share of one device */
    RECORD_SAMPLE,   /* and what that session did on it */
    RECORD_LEASE,    /* the scheduler's side declares that a session held cards */
    RECORD_REQUEST,  /* the final token counts of one request */
    RECORD_ZONE,     /* a tenant's time zone, from then on */
} RecordType;

/* Text is borrowed, and never NULL in the fields of the record's type. */
typedef struct {
    RecordType type;
    const char *owner;   /* empty if nobody is known */
    const char *session; /* of a request: its id */
    const char *sku;
    union {
        const char *device; /* hold, sample */
        const char *source; /* request: the scope within which its id is unique */
        const char *zone;
    };
    const char *api_key; /* request: the key's id, or empty */
    Range span;          /* an open lease ends NEVER_MS; a request or a zone ends as it starts */
    union {
        struct {                /* hold, lease, zone */
            int64_t millicards; /* thousandths of a card */
            int64_t revision;   /* of one lease or zone, the highest stands */
        };
        struct { /* sample; each may be UNKNOWN */
            int64_t memory_mib;
            int64_t sm_active_millicards;
            int64_t busy_millicards;
        };
        int64_t tokens[TOKEN_KINDS];
    };
} Record;

/* The time that a record speaks of: its span, and at least the millisecond at which it starts. */
Range record_covers(const Record *record);

/* Whether two records of one type say the same. */
bool record_equal(const Record *left, const Record *right);

/* A record is written as its difference from the one before. This stands before the first. */
Record record_origin(const char *owner, int64_t base_ms);

void record_encode(GByteArray *out, const Record *previous, const Record *record);

/* Replaces *record, the previous one, by the next. A value out of range breaks the reader. */
void record_decode(WireReader *reader, GStringChunk *strings, Record *record);
