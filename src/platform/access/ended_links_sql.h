/* Why links have ended, so that whoever opens one later can be told. */
#pragma once

#include "platform/db/store.h"
#include "record/signing.h"

typedef enum {
    LINK_EXPIRED,
    LINK_USED,
    LINK_REVOKED,
    LINK_UNKNOWN,
} LinkEnd;

/* A link keeps the first end that is stored. */
void store_add_ended_link(Store *store, Digest digest, LinkEnd end, int64_t now_ms);

/* Call it before ended links are removed from the credentials. It also forgets ends of long ago. */
void store_note_expired_links(Store *store, int64_t now_ms);

LinkEnd store_get_link_end(Store *store, Digest digest);
