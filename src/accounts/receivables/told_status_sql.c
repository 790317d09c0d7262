#include "accounts/receivables/told_status_sql.h"

#include "platform/db/sql.h"

typedef struct {
    const char *tenant, *of_freeze, *of_funds, *of_budget;
    int64_t warning_ended_ms, hooks_warned_ms;
} ToldRow;

static const StoredField told_shape[] = {
    COLUMN(ToldRow, tenant),
    COLUMN(ToldRow, of_freeze),
    COLUMN(ToldRow, of_funds),
    COLUMN(ToldRow, of_budget),
    COLUMN(ToldRow, warning_ended_ms),
    COLUMN(ToldRow, hooks_warned_ms),
    {0},
};

QUERY(select_told, told_shape, "SELECT {columns} FROM told_statuses WHERE tenant = $1");
QUERY(upsert_told, told_shape,
      "INSERT INTO told_statuses ({columns}) VALUES ({values})"
      " ON CONFLICT (tenant) DO UPDATE SET ({columns}) = ({values})");

static ConditionKind kind_named(const char *name)
{
    ConditionKind kind = 0;
    while (kind < CONDITION_KINDS && !text_equal(name, condition_name(kind)))
        kind++;
    return kind;
}

ToldStatus store_get_told_status(Store *store, const char *tenant, const Conditions *stored)
{
    ToldRow row;
    if (!sql_get(store, &select_told, WITH(TEXT(tenant)), &row))
        return told_status_of(stored);
    return (ToldStatus){
        {kind_named(row.of_freeze), kind_named(row.of_funds), kind_named(row.of_budget)},
        row.warning_ended_ms,
        row.hooks_warned_ms};
}

void store_put_told_status(Store *store, const char *tenant, const ToldStatus *told)
{
    sql_put(store, &upsert_told,
            &(ToldRow){tenant, condition_name(told->of_topic[TOPIC_FREEZE]),
                       condition_name(told->of_topic[TOPIC_FUNDS]),
                       condition_name(told->of_topic[TOPIC_BUDGET]), told->warning_ended_ms,
                       told->hooks_warned_ms});
}
