/* The rules of a request for a login link by email. link_requests_flow.h has the scheme. */
#pragma once

#include "base/instant.h"

#define LINK_REQUESTS_WINDOW_MS HOUR_MS

/* The limits are for that window. The setting link_requests_per_hour is the overall one. */
enum {
    LINK_REQUESTS_PER_ADDRESS_MAX = 3,
    LINK_REQUESTS_PER_CLIENT_MAX = 10,
    EMAILED_LINK_MINUTES = 30,
};

typedef struct {
    int64_t id;
    const char *address, *client;
    int64_t time_ms;
} LinkRequest;

/* An address as a person typed it or a tenants file has it, in the form in which it is compared.
 * The caller frees it. */
MUST_USE char *link_request_address(const char *text, GError **error);

/* What counts as one client: an IPv4 address, or the first 64 bits of an IPv6 address. Each of the
 * proxies appends an address to `forwarded_for`, which may be NULL. Whatever comes before those was
 * written by the client. */
ShortText link_request_client(const char *peer, const char *forwarded_for, int64_t proxies);
