/* The last hour's requests for a login link by email. */
#pragma once

#include "platform/db/store.h"
#include "platform/notify/link_request.h"

typedef struct {
    int64_t of_address, of_client, of_all;
} LinkRequestCounts;

/* Of those in the window that ends at this request's time. */
LinkRequestCounts store_count_link_requests(Store *store, const LinkRequest *like);

void store_add_link_request(Store *store, const LinkRequest *request);

/* An array of LinkRequest, oldest first. */
GArray *store_list_unanswered_link_requests(Store *store);
void store_mark_link_request_answered(Store *store, int64_t id);

/* Both are about the requests outside the window that ends now. */
bool store_has_old_link_requests(Store *store, int64_t now_ms);
void store_drop_old_link_requests(Store *store, int64_t now_ms);
