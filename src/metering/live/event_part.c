#include "metering/live/event_part.h"

static int64_t part_of(const Record *event, const SplitPart *part, int64_t count)
{
    int64_t offset = split_offset_of_event(event->session);
    return (int64_t)split_count(part, offset, (Wide)offset + count);
}

/* What is priced apart is split apart, so that no count becomes smaller than what it includes. */
static void keep_part_of_request(Record *event, const SplitPart *part)
{
    RequestRecord *request = &event->request;
    for (int each = 0; each < TOKEN_PARTS; each++)
        request->tokens[token_part_kind(each)] -= request->parts[each];
    for (int kind = 0; kind < TOKEN_KINDS; kind++)
        request->tokens[kind] = part_of(event, part, request->tokens[kind]);
    for (int each = 0; each < TOKEN_PARTS; each++) {
        request->parts[each] = part_of(event, part, request->parts[each]);
        request->tokens[token_part_kind(each)] += request->parts[each];
    }
}

bool event_keep_part(Record *event, const SplitPart *part)
{
    if (!part)
        return true;
    if (event->type == RECORD_QUANTITY)
        event->quantity.steps = part_of(event, part, event->quantity.steps);
    else if (event->type == RECORD_COUNTER)
        for (int kind = 0; kind < TOKEN_KINDS; kind++)
            event->counter.tokens[kind] = part_of(event, part, event->counter.tokens[kind]);
    else if (event->request.dialect == DIALECT_NONE)
        return part_of(event, part, 1) == 1;
    else
        keep_part_of_request(event, part);
    return true;
}
