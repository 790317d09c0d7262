#include "server/api/cloud_events.h"

#include "metering/ingest/events_call.h"
#include "platform/kernel/operation.h"
#include "server/api/event_body.h"
#include "server/api/problem.h"
#include "server/api/shared.h"

#include <jansson.h>

enum {
    EVENTS_PER_REQUEST_MAX = 500000
};

/* The query was checked against the operation's parameters when the request was admitted. */
static bool keeps_valid(const Request *request)
{
    Argument argument = {{.type = PARAMETER_SWITCH}};
    for (guint i = 0; i + 1 < request->query->len; i += 2)
        if (text_choose(request->query->pdata[i], (const char *[]){"keep-valid", NULL}) == 0)
            IGNORE_RESULT(argument_set(&argument, "", request->query->pdata[i + 1], NULL));
    g_free(argument.text);
    return argument.is_on;
}

static bool read_text(Context *context, GBytes *text, Events *events, GError **error)
{
    return events_of_file(context, &(InputFile){.name = "the body", .content = text}, events,
                          error);
}

static bool read_body(Context *context, const Request *request, GBytes *body,
                      Submission *submission, GError **error)
{
    g_autoptr(GBytes) text = event_body_structured(request, body, true);
    if (!read_text(context, text, &submission->events, error))
        return false;
    g_autoptr(GBytes) with_quotes = event_body_structured(request, body, false);
    if (text != body && !g_bytes_equal(text, with_quotes) &&
        read_text(context, with_quotes, &submission->with_quotes, NULL))
        submission->delivery.with_quotes = &submission->with_quotes;
    return true;
}

Submission *submission_read(Context *context, const Request *request)
{
    Submission *submission = g_new(Submission, 1);
    *submission =
        (Submission){{.count_max = EVENTS_PER_REQUEST_MAX, .keeps_valid = keeps_valid(request)},
                     .delivery = {&submission->events, request->actor},
                     ((const Api *)request->server_data)->metrics};
    g_autoptr(GError) error = NULL;
    g_autoptr(GBytes) body = event_body_unpack(request, &error);
    if (!body)
        events_start_refused(&submission->events, context->now_ms,
                             error->code == ERROR_LIMIT ? PROBLEM_BODY_TOO_LARGE
                                                        : PROBLEM_NOT_JSON);
    else if (read_body(context, request, body, submission, &error))
        return submission;
    if (submission->events.is_refused) {
        error->code = ERROR_USAGE; /* Clients of this route know a bad event by the status 400. */
        submission->refusal = g_steal_pointer(&error);
    } else {
        submission->reply = problem_of_error(error);
    }
    return submission;
}

void submission_free(Submission *submission)
{
    events_clear(&submission->events);
    events_clear(&submission->with_quotes);
    g_clear_error(&submission->refusal);
    g_free(submission);
}

static const char *text_or_null(const char *text)
{
    return *text ? text : NULL;
}

static Reply list_invalid(const Events *events)
{
    json_t *rows = json_array();
    for (guint i = 0; i < events->invalid->len; i++) {
        const InvalidEvent *invalid = &g_array_index(events->invalid, InvalidEvent, i);
        g_autofree char *detail = g_utf8_make_valid(invalid->detail, -1);
        json_array_append_new(
            rows,
            json_pack("{sI ss? ss? ss ss? ss}", "position", (json_int_t)invalid->number, "source",
                      text_or_null(invalid->source), "id", text_or_null(invalid->id), "problem",
                      invalid->problem, "field", text_or_null(invalid->field), "detail", detail));
    }
    json_int_t refused = events_count_refused(events);
    json_auto_t *body =
        json_pack("{sI sI so ss}", "accepted", (json_int_t)events->count - refused, "refused",
                  refused, "data", rows, "state", refused > 0 ? STATE_NEEDS_ATTENTION : STATE_DONE);
    return (Reply){200, "application/json", .text = json_dumps(body, 0)};
}

/* A refusal is answered as such even if it could not be recorded. */
static void conclude(Submission *submission, const GError *failure)
{
    const Events *events = &submission->events;
    if (events->is_refused || (!failure && events->invalid->len > 0))
        metrics_count_refusal(submission->metrics, events_refusal_outcome(events),
                              events_count_refused(events));
    submission->reply = submission->refusal   ? problem_of_error(submission->refusal)
                        : failure             ? problem_of_error(failure)
                        : events->keeps_valid ? list_invalid(events)
                                              : (Reply){204, .constant = ""};
}

/* False, with no reply given, if one of several makes a sum overflow. */
static bool store_together(Context *context, Submission *const *submissions, size_t count)
{
    Delivery *deliveries[SUBMISSIONS_PER_GROUP_MAX] = {0};
    for (size_t i = 0; i < count; i++)
        deliveries[i] = &submissions[i]->delivery;
    g_autoptr(GError) error = NULL;
    if (!events_store(context, deliveries, count, &error) && error->code == ERROR_LIMIT) {
        if (count > 1)
            return false;
        events_refuse(&submissions[0]->events, PROBLEM_SUM_TOO_LARGE);
        IGNORE_RESULT(events_store(context, deliveries, 1, NULL));
    }
    for (size_t i = 0; i < count; i++)
        conclude(submissions[i], error);
    return true;
}

/* A signed batch names one sender, so each sender's make a group. */
void submissions_store(Context *context, Submission *const *submissions, size_t count)
{
    g_assert(count <= SUBMISSIONS_PER_GROUP_MAX);
    for (size_t first = 0; first < count; first++) {
        if (submissions[first]->reply.status)
            continue;
        Submission *group[SUBMISSIONS_PER_GROUP_MAX];
        size_t size = 0;
        for (size_t i = first; i < count; i++)
            if (!submissions[i]->reply.status &&
                text_equal(submissions[i]->delivery.sender, submissions[first]->delivery.sender))
                group[size++] = submissions[i];
        if (!store_together(context, group, size))
            for (size_t i = 0; i < size; i++)
                store_together(context, &group[i], 1);
    }
}
