#include "api/batches.h"

#include "api/problem.h"

#include <jansson.h>

Reply reply_to_batch(const Arrival *arrival)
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
    reply.header = OUTCOME_HEADER;
    reply.header_value = facts->name;
    return reply;
}
