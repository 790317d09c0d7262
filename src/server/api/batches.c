#include "server/api/batches.h"

#include "metering/nodes/nodes_sql.h"
#include "model/name.h"
#include "record/inventory.h"
#include "server/api/problem.h"

#include <inttypes.h>
#include <jansson.h>

void batches_read_greeting(const Request *request, Arrival *arrival)
{
    const char *clock = request_header(request, CLOCK_HEADER);
    int64_t clock_ms;
    if (clock && decimal_parse(clock, 0, INSTANT_MAX_MS, &clock_ms, NULL))
        arrival->agent_report.skew_ms = clock_ms - arrival->arrived_ms;
    g_autofree char *trouble = g_uri_unescape_string(request_header(request, TROUBLE_HEADER), NULL);
    if (trouble && name_check(trouble, NULL))
        arrival->agent_report.trouble = g_string_chunk_insert(arrival->batch.strings, trouble);
    const char *unread = request_header(request, UNREAD_HEADER);
    if (unread)
        arrival->agent_report.unread = g_string_chunk_insert(arrival->batch.strings, unread);
    const char *inventory = request_header(request, INVENTORY_HEADER);
    if (inventory && strlen(inventory) <= INVENTORY_HEADER_BYTES_MAX && g_str_is_ascii(inventory))
        arrival->agent_report.inventory = g_string_chunk_insert(arrival->batch.strings, inventory);
}

Reply batches_reply(const Arrival *arrival)
{
    const OutcomeFacts *facts = &outcomes[arrival->outcome];
    Reply reply;
    if (facts->advice == ADVICE_DISCARD) {
        json_auto_t *body = json_pack("{ss}", "outcome", facts->name);
        reply = (Reply){facts->http_status, "application/json", .text = json_dumps(body, 0)};
    } else {
        reply = problem(facts->http_status, "%s%s%s", facts->meaning, arrival->detail ? ": " : "",
                        arrival->detail ? arrival->detail->message : "");
    }
    reply_add_header(&reply, OUTCOME_HEADER, facts->name);
    reply_add_header(&reply, BATCH_VERSION_HEADER, decimal_format(BATCH_VERSION_MAX, 1, 0).text);
    if (arrival->agent_report.skew_ms != SKEW_UNKNOWN)
        reply_add_header(&reply, SKEW_HEADER,
                         decimal_format(arrival->agent_report.skew_ms, 1, 0).text);
    if (!range_is_empty(arrival->resend)) {
        g_autofree char *range =
            g_strdup_printf("%" PRId64 " %" PRId64, arrival->resend.from_ms, arrival->resend.to_ms);
        reply_add_header(&reply, RESEND_HEADER, range);
    }
    return reply;
}
