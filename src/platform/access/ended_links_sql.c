#include "platform/access/ended_links_sql.h"

#include "platform/db/sql.h"
#include "platform/kernel/caller.h"

#define ENDS_KEPT_MS (30 * DAY_MS)

QUERY(insert_end, NULL,
      "INSERT INTO ended_links (digest, cause, ended_ms) VALUES ($1, $2, $3)"
      " ON CONFLICT (digest) DO NOTHING");
G_STATIC_ASSERT(CREDENTIAL_LINK == 1 && LINK_EXPIRED == 0);
QUERY(insert_expired, NULL,
      "INSERT INTO ended_links (digest, cause, ended_ms) SELECT digest, 0, expires_ms"
      " FROM access_tokens WHERE kind > 0 AND kind = 1 AND expires_ms <= $1"
      " ON CONFLICT (digest) DO NOTHING");
QUERY(delete_old, NULL, "DELETE FROM ended_links WHERE ended_ms < $1");
QUERY(select_end, integer_shape, "SELECT cause FROM ended_links WHERE digest = $1");

void store_add_ended_link(Store *store, Digest digest, LinkEnd end, int64_t now_ms)
{
    sql_run(store, &insert_end, WITH(BLOB(BLOB_OF(digest)), INTEGER(end), INTEGER(now_ms)));
}

void store_note_expired_links(Store *store, int64_t now_ms)
{
    sql_run(store, &insert_expired, WITH(INTEGER(now_ms)));
    sql_run(store, &delete_old, WITH(INTEGER(now_ms - ENDS_KEPT_MS)));
}

LinkEnd store_get_link_end(Store *store, Digest digest)
{
    int64_t end = LINK_UNKNOWN;
    sql_get(store, &select_end, WITH(BLOB(BLOB_OF(digest))), &end);
    return (LinkEnd)end;
}
