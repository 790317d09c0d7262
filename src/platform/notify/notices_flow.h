/* Notifies people through the inbox and every channel, inside the caller's write transaction. The
 * operators hear of findings and freezes, and a tenant only of its own account's status. */
#pragma once

#include "model/notice.h"
#include "model/tenant.h"
#include "platform/kernel/context.h"
#include "platform/notify/hook.h"

void notices_send_finding(Context *context, const Finding *finding, NoticeCodes codes);

/* Tells the operators that one of them has frozen or unfrozen a tenant, or an API key. */
void notices_send_freeze(Context *context, const char *tenant, bool is_frozen);
void notices_send_key_freeze(Context *context, const char *tenant, const char *api_key,
                             bool is_frozen);

/* Tells a tenant of a change of its account's status. Only a freeze and its end also go by SMS. */
void notices_send_status(Context *context, const Tenant *tenant, const Notice *notice);

/* Sends a text that only the tenant may read to each of its addresses of this sort. The outbox
 * keeps the text encrypted. False if no channel reaches tenants that way. */
bool notices_send_secret(Context *context, const Tenant *tenant, const Notice *notice,
                         TenantAddress way, const char *text);

/* The data of a message that carries an operators' notice. An empty language means the store's. */
json_t *notice_data(const Context *context, const Notice *notice, const char *language_code,
                    const char *recipient);

/* Splits a list at commas and semicolons. */
GStrv notices_split_recipients(const char *list);
