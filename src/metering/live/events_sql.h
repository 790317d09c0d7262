/* Events: the duplicate keys that keep each from counting twice, the meters that they feed, and the
 * token counters that check them. */
#pragma once

#include "metering/evidence/evidence.h"
#include "model/meters.h"
#include "platform/db/store.h"
#include "record/record.h"

/* A digest of what a request or a quantity bills, whatever its labels and the form in which its
 * counts were given. */
int64_t event_content_digest(const Record *event);

/* Stores the duplicate key of an event, whose evidence goes into the same transaction. `content` is
 * the sum of its records' digests. An event that gave no time is a repeat of one with any time. */
Seen store_add_duplicate_key(Store *store, const Record *event, int64_t content, bool has_time);

/* Whether that key is stored with this content. */
bool store_has_duplicate_key(Store *store, const Record *event, int64_t content, bool has_time);

/* Rebuilds a duplicate key from evidence, one record at a time. */
void store_restore_duplicate_key(Store *store, const Record *record);

/* The time of the event with this duplicate key. False if there is no such key. */
bool store_get_event_time(Store *store, const char *source, const char *id, int64_t *time_ms);

/* If this event's key has expired, and a later event has taken its id, that event keeps its key. */
void store_drop_duplicate_key(Store *store, const Record *event);

/* An event that was left out, because its id is stored with other content. */
typedef struct {
    const char *source, *id, *content;
    const char *sender;
    int64_t count, last_ms;
} Conflict;

/* Adds the count to that of the same content. */
void store_add_conflict(Store *store, const Conflict *conflict);

/* An array of Conflict in order of source, id and content. */
GArray *store_list_conflicts(Store *store);

/* An array of MeterFeed in order of name. */
GArray *store_list_feeds(Store *store);
void store_add_feed(Store *store, const MeterFeed *feed);
bool store_meter_has_prices(Store *store, const Meter *meter);

/* How far one model's counters that have no owner rose in one UTC day. */
typedef struct {
    int64_t day_ms;
    const char *model;
    int64_t input_tokens; /* with the cached ones */
    int64_t output_tokens;
} CountedTokens;

void store_add_counted_tokens(Store *store, const CountedTokens *tokens);

/* An array of CountedTokens in order of day and model. */
GArray *store_list_counted_tokens(Store *store, Range range);
