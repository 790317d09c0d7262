#include "metering/ingest/event.h"

#include <inttypes.h>

#include "base/written_time.h"
#include "format/json_repair.h"
#include "metering/ingest/caller_network.h"
#include "metering/ingest/token_counts.h"
#include "metering/ingest/token_forms.h"
#include "model/name.h"
#include "platform/kernel/json_values.h"

#define UNKNOWN_MODEL "unknown"
#define BASE64_CHARACTERS G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "+/= \r\n"

/* `fallback` is used for a member that is missing or empty. If it is NULL, that is an error. */
static bool take_name(const EventReading *reading, const json_t *object, const char *path,
                      const char *fallback, const char **name, GError **error)
{
    g_autofree char *text = member_name(object, path, error);
    if (!text)
        return false;
    *name = *text ? g_string_chunk_insert_const(reading->strings, text) : fallback;
    return *name || fail(error, ERROR_NOT_FOUND, "%s is missing", path);
}

static bool take_time(const EventReading *reading, const json_t *object, Event *event,
                      GError **error)
{
    g_autofree char *text = member_name(object, "time", error);
    if (!text)
        return false;
    int64_t time_ms = reading->now_ms;
    WrittenTime written;
    event->has_time = *text;
    if (*text && !(written_time_parse(text, DATE_ORDER_UNSTATED, &written, error) &&
                   written_time_resolve(written, zone_utc(), &time_ms, error)))
        return fail_within(error, "time: \"%s\" ", text_excerpt(text).text);
    event->record.span = (Range){time_ms, time_ms};
    if (time_ms < INSTANT_MIN_MS)
        return fail(error, ERROR_INPUT,
                    "time: \"%s\" is before the year 2000. Send the time of the request, or leave "
                    "the time out to use its arrival",
                    text_excerpt(text).text);
    return time_ms <= reading->now_ms + FUTURE_MAX_MS ||
           fail(error, ERROR_INPUT, "time: \"%s\" is more than a day after the server's time, %s",
                text_excerpt(text).text, instant_format(reading->now_ms, zone_utc()).text);
}

static bool take_api_key(const EventReading *reading, const json_t *object, const json_t *data,
                         RequestRecord *record, GError **error)
{
    static const char *const paths[] = {"api_key_id", "key_id", "api_key", "user_api_key_hash"};
    g_autofree char *key = member_name(object, "apikey", error);
    for (size_t i = 0; key && !*key && i < G_N_ELEMENTS(paths); i++) {
        g_free(key);
        key = member_name(data, paths[i], error);
    }
    g_autofree char *id = key ? api_key_id(key) : NULL;
    record->api_key = id ? g_string_chunk_insert_const(reading->strings, id) : "";
    return id != NULL;
}

static bool put_label(GString *labels, const char *key, const json_t *value, GError **error)
{
    g_autofree char *name = label_name_parse(key, error);
    if (!name)
        return fail_within(error, "data.labels has a member whose name ");
    g_autofree char *text = json_is_string(value) ? g_strstrip(g_strdup(json_string_value(value)))
                            : json_is_null(value)
                                ? g_strdup("")
                                : json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    if (json_is_object(value) || json_is_array(value))
        return fail(error, ERROR_INPUT, "data.labels has a value that is a list or an object");
    return !*text || labels_put(labels, name, text, error) ||
           fail_within(error, "data.labels has a value that ");
}

/* The first release took an event whatever data.labels held. So what cannot be a label is left out
 * and reported, and the usage is kept. */
static bool take_labels(const EventReading *reading, const json_t *data, Event *event)
{
    json_t *object = (json_t *)member_at(data, "labels");
    if (!object)
        return true;
    g_autoptr(GString) labels = g_string_new(NULL);
    if (!json_is_object(object))
        event->label_flaw = "data.labels is not an object of names and values";
    int flaws = 0;
    for (void *next = json_object_iter(object); next && flaws < LABELS_MAX;
         next = json_object_iter_next(object, next)) {
        g_autoptr(GError) error = NULL;
        if (!put_label(labels, json_object_iter_key(next), json_object_iter_value(next), &error) &&
            flaws++ == 0)
            event->label_flaw = g_string_chunk_insert_const(reading->strings, error->message);
    }
    event->record.request.labels = g_string_chunk_insert(reading->strings, labels->str);
    return true;
}

static bool take_quantity(const EventReading *reading, const json_t *data, const MeterFeed *feed,
                          Event event, GError **error)
{
    const RequestRecord request = event.record.request;
    QuantityRecord *record = &event.record.quantity;
    *record = (QuantityRecord){RECORD_QUANTITY,
                               request.owner,
                               request.session,
                               feed->meter->name,
                               request.span,
                               request.source,
                               request.api_key,
                               .meter = feed->meter->key,
                               .labels = request.labels};
    if (!member_quantity(data, feed->value_field, feed->meter, &record->steps, error) ||
        (*feed->sku_field &&
         !take_name(reading, data, feed->sku_field, record->sku, &record->sku, error)))
        return false;
    g_array_append_val(reading->events, event);
    return true;
}

static const char *network_in(const EventReading *reading, const json_t *data)
{
    const char *address = json_string_value(member_at(data, "client_address"));
    return address
               ? g_string_chunk_insert_const(
                     reading->strings, caller_network_digest(reading->network_key, address).text)
               : "";
}

/* What the first release accepted is never refused for a count that it did not read. It is billed
 * as it was then, and reported. `is_metered` says that an operator's meter counts the tokens, as it
 * had to for a form that the first release did not know. */
static bool take_counts(const json_t *data, bool is_metered, Event *event, GError **error)
{
    RequestRecord *request = &event->record.request;
    bool was_accepted = released_counts_read(data, &event->released);
    if (was_accepted && event->released.dialect == DIALECT_NONE && is_metered)
        return true;
    if (token_counts_read(data, request, was_accepted ? NULL : error))
        return true;
    released_counts_apply(&event->released, request);
    request->stated_total = UNKNOWN;
    return was_accepted;
}

/* An event that gives nothing else is kept as a request whose counts are unknown. */
static bool take_data(const EventReading *reading, const char *type, const json_t *data,
                      Event event, GError **error)
{
    guint count = reading->events->len;
    bool feeds_on_tokens = false, feeds_on_a_count = false, feeds_on_other_tokens = false;
    for (guint i = 0; i < reading->feeds->len; i++) {
        const MeterFeed *feed = &g_array_index(reading->feeds, MeterFeed, i);
        if (!text_equal(feed->event_type, type) || !member_at(data, feed->value_field))
            continue;
        if (!take_quantity(reading, data, feed, event, error))
            return false;
        feeds_on_tokens |= text_equal(feed->value_field, "tokens");
        feeds_on_a_count |= token_forms_read_path(feed->value_field);
        feeds_on_other_tokens |= strcasestr(feed->value_field, "token") != NULL;
    }
    bool has_fed = reading->events->len > count;
    if (!feeds_on_tokens && !take_counts(data, feeds_on_a_count, &event, error))
        return false;
    RequestRecord *request = &event.record.request;
    if (request->dialect == DIALECT_NONE && !feeds_on_a_count && !feeds_on_other_tokens &&
        token_counts_are_present(data, has_fed))
        request->stated_total = UNKNOWN;
    if (request->dialect == DIALECT_NONE && !request->stated_total && has_fed)
        return true;
    request->network = network_in(reading, data);
    if (!take_name(reading, data, "model", UNKNOWN_MODEL, &event.record.sku, error))
        return false;
    g_array_append_val(reading->events, event);
    return true;
}

/* Gives a new reference, or NULL if the event has no data. */
static bool data_of(const json_t *object, json_t **data, GError **error)
{
    const json_t *encoded = member_at(object, "data_base64");
    const char *base64 = json_string_value(encoded);
    *data = json_incref((json_t *)member_at(object, "data"));
    if (encoded && (!base64 || base64[strspn(base64, BASE64_CHARACTERS)]))
        return fail(error, ERROR_INPUT, "data_base64 is not text in Base64");
    if (!*data && !text_is_empty(base64)) {
        gsize size = 0;
        g_autofree char *text = (char *)g_base64_decode(base64, &size);
        *data = json_parse_repaired((Slice){text, size}, error);
        if (!*data)
            return fail_within(error, "data: ");
    }
    return !*data || json_is_null(*data) || json_is_object(*data) ||
           fail(error, ERROR_INPUT, "data is not a JSON object");
}

/* What is read here has been the same since 0.3. Some senders write 1.0 as the number 1. */
static bool check_version(const char *version, GError **error)
{
    return g_str_has_prefix(version, "1.") || text_equal(version, "1") ||
           text_equal(version, "0.3") ||
           fail(error, ERROR_INPUT, "specversion: \"%s\" is not a version of CloudEvents; send 1.0",
                text_excerpt(version).text);
}

bool event_read(const EventReading *reading, const json_t *object, GError **error)
{
    Event event = {record_blank(RECORD_REQUEST), .number = reading->number};
    RequestRecord *record = &event.record.request;
    const char *version, *type;
    json_auto_t *data = NULL;
    return (json_is_object(object) || fail(error, ERROR_INPUT, "it is not a JSON object")) &&
           take_name(reading, object, "id", NULL, &record->session, error) &&
           take_name(reading, object, "source", NULL, &record->source, error) &&
           take_name(reading, object, "specversion", NULL, &version, error) &&
           check_version(version, error) &&
           take_name(reading, object, "type", NULL, &type, error) &&
           take_name(reading, object, "subject", NULL, &record->owner, error) &&
           take_time(reading, object, &event, error) && data_of(object, &data, error) &&
           take_api_key(reading, object, data, record, error) &&
           take_labels(reading, data, &event) &&
           (take_data(reading, type, data, event, error) || fail_within(error, "data."));
}

/* Conflicts are stored and compared by this text, so it must not change. */
char *event_describe(const Record *event, bool has_time)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s, %s", event->owner, event->sku);
    if (*event_api_key(event))
        g_string_append_printf(text, ", key %s", event_api_key(event));
    if (has_time)
        g_string_append_printf(text, ", %s", instant_format(event->span.from_ms, zone_utc()).text);
    const Meter *meter =
        event->type == RECORD_QUANTITY ? meter_of_key(event->quantity.meter) : NULL;
    if (meter)
        g_string_append_printf(text, ", %s %s",
                               decimal_format(event->quantity.steps, meter->steps_per_unit, 0).text,
                               meter->name);
    for (int kind = 0; !meter && kind < TOKEN_KINDS; kind++)
        if (event_tokens(event, kind) > 0)
            g_string_append_printf(text, ", %" PRId64 " %s", event_tokens(event, kind),
                                   token_meters[kind].name);
    for (int part = 0; part < TOKEN_PARTS; part++)
        if (event_token_part(event, part) > 0)
            g_string_append_printf(text, ", including %" PRId64 " %s",
                                   event_token_part(event, part), token_part_meters[part].name);
    return g_string_free(text, false);
}
