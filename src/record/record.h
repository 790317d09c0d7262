/* Records: the units of evidence. docs/batch-format.md specifies their encoding.
 *
 * Each kind of record has a struct of its own, such as LeaseRecord. A Record holds any one of them,
 * for code that handles a whole batch. Text is borrowed, and is never NULL. */
#pragma once

#include "model/labels.h"
#include "model/meters.h"
#include "record/wire.h"

/* A reading that the source could not give. It is never counted as zero. */
#define UNKNOWN INT64_C(-1)

/* How far ahead of the server's clock a record may reach. */
#define FUTURE_MAX_MS DAY_MS

#define WHOLE_GPU INT64_C(1000)
#define LEASE_MILLIGPUS_MAX (1000000 * WHOLE_GPU)
#define SAMPLE_MEMORY_MAX_MIB (INT64_C(1) << 24)
#define REQUEST_TOKENS_MAX INT64_C(1000000000000)
#define QUANTITY_STEPS_MAX INT64_C(10000000000000000)

/* The driver alone uses less than this, and any process uses more. */
#define IDLE_MEMORY_MAX_MIB 256
#define IDLE_ACTIVITY_MAX_MILLIGPUS 9

/* The SKU of a lease that names no model. */
#define UNTYPED_SKU "gpu"
/* The SKU of a lease that was declared with other resources, and no GPUs. */
#define NO_GPU_SKU "(none)"

typedef enum {
    RECORD_ALLOCATION = 1,
    RECORD_SAMPLE,
    RECORD_LEASE,
    RECORD_REQUEST,
    RECORD_ZONE,
    RECORD_FAULT,
    RECORD_MAPPING,
    RECORD_ASSIGNMENT,
    RECORD_QUANTITY,
    RECORD_COUNTER,
    RECORD_TOTAL,
    RECORD_RETRACTION,
    RECORD_LABELS,
} RecordType;

typedef enum {
    JOB_NONE,
    JOB_RUNNING, /* the lease ends where Slurm's account of the job does, so far */
    JOB_ENDED,
} JobState;

typedef enum {
    FAULT_NONE,
    FAULT_XID,
    FAULT_LOST,
    FAULT_HUNG,
    FAULT_RESET, /* of a model server's counters */
} FaultKind;

/* The form in which a request's counts were given. */
typedef enum {
    DIALECT_NONE, /* they were not, and are unknown */
    DIALECT_DISJOINT,
    DIALECT_CHAT,
    DIALECT_RESPONSES,
    DIALECT_ANTHROPIC,
    DIALECT_TYPED,
    DIALECT_GEMINI,
    DIALECT_BEDROCK,
    DIALECT_OLLAMA,
    DIALECT_TOTAL,
} TokenDialect;

/* The fields with which every record starts.
 *
 *   owner    The account, namespace or label that the source names; empty if nobody is known.
 *            Attribution finds the tenant that pays for it.
 *   session  The name under which usage is listed: a session's, or the id of a lease or an event.
 *   sku      The GPU model or language model, as the source names it; see model/sku.h.
 *   span     An open lease ends at NEVER_MS. The record of an instant ends where it starts.
 *
 * A zone, a fault, a mapping, a total and a tenant's labels have an empty session. All of those but
 * the total have an empty SKU, and so has an assignment. */
#define RECORD_HEADER                                                                              \
    RecordType type;                                                                               \
    const char *owner, *session, *sku;                                                             \
    Range span

/* An agent saw a session use a share of one device. */
typedef struct {
    RECORD_HEADER;
    const char *device;
    const char *whole;         /* the GPU that the device is a MIG slice of, or empty */
    const char *lease;         /* the lease id in its container's label, or empty */
    const char *cluster, *job; /* Slurm's; each may be empty */
    int64_t milligpus;         /* thousandths of a GPU */
    const char *labels;        /* its pod's or container's, which no price or budget depends on */
} AllocationRecord;

/* What the session did on the device. It follows its allocation in a batch, and has that
 * allocation's session, SKU and device. Each reading may be UNKNOWN. */
typedef struct {
    RECORD_HEADER;
    const char *device;
    int64_t memory_mib, sm_active_milligpus, busy_milligpus;
} SampleRecord;

/* A scheduler or an operator declares that a session had GPUs. */
typedef struct {
    RECORD_HEADER;
    const char *gpus;          /* the devices that it names, sorted and between commas, or empty */
    const char *node;          /* may be empty */
    const char *cluster, *job; /* Slurm's; each may be empty */
    int64_t milligpus;
    int64_t revision;     /* here and below, the highest revision is the current one */
    int64_t job_state;    /* a JobState */
    int64_t suspended_ms; /* how much longer than its span the job was allocated */
    const char *labels;   /* here and below, as model/labels.h writes them */
    /* In the steps of meters.h. One that was not given is negative until lease_complete(). */
    int64_t resources[RESOURCE_KINDS];
} LeaseRecord;

/* The final token counts of one request to a language model. */
typedef struct {
    RECORD_HEADER;
    const char *source;    /* the scope within which its id is unique */
    const char *api_key;   /* the API key's id, or empty */
    int64_t needs_mapping; /* 1 if only a mapping can give it a tenant */
    int64_t tokens[TOKEN_KINDS];
    int64_t dialect;            /* a TokenDialect */
    int64_t parts[TOKEN_PARTS]; /* each is included in its count */
    /* 0 if nothing is wrong. Else the sender's total, which the counts do not add up to, or UNKNOWN
     * if one of the sender's counts could not be used. */
    int64_t stated_total;
    const char *network; /* a keyed digest of the caller's network, or empty */
    const char *labels;  /* without api_key, which event_labels() adds */
    int64_t revision;    /* above 0 if it gives new labels to an event that is retracted with it */
    int64_t skew_ms;     /* how much later its time is than the moment at which it happened */
} RequestRecord;

/* What one event adds to a meter that the operator defined. */
typedef struct {
    RECORD_HEADER;
    const char *source, *api_key; /* these and needs_mapping are as in a request */
    int64_t needs_mapping;
    const char *meter; /* the meter's key */
    int64_t steps;
    const char *labels; /* this and the rest are as in a request */
    int64_t revision, skew_ms;
} QuantityRecord;

/* How far a model server's token counters rose. */
typedef struct {
    RECORD_HEADER;
    const char *server;
    const char *cluster; /* may be empty */
    int64_t tokens[TOKEN_KINDS];
} CounterRecord;

/* A device failed, or a model server's counters were reset. */
typedef struct {
    RECORD_HEADER;
    const char *device;
    int64_t kind; /* a FaultKind */
    int64_t xid;
} FaultRecord;

/* The owner's time zone from this instant on. */
typedef struct {
    RECORD_HEADER;
    const char *name; /* such as Asia/Shanghai */
    int64_t revision;
} ZoneRecord;

/* Who pays for the owner from this instant on. */
typedef struct {
    RECORD_HEADER;
    const char *tenant;  /* empty for nobody */
    const char *cluster; /* empty for every cluster */
    int64_t revision;
    const char *split; /* see model/split.h; if there is one, `tenant` is its first */
} MappingRecord;

/* The owner pays for all of the session, whoever was seen to use it. No mapping applies. */
typedef struct {
    RECORD_HEADER;
    int64_t revision;
} AssignmentRecord;

/* What the owner was billed for in a UTC day whose evidence has expired. No mapping applies. */
typedef struct {
    RECORD_HEADER;
    const char *meter;     /* the meter's key */
    int64_t steps, weight; /* as in Usage */
} TotalRecord;

/* An operator takes back what the server signed in one run: all of it, or one event. The owner and
 * the SKU are empty. The session is the event's id, or empty for the whole run. */
typedef struct {
    RECORD_HEADER;
    int64_t run;
    const char *source; /* the event's */
    const char *reason;
} RetractionRecord;

/* All the labels of the owner, which is a tenant here. They apply to all of its usage, whenever
 * that was. */
typedef struct {
    RECORD_HEADER;
    const char *labels;
    int64_t revision;
} LabelsRecord;

/* Any record. Its type says which member is valid; the header's fields always are. */
typedef union {
    struct {
        RECORD_HEADER;
    };
    AllocationRecord allocation;
    SampleRecord sample;
    LeaseRecord lease;
    RequestRecord request;
    QuantityRecord quantity;
    CounterRecord counter;
    FaultRecord fault;
    ZoneRecord zone;
    MappingRecord mapping;
    AssignmentRecord assignment;
    TotalRecord total;
    RetractionRecord retraction;
    LabelsRecord labels;
} Record;

/* An event is billed at an instant, to whoever pays for its API key or its owner. A counter with no
 * owner is not an event: it only checks the counts of requests. */
static inline bool record_is_event(const Record *record)
{
    return record->type == RECORD_REQUEST || record->type == RECORD_QUANTITY ||
           (record->type == RECORD_COUNTER && *record->owner);
}

/* Each takes any event, and gives empty text, false or 0 where its kind has no such field. A
 * counter's source is its server. */
const char *event_source(const Record *event);
const char *event_api_key(const Record *event);
bool event_needs_mapping(const Record *event);
int64_t event_tokens(const Record *event, int kind);
int64_t event_token_part(const Record *event, int part);
const char *event_network(const Record *event);
int64_t event_revision(const Record *event);

/* The event's time, corrected for its sender's clock. Limits and detection use it; bills do not. */
int64_t event_happened_ms(const Record *event);

/* The labels that are signed in a record of any type. */
const char *record_labels(const Record *record);

/* An event's labels, with its API key as the label api_key. The caller frees them. */
char *event_labels(const Record *event);

/* Both take a request or a quantity. */
void event_set_skew(Record *event, int64_t skew_ms);
void event_set_labels(Record *event, const char *labels, int64_t revision);

/* Whether each of the four counts is large enough for its parts. */
bool request_parts_fit(const RequestRecord *request);

/* The device of an allocation, a sample or a fault, or the server of a counter. */
const char *record_device(const Record *record);

/* A record of one instant, whose other text is empty and whose numbers are 0. */
Record record_at(RecordType type, const char *owner, int64_t instant_ms);

/* The same, with no owner and no time. */
Record record_blank(RecordType type);

/* A copy whose text lives in `strings`. */
Record record_with_text_in(const Record *record, GStringChunk *strings);
AllocationRecord allocation_with_text_in(const AllocationRecord *allocation, GStringChunk *strings);

/* The span, widened to one millisecond if it has no length. */
static inline Range span_covers(Range span)
{
    return (Range){span.from_ms, MAX(span.to_ms, span.from_ms + 1)};
}

static inline Range record_covers(const Record *record)
{
    return span_covers(record->span);
}

/* Whether two records of one type say the same. */
bool record_equal(const Record *left, const Record *right);
bool allocation_equal_apart_from_time(const AllocationRecord *left, const AllocationRecord *right);

/* The order of an agent's records in a batch: by owner, session, device and start. */
int record_compare_readings(const Record *left, const Record *right);
int allocation_compare(const AllocationRecord *left, const AllocationRecord *right);

enum {
    RECORD_TEXT_FIELDS = 18
};

/* The state of an encoder or a decoder. A record is written as its difference from earlier ones. */
typedef struct {
    Record last; /* as a decoder has it; the owner is the caller's to change */
    const char *texts[RECORD_TEXT_FIELDS]; /* the last value of each text field, in any type */
    int64_t version; /* the lowest version of the format that has all fields written so far */
} RecordStream;

RecordStream record_stream_start(const char *owner, int64_t base_ms);

void record_encode(GByteArray *out, RecordStream *stream, const Record *record);

/* Decodes the next record into stream->last. A value out of range breaks the reader. */
void record_decode(WireReader *reader, GStringChunk *strings, RecordStream *stream);
