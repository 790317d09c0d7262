#include "platform/notify/findings_sql.h"

#include "platform/db/sql.h"
#include "platform/db/state.h"

G_STATIC_ASSERT(FINDING_OPEN == 0 && RESPONSE_FREEZE == 2); /* as the SQL has them */

static const StoredField finding_shape[] = {
    COLUMN(Finding, id),
    COLUMN(Finding, revision),
    COLUMN(Finding, kind),
    COLUMN(Finding, tenant),
    COLUMN(Finding, subject),
    COLUMN_AS("from_ms", Finding, span.from_ms),
    COLUMN_AS("to_ms", Finding, span.to_ms),
    COLUMN(Finding, severity),
    COLUMN(Finding, response),
    COLUMN(Finding, state),
    COLUMN(Finding, code),
    COLUMN(Finding, arguments),
    COLUMN(Finding, cause),
    COLUMN_AS("behind", Finding, details),
    COLUMN(Finding, spared),
    COLUMN_AS("stake", Finding, amount_at_risk),
    COLUMN(Finding, level),
    COLUMN(Finding, measure),
    COLUMN(Finding, raised_ms),
    COLUMN(Finding, escalated_ms),
    COLUMN(Finding, last_severity),
    COLUMN(Finding, escalated_level),
    COLUMN(Finding, burning_ms),
    COLUMN(Finding, reopened_ms),
    COLUMN(Finding, closed_ms),
    COLUMN(Finding, closed_by),
    COLUMN_AS("note", Finding, comment),
    COLUMN(Finding, api_key),
    COLUMN(Finding, expected_amount),
    COLUMN(Finding, exposure_limit),
    COLUMN(Finding, accepted_until_ms),
    COLUMN(Finding, counted_ms),
    COLUMN(Finding, clock_lag_ms),
    {0},
};

static const StoredField snapshot_shape[] = {
    COLUMN_AS("from_ms", Usage, window.from_ms),
    COLUMN_AS("to_ms", Usage, window.to_ms),
    COLUMN(Usage, meter),
    COLUMN(Usage, sku),
    COLUMN(Usage, quantity),
    {0},
};

static const StoredField notice_shape[] = {
    COLUMN(Notice, position),  COLUMN(Notice, tenant),   COLUMN(Notice, time_ms),
    COLUMN(Notice, finding),   COLUMN(Notice, severity), COLUMN(Notice, code),
    COLUMN(Notice, arguments), COLUMN(Notice, read_ms),  {0},
};

QUERY(upsert_finding, finding_shape,
      "INSERT INTO findings ({columns}) VALUES ({values})"
      " ON CONFLICT (id) DO UPDATE SET ({columns}) = ({values})");
QUERY(select_finding, finding_shape, "SELECT {columns} FROM findings WHERE id = $1");
QUERY(select_of_tenant, finding_shape,
      "SELECT {columns} FROM findings WHERE tenant = $1 ORDER BY id");
QUERY(select_open, finding_shape, "SELECT {columns} FROM findings WHERE state = 0 ORDER BY id");
QUERY(select_open_of_tenant, finding_shape,
      "SELECT {columns} FROM findings WHERE state = 0 AND tenant = $1 ORDER BY id");
QUERY(select_after, finding_shape, "SELECT {columns} FROM findings WHERE id > $1 ORDER BY id");
QUERY(select_before, finding_shape,
      "SELECT {columns} FROM findings WHERE id < $1 ORDER BY id DESC");
QUERY(select_frozen, text_shape,
      "SELECT DISTINCT tenant FROM findings WHERE response = 2 AND escalated_ms > $1");
QUERY(select_awaiting_answer, integer_shape,
      "SELECT finding FROM questions JOIN findings ON findings.id = questions.finding"
      " WHERE questions.tenant = $1 AND api_key = $2 AND state = 0 AND is_frozen_at_limit <> 0"
      " AND answered_ms = 0");
QUERY(insert_snapshot, snapshot_shape,
      "INSERT INTO snapshots ({columns}, finding, position) VALUES ({values}, $6, $7)");
QUERY(select_snapshot, snapshot_shape,
      "SELECT {columns} FROM snapshots WHERE finding = $1 ORDER BY position");
QUERY(insert_notice, notice_shape, "INSERT INTO inbox ({columns}) VALUES ({values})");
QUERY(select_notices, notice_shape,
      "SELECT {columns} FROM inbox WHERE tenant = $1 AND position > $2 ORDER BY position");
QUERY(count_unread, integer_shape, "SELECT count(*) FROM inbox WHERE tenant = $1 AND read_ms = 0");
QUERY(mark_read, NULL,
      "UPDATE inbox SET read_ms = $3 WHERE tenant = $1 AND position <= $2 AND read_ms = 0");

void store_put_finding(Store *store, Finding *finding)
{
    finding->id = finding->id ? finding->id : store_next_number(store, "findings");
    finding->revision++;
    sql_put(store, &upsert_finding, finding);
}

bool store_get_finding(Store *store, int64_t id, Finding *finding)
{
    return sql_get(store, &select_finding, WITH(INTEGER(id)), finding);
}

GArray *store_list_findings_of(Store *store, const char *tenant)
{
    return sql_list(store, &select_of_tenant, WITH(TEXT(tenant)), sizeof(Finding));
}

GArray *store_list_open_findings(Store *store, const char *tenant)
{
    return tenant ? sql_list(store, &select_open_of_tenant, WITH(TEXT(tenant)), sizeof(Finding))
                  : sql_list(store, &select_open, WITH_NOTHING, sizeof(Finding));
}

void store_visit_findings(Store *store, int64_t after_id, bool backwards,
                          bool (*visit)(const Finding *finding, void *context), void *context)
{
    g_auto(ResultSet) results =
        result_set_open(store, backwards ? &select_before : &select_after, WITH(INTEGER(after_id)));
    Finding finding;
    while (result_set_next(&results, &finding) && visit(&finding, context))
        continue;
}

GArray *store_list_frozen_since(Store *store, int64_t instant_ms)
{
    return sql_list(store, &select_frozen, WITH(INTEGER(instant_ms)), sizeof(const char *));
}

void store_add_snapshot(Store *store, int64_t finding, const GPtrArray *rows)
{
    if (sql_get(store, &select_snapshot, WITH(INTEGER(finding)), &(Usage){0}))
        return;
    for (guint i = 0; i < rows->len; i++)
        sql_put_with(store, &insert_snapshot, rows->pdata[i], WITH(INTEGER(finding), INTEGER(i)));
}

GArray *store_list_snapshot(Store *store, int64_t finding)
{
    return sql_list(store, &select_snapshot, WITH(INTEGER(finding)), sizeof(Usage));
}

void store_add_notice(Store *store, const Notice *notice)
{
    Notice placed = *notice;
    placed.position = store_next_number(store, "inbox");
    sql_put(store, &insert_notice, &placed);
}

GArray *store_list_notices(Store *store, const char *tenant, int64_t after_position)
{
    return sql_list(store, &select_notices, WITH(TEXT(tenant), INTEGER(after_position)),
                    sizeof(Notice));
}

int64_t store_count_unread_notices(Store *store, const char *tenant)
{
    int64_t count = 0;
    sql_get(store, &count_unread, WITH(TEXT(tenant)), &count);
    return count;
}

int64_t store_read_notices(Store *store, const char *tenant, int64_t last_position, int64_t now_ms)
{
    return sql_run(store, &mark_read, WITH(TEXT(tenant), INTEGER(last_position), INTEGER(now_ms)));
}

bool store_freeze_awaits_answer(Store *store, const char *tenant, const char *api_key)
{
    return sql_get(store, &select_awaiting_answer, WITH(TEXT(tenant), TEXT(api_key)),
                   &(int64_t){0});
}
