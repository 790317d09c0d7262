/* What the commands that name tenants have in common. */
#pragma once

#include "model/new_tenants.h"
#include "model/status_message.h"
#include "model/tenant.h"
#include "platform/kernel/operation.h"

/* Warns of a new id that differs from another only in letter case or a last dot, such as "acme" and
 * "Acme.". It is a LoadWarning. */
void tenants_warn_of_lookalikes(Call *call, const NewTenants *created);

/* Loads the tenant that the parameter `tenant` names. Call it inside a transaction. */
MUST_USE bool call_tenant(const Call *call, Tenant *tenant, GError **error);

// clang-format off
#define READER_PARAMETERS                                                                          \
    {"language", PARAMETER_LANGUAGE, "the language of the text; the reader's own by default", .placeholder = "en|zh"}, \
    {"timezone", PARAMETER_ZONE, "the zone of the times in a tenant's text; its own by default"}
// clang-format on

/* The tenant as a reader, with the language and the zone that READER_PARAMETERS choose. */
StatusReader call_status_reader(const Call *call, const Tenant *tenant);
