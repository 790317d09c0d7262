#include "metering/ingest/sender_clocks_flow.h"

#include "metering/ingest/sender_clocks_sql.h"
#include "record/record.h"

typedef struct {
    SenderClock clock; /* has no source until the request has been observed */
    int64_t newest_ms;
} Sender;

void sender_clocks_observe(Store *store, const GPtrArray *events, int64_t arrived_ms)
{
    g_autoptr(GHashTable) senders = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    for (guint i = 0; i < events->len; i++) {
        const Record *event = events->pdata[i];
        Sender *sender = g_hash_table_lookup(senders, event_source(event));
        if (!sender)
            g_hash_table_insert(senders, (char *)event_source(event), sender = g_new0(Sender, 1));
        sender->newest_ms = MAX(sender->newest_ms, event->span.from_ms);
    }
    for (guint i = 0; i < events->len; i++) {
        Record *event = events->pdata[i];
        Sender *sender = g_hash_table_lookup(senders, event_source(event));
        if (!sender->clock.source) {
            sender->clock = store_get_sender_clock(store, event_source(event));
            if (sender_clock_observe(&sender->clock, sender->newest_ms, arrived_ms))
                store_put_sender_clock(store, &sender->clock);
        }
        event_set_skew(event, sender_clock_event_skew_ms(&sender->clock, event->span.from_ms,
                                                         sender->newest_ms, arrived_ms));
    }
}
