#include "metering/ingest/event_file.h"

#include <inttypes.h>

#include "format/json_extent.h"
#include "format/json_repair.h"
#include "metering/ingest/litellm.h"
#include "platform/kernel/json_values.h"

enum {
    EVENT_BYTES_MAX = 1 << 20,
    INVALID_EVENTS_MAX = 10000, /* that can be left out, which bounds the reply */
};

/* Takes the next byte that is not white space, if it is this one. */
static bool skip_to(Slice *rest, char wanted)
{
    while (rest->size > 0 && g_ascii_isspace(*rest->data))
        *rest = (Slice){rest->data + 1, rest->size - 1};
    bool found = rest->size > 0 && *rest->data == wanted;
    if (found)
        *rest = (Slice){rest->data + 1, rest->size - 1};
    return found;
}

static const char *kept_name(Events *events, const json_t *object, const char *path)
{
    g_autofree char *name = member_name(object, path, NULL);
    return name ? g_string_chunk_insert_const(events->strings, name) : "";
}

/* `object` is NULL if the event did not parse. The message of a field's error starts with the
 * field's path, which is ours or a meter's and never the sender's text. */
static InvalidEvent describe_invalid(Events *events, const json_t *object, const char *problem,
                                     const GError *cause)
{
    InvalidEvent invalid = {problem,
                            events->count,
                            "",
                            kept_name(events, object, "source"),
                            kept_name(events, object, "id"),
                            kept_name(events, object, "subject")};
    if (json_is_object(object)) {
        invalid.problem =
            cause->code == ERROR_NOT_FOUND ? PROBLEM_MISSING_FIELD : PROBLEM_INVALID_FIELD;
        invalid.field = g_string_chunk_insert_len(events->strings, cause->message,
                                                  (gssize)strcspn(cause->message, ": "));
    }
    g_autofree char *detail =
        *invalid.id ? g_strdup_printf("event %" PRId64 " (id \"%s\"): %s", invalid.number,
                                      text_excerpt(invalid.id).text, cause->message)
                    : g_strdup_printf("event %" PRId64 ": %s", invalid.number, cause->message);
    invalid.detail = g_string_chunk_insert(events->strings, detail);
    return invalid;
}

/* The first reason for refusing the file is the one that is kept. */
static void refuse(Events *events, InvalidEvent reason)
{
    if (events->is_refused)
        return;
    events->is_refused = true;
    g_array_set_size(events->events, 0);
    g_array_set_size(events->invalid, 0);
    g_array_append_val(events->invalid, reason);
}

/* Takes over `detail`. Returns false, since such a fault also ends the reading. */
static bool refuse_file(Events *events, const char *problem, char *detail)
{
    refuse(events, (InvalidEvent){problem, 0, "", "", "", "",
                                  g_string_chunk_insert(events->strings, detail)});
    g_free(detail);
    return false;
}

static void leave_out(Events *events, InvalidEvent invalid)
{
    if (events->invalid->len < INVALID_EVENTS_MAX)
        g_array_append_val(events->invalid, invalid);
    else
        refuse_file(events, PROBLEM_TOO_MANY_INVALID,
                    g_strdup_printf("more than %d events are invalid; the first is %s",
                                    INVALID_EVENTS_MAX,
                                    g_array_index(events->invalid, InvalidEvent, 0).detail));
}

/* One value of the file. */
typedef struct {
    json_t *value;       /* NULL if it cannot be parsed */
    size_t size;         /* 0 if its end cannot be found */
    const char *problem; /* if it is invalid */
} Item;

/* LiteLLM's record has the prompt and the reply, so only the members that we read are parsed. */
static json_t *parse_litellm_record(Slice text)
{
    g_autoptr(GString) selected = json_object_select(text, litellm_paths);
    json_auto_t *record = selected->len <= EVENT_BYTES_MAX
                              ? json_parse_repaired((Slice){selected->str, selected->len}, NULL)
                              : NULL;
    return litellm_is_record(record) ? json_incref(record) : NULL;
}

static Item parse_item(Slice rest, GError **error)
{
    json_error_t fault;
    json_t *value =
        json_loadb(rest.data, MIN(rest.size, EVENT_BYTES_MAX),
                   JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (value)
        return (Item){value, (size_t)fault.position, PROBLEM_NOT_AN_EVENT};
    Slice text = {rest.data, json_object_extent(rest)};
    value = parse_litellm_record(text);
    if (!value && (fault.position == EVENT_BYTES_MAX || text.size > EVENT_BYTES_MAX)) {
        g_set_error(error, ERROR_DOMAIN, ERROR_INPUT, "it is larger than the limit of 1 MiB");
        return (Item){NULL, text.size, PROBLEM_EVENT_TOO_LARGE};
    }
    if (text.size == 0)
        json_set_syntax_error(error, rest.data, &fault);
    else if (!value)
        value = json_parse_repaired(text, error);
    return (Item){value, text.size, PROBLEM_NOT_JSON};
}

/* Each event is parsed by itself, so that a long list takes little memory. Once the file is
 * refused, the events are only counted. Returns whether the next event can be found. */
static bool read_event(Events *events, Slice *rest)
{
    if (events->count_max && events->count == events->count_max)
        return refuse_file(events, PROBLEM_TOO_MANY_EVENTS,
                           g_strdup_printf("there are more events than the limit of %" PRId64
                                           "; send them in several requests",
                                           events->count_max));
    g_autoptr(GError) cause = NULL;
    Item item = parse_item(*rest, &cause);
    json_auto_t *object = item.value;
    *rest = (Slice){rest->data + item.size, rest->size - item.size};
    events->count++;
    if (litellm_is_record(object)) {
        json_auto_t *record = object;
        events->keeps_valid = true;
        object = litellm_event(record);
        if (!object)
            return true;
    }
    guint records = events->events->len;
    EventReading reading = {events->feeds,  events->now_ms,  events->count,
                            events->events, events->strings, &events->network_key};
    if (!events->is_refused && !(object && event_read(&reading, object, &cause))) {
        g_array_set_size(events->events, records);
        InvalidEvent invalid = describe_invalid(events, object, item.problem, cause);
        if (events->keeps_valid && item.size > 0)
            leave_out(events, invalid);
        else
            refuse(events, invalid);
    }
    return item.size > 0;
}

static bool read_list(Events *events, Slice *rest)
{
    if (skip_to(rest, ']'))
        return true;
    do {
        if (!read_event(events, rest))
            return false;
    } while (skip_to(rest, ','));
    return skip_to(rest, ']') ||
           refuse_file(
               events, PROBLEM_NOT_JSON,
               g_strdup_printf("not JSON: neither , nor ] follows event %" PRId64, events->count));
}

static void read_text(Events *events, Slice rest, const char *name)
{
    if (skip_to(&rest, '\0') || rest.size == 0) {
        refuse_file(events, PROBLEM_NOT_JSON, g_strdup_printf("%s is empty", name));
        return;
    }
    while (rest.size > 0 && (skip_to(&rest, '[') ? read_list : read_event)(events, &rest)) {
        skip_to(&rest, ',');
        skip_to(&rest, '\0');
    }
}

static void start(Events *events)
{
    events->events = g_array_new(false, false, sizeof(Event));
    events->invalid = g_array_new(false, false, sizeof(InvalidEvent));
    events->strings = g_string_chunk_new(4096);
}

void events_start_refused(Events *events, int64_t now_ms, const char *problem)
{
    events->now_ms = now_ms;
    start(events);
    events_refuse(events, problem);
}

bool event_file_read(Events *events, const InputFile *file, GError **error)
{
    start(events);
    g_autoptr(GBytes) text = input_text(file, error);
    if (!text) {
        events_refuse(events, PROBLEM_NOT_JSON);
        return false;
    }
    Slice whole = {g_bytes_get_data(text, NULL), g_bytes_get_size(text)};
    bool kept_valid = events->keeps_valid;
    read_text(events, whole, file->name);
    /* The first of LiteLLM's records came after an invalid one, such as the null that it can send.
     */
    if (events->is_refused && events->keeps_valid && !kept_valid) {
        events->is_refused = false;
        events->count = 0;
        g_array_set_size(events->invalid, 0);
        read_text(events, whole, file->name);
    }
    return !events->is_refused ||
           fail(error, ERROR_INPUT, "%s", g_array_index(events->invalid, InvalidEvent, 0).detail);
}

void events_refuse(Events *events, const char *problem)
{
    refuse_file(events, problem, g_strdup(""));
}

int64_t events_count_refused(const Events *events)
{
    return events->is_refused ? events->count : events->invalid->len;
}

const char *events_refusal_outcome(const Events *events)
{
    return events->is_refused ? REFUSAL_WHOLE : REFUSAL_PARTIAL;
}

void events_clear(Events *events)
{
    g_clear_pointer(&events->events, g_array_unref);
    g_clear_pointer(&events->invalid, g_array_unref);
    g_clear_pointer(&events->strings, g_string_chunk_free);
}
