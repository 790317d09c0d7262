/* The route of CloudEvents. One thread reads a request's events, and another stores those of
 * several requests in one transaction. */
#pragma once

#include "metering/ingest/events_flow.h"
#include "server/api/http.h"
#include "server/api/metrics.h"

enum {
    SUBMISSIONS_PER_GROUP_MAX = 64
};

typedef struct {
    Events events;
    Events with_quotes; /* see Delivery */
    Delivery delivery;
    Metrics *metrics;
    GError *refusal; /* why all its events are refused, or NULL; the writer records that */
    Reply reply;     /* has a status once nothing is left to store */
} Submission;

/* The members of the reply to a request that keeps its valid events, and those of its rows. */
#define KEPT_EVENTS_MEMBERS "accepted:integer refused:integer state:string"
#define INVALID_EVENT_MEMBERS                                                                      \
    "position:integer source:string id:string problem:string field:string detail:string"

/* Takes structured mode, and binary mode, whose attributes are headers. */
Submission *submission_read(Context *context, const Request *request);
void submission_free(Submission *submission);

/* Stores the events and the refusals, and sets each submission's reply. */
void submissions_store(Context *context, Submission *const *submissions, size_t count);
