/* The names of tenants, nodes, sessions, devices and SKUs. */
#pragma once

#include "base/error.h"

enum {
    NAME_BYTES_MAX = 255
};

/* The tenant under which use with no owner is shown. It is never invoiced. */
#define UNATTRIBUTED "(unattributed)"

/* A name is UTF-8 of a bounded length with no control characters. It may be empty. */
bool name_check(const char *name, GError **error);

static inline const char *tenant_of_owner(const char *owner)
{
    return owner[0] ? owner : UNATTRIBUTED;
}

static inline const char *owner_of_tenant(const char *tenant)
{
    return g_str_equal(tenant, UNATTRIBUTED) ? "" : tenant;
}

/* People write h100 and H100 for one thing, so SKUs compare without letter case. */
static inline int sku_compare(const char *left, const char *right)
{
    return g_ascii_strcasecmp(left, right);
}

unsigned sku_hash(const char *sku);
