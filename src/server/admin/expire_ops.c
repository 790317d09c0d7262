#include "format/cell.h"
#include "platform/kernel/call.h"
#include "platform/kernel/operation.h"
#include "server/admin/retention_flow.h"

static Cell time_or_nothing(int64_t instant_ms)
{
    return instant_ms ? TIME_CELL(instant_ms, zone_utc()) : NO_CELL;
}

static bool expire(Call *call, GError **error)
{
    Retention retention = {0};
    bool is_done = retention_apply(call->context, &retention, error);
    g_autofree char *obstacle = retention.obstacle;
    if (is_done && obstacle)
        call_warn(call, "%s. Every later month is kept too.", obstacle);
    Month month = retention.last_final_month;
    return is_done && call_cells(call, month ? TEXT_CELL(month_format(month).text) : NO_CELL,
                                 time_or_nothing(retention.duplicate_keys_from_ms),
                                 time_or_nothing(retention.fine_windows_from_ms),
                                 COUNT_CELL(retention.batches));
}

const Operation expire_operation = {
    .command = "expire",
    .summary = "Remove the evidence, duplicate keys and 5-minute sums that are older than the "
               "retention settings allow",
    .method = "POST",
    .route = "/api/v1/expiries",
    .roles = FOR_ADMINS,
    .store_use = STORE_CHANGED,
    .dry_run = DRY_RUN_NONE,
    .columns = (const Column[]){{"last_final_month"},
                                {"keys_from", COLUMN_TIME},
                                {"fine_windows_from", COLUMN_TIME},
                                {"batches_removed", COLUMN_COUNT},
                                {0}},
    .handle = expire,
};
