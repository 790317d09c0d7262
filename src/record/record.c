/* The encoding predicts each record from the ones before it, and spells out only the fields that
 * differ. A record of the same type is predicted to start where the last one ended, and otherwise
 * to repeat it. So a 10-second sample that follows another, and whose memory alone rose by 8 MiB,
 * takes 3 bytes: its type, a mask with the memory's bit, and +8.
 *
 * One table, `layouts`, gives each type's fields. It drives encoding, decoding, range checks,
 * comparison and copying. */
#include "record/record.h"

#include "model/name.h"

typedef enum {
    FIELD_END,
    FIELD_TEXT,
    FIELD_NUMBER,
    FIELD_START,
    FIELD_DURATION,
} FieldKind;

/* A text field is predicted by the last field with the same name, even in another type. */
typedef enum {
    NAME_SESSION,
    NAME_SKU,
    NAME_DEVICE,
    NAME_WHOLE,
    NAME_LEASE,
    NAME_CLUSTER,
    NAME_JOB,
    NAME_GPUS,
    NAME_NODE,
    NAME_SOURCE,
    NAME_API_KEY,
    NAME_NETWORK,
    NAME_METER,
    NAME_ZONE,
    NAME_TENANT,
    NAME_LABELS,
    NAME_SPLIT,
    NAME_REASON,
} TextName;

G_STATIC_ASSERT(NAME_REASON + 1 == RECORD_TEXT_FIELDS);

/* An import keeps one of these in memory for each row of its file. */
G_STATIC_ASSERT(sizeof(LeaseRecord) <= 144);
G_STATIC_ASSERT(sizeof(Record) <= 184);

typedef struct {
    FieldKind kind;
    size_t offset;
    int64_t minimum, maximum; /* of text: its length */
    TextName name;
    int64_t version;       /* of the format that added it, or 0 if that was the first */
    int64_t first_maximum; /* if not 0, that version added only the numbers above this one */
} Field;

enum {
    FIELDS_MAX = 21,
    OPEN_DURATION = -1
};

// clang-format off
#define TEXT(member, name, ...) {FIELD_TEXT, offsetof(Record, member), 1, NAME_BYTES_MAX, name, __VA_ARGS__}
#define OPTIONAL_TEXT(member, name, ...) {FIELD_TEXT, offsetof(Record, member), 0, NAME_BYTES_MAX, name, __VA_ARGS__}
#define NUMBER(member, least, most, ...) {FIELD_NUMBER, offsetof(Record, member), least, most, __VA_ARGS__}
#define START {FIELD_START, 0, INSTANT_MIN_MS, INSTANT_MAX_MS}
#define DURATION(least) {FIELD_DURATION, 0, least, INSTANT_MAX_MS - INSTANT_MIN_MS}
#define SESSION TEXT(session, NAME_SESSION)
#define SKU TEXT(sku, NAME_SKU)
#define LABELS(member) {FIELD_TEXT, offsetof(Record, member), 0, LABELS_BYTES_MAX, NAME_LABELS, .version = 2}
#define SKEW(member) NUMBER(member, -INSTANT_MAX_MS, FUTURE_MAX_MS, .version = 2)
#define TOKENS(member) NUMBER(member, 0, REQUEST_TOKENS_MAX)

/* Each type's fields in the order of their bits. Those that change most often come first,
 * which keeps the mask to one byte. A field that a later version adds goes last, and is never
 * written while it is 0 or empty. A later type needs one such field that it always writes. */
static const Field layouts[][FIELDS_MAX] = {
    [RECORD_ALLOCATION] = {
        START, DURATION(1), SESSION, SKU,
        TEXT(allocation.device, NAME_DEVICE),
        NUMBER(allocation.milligpus, 0, WHOLE_GPU),
        OPTIONAL_TEXT(allocation.job, NAME_JOB),
        OPTIONAL_TEXT(allocation.cluster, NAME_CLUSTER),
        OPTIONAL_TEXT(allocation.lease, NAME_LEASE),
        OPTIONAL_TEXT(allocation.whole, NAME_WHOLE),
        LABELS(allocation.labels)},
    [RECORD_SAMPLE] = {
        START, DURATION(1),
        NUMBER(sample.memory_mib, UNKNOWN, SAMPLE_MEMORY_MAX_MIB),
        NUMBER(sample.sm_active_milligpus, UNKNOWN, WHOLE_GPU),
        NUMBER(sample.busy_milligpus, UNKNOWN, WHOLE_GPU)},
    [RECORD_LEASE] = {
        START, DURATION(OPEN_DURATION), SESSION, SKU,
        NUMBER(lease.milligpus, 0, LEASE_MILLIGPUS_MAX),
        NUMBER(lease.revision, 0, INT32_MAX),
        OPTIONAL_TEXT(lease.job, NAME_JOB),
        NUMBER(lease.job_state, JOB_NONE, JOB_ENDED),
        NUMBER(lease.suspended_ms, 0, INSTANT_MAX_MS - INSTANT_MIN_MS),
        OPTIONAL_TEXT(lease.cluster, NAME_CLUSTER),
        OPTIONAL_TEXT(lease.node, NAME_NODE),
        {FIELD_TEXT, offsetof(Record, lease.gpus), 0, LONG_NAME_BYTES_MAX, NAME_GPUS},
        LABELS(lease.labels),
        NUMBER(lease.resources[RESOURCE_CPU], 0, RESOURCE_STEPS_MAX, .version = 2),
        NUMBER(lease.resources[RESOURCE_RAM], 0, RESOURCE_STEPS_MAX, .version = 2),
        NUMBER(lease.resources[RESOURCE_STORAGE], 0, RESOURCE_STEPS_MAX, .version = 2)},
    [RECORD_REQUEST] = {
        START, SESSION,
        TOKENS(request.tokens[TOKENS_INPUT]),
        TOKENS(request.tokens[TOKENS_OUTPUT]),
        TOKENS(request.tokens[TOKENS_CACHE_READ]),
        TOKENS(request.tokens[TOKENS_CACHE_WRITE]),
        OPTIONAL_TEXT(request.api_key, NAME_API_KEY),
        SKU,
        TEXT(request.source, NAME_SOURCE),
        NUMBER(request.dialect, DIALECT_NONE, DIALECT_TOTAL, .version = 2, .first_maximum = DIALECT_TYPED),
        NUMBER(request.needs_mapping, 0, 1),
        NUMBER(request.parts[PART_REASONING], 0, REQUEST_TOKENS_MAX, .version = 2),
        NUMBER(request.parts[PART_AUDIO_INPUT], 0, REQUEST_TOKENS_MAX, .version = 2),
        NUMBER(request.parts[PART_AUDIO_OUTPUT], 0, REQUEST_TOKENS_MAX, .version = 2),
        NUMBER(request.parts[PART_CACHE_WRITE_1H], 0, REQUEST_TOKENS_MAX, .version = 2),
        NUMBER(request.stated_total, UNKNOWN, REQUEST_TOKENS_MAX, .version = 2),
        OPTIONAL_TEXT(request.network, NAME_NETWORK, .version = 2),
        LABELS(request.labels),
        NUMBER(request.revision, 0, INT32_MAX, .version = 2),
        SKEW(request.skew_ms)},
    [RECORD_ZONE] = {
        START,
        TEXT(zone.name, NAME_ZONE),
        NUMBER(zone.revision, 1, INT32_MAX)},
    [RECORD_FAULT] = {
        START, DURATION(1),
        TEXT(fault.device, NAME_DEVICE),
        NUMBER(fault.kind, FAULT_XID, FAULT_RESET),
        NUMBER(fault.xid, 0, INT32_MAX)},
    [RECORD_MAPPING] = {
        START,
        OPTIONAL_TEXT(mapping.tenant, NAME_TENANT),
        OPTIONAL_TEXT(mapping.cluster, NAME_CLUSTER),
        NUMBER(mapping.revision, 0, INT32_MAX),
        {FIELD_TEXT, offsetof(Record, mapping.split), 0, LONG_NAME_BYTES_MAX, NAME_SPLIT, .version = 2}},
    [RECORD_ASSIGNMENT] = {
        START, SESSION,
        NUMBER(assignment.revision, 0, INT32_MAX)},
    [RECORD_QUANTITY] = {
        START, SESSION,
        NUMBER(quantity.steps, 0, QUANTITY_STEPS_MAX),
        TEXT(quantity.meter, NAME_METER),
        OPTIONAL_TEXT(quantity.api_key, NAME_API_KEY),
        SKU,
        TEXT(quantity.source, NAME_SOURCE),
        NUMBER(quantity.needs_mapping, 0, 1),
        LABELS(quantity.labels),
        NUMBER(quantity.revision, 0, INT32_MAX, .version = 2),
        SKEW(quantity.skew_ms)},
    [RECORD_COUNTER] = {
        START,
        TOKENS(counter.tokens[TOKENS_INPUT]),
        TOKENS(counter.tokens[TOKENS_OUTPUT]),
        TOKENS(counter.tokens[TOKENS_CACHE_READ]),
        SESSION, SKU,
        TEXT(counter.server, NAME_DEVICE),
        OPTIONAL_TEXT(counter.cluster, NAME_CLUSTER)},
    [RECORD_TOTAL] = {
        START,
        NUMBER(total.steps, 0, INT64_MAX),
        NUMBER(total.weight, 0, INT64_MAX),
        TEXT(total.meter, NAME_METER),
        SKU},
    [RECORD_RETRACTION] = {
        START,
        NUMBER(retraction.run, INT64_MIN, INT64_MAX),
        OPTIONAL_TEXT(session, NAME_SESSION),
        OPTIONAL_TEXT(retraction.source, NAME_SOURCE),
        TEXT(retraction.reason, NAME_REASON, .version = 2)},
    [RECORD_LABELS] = {
        START,
        LABELS(labels.labels),
        NUMBER(labels.revision, 1, INT32_MAX, .version = 2)},
};

/* A sample has these from its allocation, and never encodes them. */
static const Field sample_texts[] = {SESSION, SKU, TEXT(sample.device, NAME_DEVICE), {FIELD_END}};
// clang-format on

/* The fields among which a type has all of its text, apart from the owner. */
static const Field *texts_of(RecordType type)
{
    return type == RECORD_SAMPLE ? sample_texts : layouts[type];
}

static const char *get_text(const Record *record, const Field *field)
{
    return *(const char *const *)((const char *)record + field->offset);
}

static const char **text_slot(Record *record, const Field *field)
{
    return (const char **)((char *)record + field->offset);
}

static int64_t get_number(const Record *record, const Field *field)
{
    if (field->kind == FIELD_START)
        return record->span.from_ms;
    if (field->kind == FIELD_DURATION)
        return record->span.to_ms == NEVER_MS ? OPEN_DURATION
                                              : record->span.to_ms - record->span.from_ms;
    return *(const int64_t *)((const char *)record + field->offset);
}

static Range span_of(int64_t from_ms, int64_t duration_ms)
{
    return (Range){from_ms, duration_ms == OPEN_DURATION ? NEVER_MS : from_ms + duration_ms};
}

static const Field duration_field = {.kind = FIELD_DURATION};

static void set_number(Record *record, const Field *field, int64_t value)
{
    if (field->kind == FIELD_START)
        record->span = span_of(value, get_number(record, &duration_field));
    else if (field->kind == FIELD_DURATION)
        record->span = span_of(record->span.from_ms, value);
    else
        *(int64_t *)((char *)record + field->offset) = value;
}

static bool differs(const Record *left, const Record *right, const Field *field)
{
    if (field->kind == FIELD_TEXT)
        return !text_equal(get_text(left, field), get_text(right, field));
    return get_number(left, field) != get_number(right, field);
}

static uint64_t differing_fields(const Record *left, const Record *right)
{
    uint64_t mask = 0;
    for (int bit = 0; layouts[left->type][bit].kind; bit++)
        mask |= (uint64_t)differs(left, right, &layouts[left->type][bit]) << bit;
    return mask;
}

const char *event_source(const Record *event)
{
    return event->type == RECORD_REQUEST    ? event->request.source
           : event->type == RECORD_QUANTITY ? event->quantity.source
                                            : event->counter.server;
}

const char *event_api_key(const Record *event)
{
    return event->type == RECORD_REQUEST    ? event->request.api_key
           : event->type == RECORD_QUANTITY ? event->quantity.api_key
                                            : "";
}

bool event_needs_mapping(const Record *event)
{
    return event->type == RECORD_REQUEST
               ? event->request.needs_mapping
               : event->type == RECORD_QUANTITY && event->quantity.needs_mapping;
}

int64_t event_tokens(const Record *event, int kind)
{
    return event->type == RECORD_REQUEST   ? event->request.tokens[kind]
           : event->type == RECORD_COUNTER ? event->counter.tokens[kind]
                                           : 0;
}

int64_t event_token_part(const Record *event, int part)
{
    return event->type == RECORD_REQUEST ? event->request.parts[part] : 0;
}

const char *event_network(const Record *event)
{
    return event->type == RECORD_REQUEST ? event->request.network : "";
}

int64_t event_happened_ms(const Record *event)
{
    return event->span.from_ms - (event->type == RECORD_REQUEST    ? event->request.skew_ms
                                  : event->type == RECORD_QUANTITY ? event->quantity.skew_ms
                                                                   : 0);
}

void event_set_skew(Record *event, int64_t skew_ms)
{
    *(event->type == RECORD_REQUEST ? &event->request.skew_ms : &event->quantity.skew_ms) = skew_ms;
}

int64_t event_revision(const Record *event)
{
    return event->type == RECORD_REQUEST    ? event->request.revision
           : event->type == RECORD_QUANTITY ? event->quantity.revision
                                            : 0;
}

const char *record_labels(const Record *record)
{
    switch (record->type) {
    case RECORD_ALLOCATION:
        return record->allocation.labels;
    case RECORD_LEASE:
        return record->lease.labels;
    case RECORD_REQUEST:
        return record->request.labels;
    case RECORD_QUANTITY:
        return record->quantity.labels;
    case RECORD_LABELS:
        return record->labels.labels;
    default:
        return "";
    }
}

char *event_labels(const Record *event)
{
    return labels_with_api_key(record_labels(event), event_api_key(event));
}

void event_set_labels(Record *event, const char *labels, int64_t revision)
{
    g_assert(event->type == RECORD_REQUEST || event->type == RECORD_QUANTITY);
    bool is_request = event->type == RECORD_REQUEST;
    *(is_request ? &event->request.labels : &event->quantity.labels) = labels;
    *(is_request ? &event->request.revision : &event->quantity.revision) = revision;
}

bool request_parts_fit(const RequestRecord *request)
{
    int64_t in_parts[TOKEN_KINDS] = {0};
    for (int part = 0; part < TOKEN_PARTS; part++) {
        int kind = token_part_kind(part);
        in_parts[kind] += request->parts[part];
        if (in_parts[kind] > request->tokens[kind])
            return false;
    }
    return true;
}

const char *record_device(const Record *record)
{
    switch (record->type) {
    case RECORD_ALLOCATION:
        return record->allocation.device;
    case RECORD_SAMPLE:
        return record->sample.device;
    case RECORD_FAULT:
        return record->fault.device;
    case RECORD_COUNTER:
        return record->counter.server;
    default:
        g_assert_not_reached();
    }
}

/* With no `texts`, all text is empty. */
static void fill(Record *record, RecordType type, const char *owner, int64_t instant_ms,
                 const char *const *texts)
{
    memset(record, 0, sizeof *record);
    record->type = type;
    record->owner = owner;
    record->session = record->sku = "";
    record->span = (Range){instant_ms, instant_ms};
    for (const Field *field = texts_of(type); field->kind; field++)
        if (field->kind == FIELD_TEXT)
            *text_slot(record, field) = texts ? texts[field->name] : "";
}

Record record_at(RecordType type, const char *owner, int64_t instant_ms)
{
    Record record;
    fill(&record, type, owner, instant_ms, NULL);
    return record;
}

Record record_blank(RecordType type)
{
    return record_at(type, "", 0);
}

Record record_with_text_in(const Record *record, GStringChunk *strings)
{
    Record copy = *record;
    copy.session = copy.sku = "";
    copy.owner = g_string_chunk_insert_const(strings, record->owner);
    for (const Field *field = texts_of(record->type); field->kind; field++) {
        if (field->kind != FIELD_TEXT)
            continue;
        const char *text = get_text(record, field);
        /* Sessions and jobs seldom repeat, so an index of them would only take memory. */
        bool is_rare = field->name == NAME_SESSION || field->name == NAME_JOB;
        *text_slot(&copy, field) = !*text    ? ""
                                   : is_rare ? g_string_chunk_insert(strings, text)
                                             : g_string_chunk_insert_const(strings, text);
    }
    return copy;
}

AllocationRecord allocation_with_text_in(const AllocationRecord *allocation, GStringChunk *strings)
{
    return record_with_text_in(&(Record){.allocation = *allocation}, strings).allocation;
}

bool record_equal(const Record *left, const Record *right)
{
    g_assert(left->type == right->type);
    return text_equal(left->owner, right->owner) && differing_fields(left, right) == 0;
}

bool allocation_equal_apart_from_time(const AllocationRecord *left, const AllocationRecord *right)
{
    Record moved = {.allocation = *right};
    moved.span = left->span;
    return record_equal(&(Record){.allocation = *left}, &moved);
}

int record_compare_readings(const Record *left, const Record *right)
{
    int order = strcmp(left->owner, right->owner);
    order = order ? order : strcmp(left->session, right->session);
    order = order ? order : strcmp(record_device(left), record_device(right));
    return order ? order : compare_int64(left->span.from_ms, right->span.from_ms);
}

int allocation_compare(const AllocationRecord *left, const AllocationRecord *right)
{
    return record_compare_readings(&(Record){.allocation = *left}, &(Record){.allocation = *right});
}

RecordStream record_stream_start(const char *owner, int64_t base_ms)
{
    RecordStream stream = {.last = {.owner = owner, .span = {base_ms, base_ms}}, .version = 1};
    for (int name = 0; name < RECORD_TEXT_FIELDS; name++)
        stream.texts[name] = "";
    return stream;
}

/* Turns the last record into the prediction of the next, which has this type. */
static void predict(RecordStream *stream, RecordType type)
{
    Record *last = &stream->last;
    if (type != last->type)
        fill(last, type, last->owner, last->span.from_ms, stream->texts);
    else if (last->span.to_ms != NEVER_MS)
        last->span = span_of(last->span.to_ms, get_number(last, &duration_field));
}

static void set_text(RecordStream *stream, const Field *field, const char *text)
{
    *text_slot(&stream->last, field) = stream->texts[field->name] = text;
}

/* Call it for each field that is written, once the stream's last record has its value. */
static void require_version(RecordStream *stream, const Field *field)
{
    if (!field->first_maximum || get_number(&stream->last, field) > field->first_maximum)
        stream->version = MAX(stream->version, field->version);
}

void record_encode(GByteArray *out, RecordStream *stream, const Record *record)
{
    predict(stream, record->type);
    uint64_t mask = differing_fields(record, &stream->last);
    wire_put_unsigned(out, record->type);
    wire_put_unsigned(out, mask);
    for (const Field *field = layouts[record->type]; mask; field++, mask >>= 1) {
        if (mask & 1 && field->kind == FIELD_TEXT) {
            wire_put_text(out, get_text(record, field));
            set_text(stream, field, get_text(record, field));
        } else if (mask & 1) {
            wire_put_signed(out, get_number(record, field) - get_number(&stream->last, field));
            set_number(&stream->last, field, get_number(record, field));
        }
        if (mask & 1)
            require_version(stream, field);
    }
}

/* This and decode_number() refuse a field that is spelled out but equals its prediction, so that a
 * record has only one encoding. */
static bool decode_text(WireReader *reader, GStringChunk *strings, RecordStream *stream,
                        const Field *field, bool spelled)
{
    const char *predicted = get_text(&stream->last, field), *text = predicted;
    if (spelled) {
        text = wire_take_long_text(reader, strings, (size_t)field->maximum);
        set_text(stream, field, text);
        if (field->name == NAME_LABELS && !labels_are_valid(text))
            return false;
    }
    return !(spelled && text_equal(text, predicted)) && (field->minimum == 0 || *text);
}

static bool decode_number(WireReader *reader, Record *record, const Field *field, bool spelled)
{
    int64_t change = spelled ? wire_take_signed(reader) : 0;
    Wide value = (Wide)get_number(record, field) + change;
    if ((spelled && change == 0) || value < field->minimum || value > field->maximum)
        return false;
    set_number(record, field, (int64_t)value);
    return true;
}

static bool fields_agree(const Record *record)
{
    if (record->type == RECORD_MAPPING)
        return !*record->mapping.split ||
               split_is_valid(record->mapping.split, record->mapping.tenant);
    return record->type != RECORD_REQUEST || request_parts_fit(&record->request);
}

void record_decode(WireReader *reader, GStringChunk *strings, RecordStream *stream)
{
    int64_t type = wire_take_unsigned(reader);
    int64_t mask = wire_take_unsigned(reader);
    if (type < RECORD_ALLOCATION || type > RECORD_LABELS) {
        wire_break(reader);
        return;
    }
    predict(stream, (RecordType)type);
    bool valid = true;
    for (const Field *field = layouts[type]; valid && field->kind; field++, mask >>= 1) {
        valid = field->kind == FIELD_TEXT ? decode_text(reader, strings, stream, field, mask & 1)
                                          : decode_number(reader, &stream->last, field, mask & 1);
        if (mask & 1)
            require_version(stream, field);
    }
    if (!valid || mask != 0 || !fields_agree(&stream->last))
        wire_break(reader);
}
