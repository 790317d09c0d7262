#include "metering/ingest/events_call.h"

#include "metering/ingest/caller_network.h"
#include "metering/live/meters_flow.h"

bool events_of_file(Context *context, const InputFile *file, Events *events, GError **error)
{
    g_autoptr(GArray) feeds = meters_load_feeds(context, error);
    events->feeds = feeds;
    events->now_ms = context->now_ms;
    events->network_key = caller_network_key(&context->signer);
    return feeds &&
           (event_file_read(events, file, error) || fail_within(error, "nothing was stored: "));
}
