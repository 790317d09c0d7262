/* CloudEvents in JSON: one, a list of them, or one to a line. LiteLLM's records are read as such.
 */
#pragma once

#include "format/input_file.h"
#include "metering/ingest/event.h"

/* Why events are refused. These names are stored. */
#define PROBLEM_NOT_JSON "not_json"
#define PROBLEM_NOT_AN_EVENT "not_an_event"
#define PROBLEM_MISSING_FIELD "missing_field"
#define PROBLEM_INVALID_FIELD "invalid_field"
#define PROBLEM_EVENT_TOO_LARGE "event_too_large"
#define PROBLEM_TOO_MANY_EVENTS "too_many_events"
#define PROBLEM_BODY_TOO_LARGE "body_too_large"
#define PROBLEM_TOO_MANY_INVALID "too_many_invalid"
#define PROBLEM_SUM_TOO_LARGE "sum_too_large"

typedef struct {
    const char *problem;
    int64_t number;                    /* of the CloudEvent; 0 for a fault of the whole file */
    const char *field;                 /* this and the next three are empty where unknown */
    const char *source, *id, *subject; /* only if they are valid names */
    const char *detail;                /* may quote the event's data, so it is never stored */
} InvalidEvent;

typedef struct {
    /* Set by the caller. */
    const GArray *feeds; /* of MeterFeed */
    int64_t now_ms;
    int64_t count_max;  /* 0 for no limit */
    bool keeps_valid;   /* an invalid event is left out, and does not refuse the others. A record of
                           LiteLLM's turns it on, since LiteLLM never sends a batch again. */
    Digest network_key; /* see caller_network.h */
    /* Filled by the reader. */
    GArray *events;  /* of Event */
    GArray *invalid; /* of InvalidEvent */
    int64_t count;   /* of CloudEvents, valid or not, as far as they could be told apart */
    bool is_refused; /* then `events` is empty, and `invalid` has only the reason */
    GStringChunk *strings;
} Events;

/* Fails if the file is refused as a whole. Clear the events afterwards, whatever the result. */
MUST_USE bool event_file_read(Events *events, const InputFile *file, GError **error);

/* In place of event_file_read(), for a body that has no text to read. */
void events_start_refused(Events *events, int64_t now_ms, const char *problem);

/* Refuses all the events that were read, for a fault that no single one has. */
void events_refuse(Events *events, const char *problem);

/* How many CloudEvents are not to be stored. */
int64_t events_count_refused(const Events *events);

#define REFUSAL_WHOLE "refused"
#define REFUSAL_PARTIAL "partial"
const char *events_refusal_outcome(const Events *events);

void events_clear(Events *events);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Events, events_clear)
