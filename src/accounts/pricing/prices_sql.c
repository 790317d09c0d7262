#include "accounts/pricing/prices_sql.h"

#include "platform/db/sql.h"
#include "platform/db/state.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/epochs_sql.h"

static const StoredField price_shape[] = {
    COLUMN(Price, position),  COLUMN(Price, meter),           COLUMN(Price, sku),
    COLUMN(Price, tenant),    COLUMN(Price, from_ms),         COLUMN(Price, nanos),
    COLUMN(Price, plan),      COLUMN(Price, price_class),     COLUMN(Price, above),
    COLUMN(Price, is_volume), COLUMN(Price, minimum_seconds), COLUMN(Price, increment_seconds),
    COLUMN(Price, until_ms),  COLUMN(Price, from_month),      COLUMN(Price, until_month),
    COLUMN(Price, change_id), COLUMN(Price, labels),          {0},
};

static const StoredField contract_shape[] = {
    COLUMN(Contract, tenant),     COLUMN(Contract, period),
    COLUMN(Contract, plan),       COLUMN(Contract, discount_millionths),
    COLUMN(Contract, commitment), {0},
};

static const StoredField listed_contract_shape[] = {
    COLUMN_AS("tenant", ListedContract, contract.tenant),
    COLUMN_AS("period", ListedContract, contract.period),
    COLUMN_AS("plan", ListedContract, contract.plan),
    COLUMN_AS("discount_millionths", ListedContract, contract.discount_millionths),
    COLUMN_AS("commitment", ListedContract, contract.commitment),
    COLUMN(ListedContract, change_id),
    COLUMN_AS("round", ListedContract, epoch),
    {0},
};

static const StoredField refund_shape[] = {
    COLUMN(Refund, session),
    COLUMN_AS("from_ms", Refund, span.from_ms),
    COLUMN_AS("to_ms", Refund, span.to_ms),
    COLUMN_AS("millicards", Refund, milligpus),
    COLUMN(Refund, node),
    COLUMN(Refund, device),
    {0},
};

QUERY(select_all_prices, price_shape, "SELECT {columns} FROM prices ORDER BY position");
QUERY(select_prices, price_shape,
      "SELECT {columns} FROM prices WHERE " APPLIES_AS_OF("$1") " ORDER BY position");
QUERY(select_prices_for, price_shape,
      "SELECT {columns} FROM prices WHERE tenant IN ('', $1) AND " APPLIES_AS_OF(
          "$2") " AND (plan = ''"
                " OR plan IN (SELECT plan FROM contracts WHERE tenant = $1 AND " APPLIES_AS_OF(
                    "$2") "))"
                          " ORDER BY position");
QUERY(select_prices_like, price_shape,
      "SELECT {columns} FROM prices WHERE tenant = $1 AND meter IN ($2, $2 || '" MONTHLY_KEY_ENDING
      "') AND lower(sku) = lower($3)"
      " AND from_ms = $4 AND plan = $5 AND price_class = $6 AND labels = $8 AND " APPLIES_AS_OF(
          "$7") " ORDER BY position");
QUERY(select_waiting_prices, price_shape,
      "SELECT {columns} FROM prices WHERE round > $1 AND undone_round > $1 ORDER BY position");
QUERY(insert_price, price_shape, "INSERT INTO prices ({columns}, round) VALUES ({values}, $18)");
QUERY(select_plan, integer_shape,
      "SELECT position FROM prices WHERE tenant = '' AND plan = $1 AND " APPLIES_AS_OF(
          "$2") " LIMIT 1");
QUERY(select_contracts, contract_shape,
      "SELECT {columns} FROM contracts WHERE position IN (SELECT max(position) FROM contracts"
      " WHERE tenant = $1 AND " APPLIES_AS_OF("$2") " GROUP BY period) ORDER BY period");
// clang-format off
QUERY(select_listed_contracts, listed_contract_shape,
      "SELECT {columns} FROM contracts WHERE tenant = $1 AND (round > $2 AND undone_round > $2"
      " OR position IN (SELECT max(position) FROM contracts"
      " WHERE tenant = $1 AND " APPLIES_AS_OF("$2") " GROUP BY period)) ORDER BY period, change_id");
// clang-format on
QUERY(select_all_contracts, contract_shape, "SELECT {columns} FROM contracts ORDER BY position");
QUERY(
    insert_contract, contract_shape,
    "INSERT INTO contracts ({columns}, position, round, change_id) VALUES ({values}, $6, $7, $8)");
QUERY(select_refunds, refund_shape,
      "SELECT {columns} FROM refunds WHERE to_ms > $1 AND from_ms < $2 AND round <= $3"
      " ORDER BY session, from_ms");
QUERY(select_refunds_of, refund_shape, "SELECT {columns} FROM refunds WHERE session = $1");
QUERY(insert_refund, refund_shape, "INSERT INTO refunds ({columns}, round) VALUES ({values}, $7)");
QUERY(select_any_refund, integer_shape,
      "SELECT round FROM refunds WHERE to_ms > $2 AND from_ms < $3"
      " AND $1 IN (SELECT tenant FROM charges WHERE lease = refunds.session) LIMIT 1");

GArray *store_list_all_prices(Store *store)
{
    return sql_list(store, &select_all_prices, WITH_NOTHING, sizeof(Price));
}

GArray *store_list_prices(Store *store)
{
    return sql_list(store, &select_prices, WITH(INTEGER(EPOCH_LATEST)), sizeof(Price));
}

GArray *store_list_prices_for(Store *store, const char *tenant, int64_t last_epoch)
{
    return sql_list(store, &select_prices_for, WITH(TEXT(tenant), INTEGER(last_epoch)),
                    sizeof(Price));
}

GArray *store_list_prices_like(Store *store, const Price *like)
{
    return sql_list(store, &select_prices_like,
                    WITH(TEXT(like->tenant), TEXT(meter_hourly(like->meter)->key), TEXT(like->sku),
                         INTEGER(like->from_ms), TEXT(like->plan), INTEGER(like->price_class),
                         INTEGER(EPOCH_LATEST), TEXT(price_labels(like))),
                    sizeof(Price));
}

GArray *store_list_waiting_prices(Store *store)
{
    return sql_list(store, &select_waiting_prices, WITH(INTEGER(EPOCH_LATEST)), sizeof(Price));
}

void store_add_price(Store *store, const Price *price)
{
    sql_put_with(store, &insert_price, price, WITH(INTEGER(store_open_epoch(store))));
}

bool store_has_plan(Store *store, const char *plan)
{
    return sql_get(store, &select_plan, WITH(TEXT(plan), INTEGER(EPOCH_LATEST)), &(int64_t){0});
}

GArray *store_list_contracts(Store *store, const char *tenant, int64_t last_epoch)
{
    return sql_list(store, &select_contracts, WITH(TEXT(tenant), INTEGER(last_epoch)),
                    sizeof(Contract));
}

GArray *store_list_all_contracts(Store *store)
{
    return sql_list(store, &select_all_contracts, WITH_NOTHING, sizeof(Contract));
}

GArray *store_list_contracts_with_waiting(Store *store, const char *tenant)
{
    return sql_list(store, &select_listed_contracts, WITH(TEXT(tenant), INTEGER(EPOCH_LATEST)),
                    sizeof(ListedContract));
}

void store_add_contract(Store *store, const Contract *contract, int64_t change_id)
{
    sql_put_with(store, &insert_contract, contract,
                 WITH(INTEGER(store_next_number(store, "contracts")),
                      INTEGER(store_open_epoch(store)), INTEGER(change_id)));
}

GArray *store_list_refunds(Store *store, Range range, int64_t last_epoch)
{
    return sql_list(store, &select_refunds,
                    WITH(INTEGER(range.from_ms), INTEGER(range.to_ms), INTEGER(last_epoch)),
                    sizeof(Refund));
}

GArray *store_list_refunds_of(Store *store, const char *session)
{
    return sql_list(store, &select_refunds_of, WITH(TEXT(session)), sizeof(Refund));
}

void store_add_refund(Store *store, const Refund *refund)
{
    sql_put_with(store, &insert_refund, refund, WITH(INTEGER(store_open_epoch(store))));
}

bool store_has_refunds(Store *store, const char *tenant, Range range)
{
    return sql_get(store, &select_any_refund,
                   WITH(TEXT(tenant), INTEGER(range.from_ms), INTEGER(range.to_ms)), &(int64_t){0});
}
