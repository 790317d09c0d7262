#include "accounts/receivables/recent_balances_call.h"

bool call_start_recent_balances(const Call *call, BalanceReader *reader)
{
    return call_is_on(call, "recent") && balance_reader_start(reader, call->context);
}

void call_end_recent_balances(Call *call, const BalanceReader *reader)
{
    ShortText time = instant_format(reader->oldest_ms, call->context->settings.zone);
    json_object_set_new(call->extras, "as_of", json_string(time.text));
}
