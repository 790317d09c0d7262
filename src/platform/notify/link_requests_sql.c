#include "platform/notify/link_requests_sql.h"

#include "platform/db/sql.h"

static const StoredField request_shape[] = {COLUMN(LinkRequest, id),
                                            COLUMN(LinkRequest, address),
                                            COLUMN(LinkRequest, client),
                                            COLUMN(LinkRequest, time_ms),
                                            {0}};

static const StoredField counts_shape[] = {COLUMN(LinkRequestCounts, of_address),
                                           COLUMN(LinkRequestCounts, of_client),
                                           COLUMN(LinkRequestCounts, of_all),
                                           {0}};

/* A request that was stored while a clock was far ahead must not count until that time. */
#define IN_WINDOW "(time_ms > $1 AND time_ms < $2)"
#define WINDOW(now_ms)                                                                             \
    INTEGER((now_ms)-LINK_REQUESTS_WINDOW_MS), INTEGER((now_ms) + LINK_REQUESTS_WINDOW_MS)

QUERY(count_requests, counts_shape,
      "SELECT count(CASE WHEN address = $3 THEN 1 END), count(CASE WHEN client = $4 THEN 1 END),"
      " count(*) FROM link_requests WHERE " IN_WINDOW);
QUERY(insert_request, request_shape,
      "INSERT INTO link_requests ({columns}, is_answered) VALUES ({values}, 0)");
QUERY(select_unanswered, request_shape,
      "SELECT {columns} FROM link_requests WHERE is_answered = 0 ORDER BY time_ms");
QUERY(mark_answered, NULL, "UPDATE link_requests SET is_answered = 1 WHERE id = $1");
QUERY(select_old, integer_shape, "SELECT id FROM link_requests WHERE NOT " IN_WINDOW " LIMIT 1");
QUERY(delete_old, NULL, "DELETE FROM link_requests WHERE NOT " IN_WINDOW);

LinkRequestCounts store_count_link_requests(Store *store, const LinkRequest *like)
{
    LinkRequestCounts counts = {0};
    sql_get(store, &count_requests,
            WITH(WINDOW(like->time_ms), TEXT(like->address), TEXT(like->client)), &counts);
    return counts;
}

void store_add_link_request(Store *store, const LinkRequest *request)
{
    sql_put(store, &insert_request, request);
}

GArray *store_list_unanswered_link_requests(Store *store)
{
    return sql_list(store, &select_unanswered, WITH_NOTHING, sizeof(LinkRequest));
}

void store_mark_link_request_answered(Store *store, int64_t id)
{
    sql_run(store, &mark_answered, WITH(INTEGER(id)));
}

bool store_has_old_link_requests(Store *store, int64_t now_ms)
{
    return sql_get(store, &select_old, WITH(WINDOW(now_ms)), &(int64_t){0});
}

void store_drop_old_link_requests(Store *store, int64_t now_ms)
{
    sql_run(store, &delete_old, WITH(WINDOW(now_ms)));
}
