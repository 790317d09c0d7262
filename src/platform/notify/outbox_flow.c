#include "platform/notify/outbox_flow.h"

#include "model/notice.h"
#include "model/status_message.h"
#include "platform/db/state.h"
#include "platform/notify/outbox_sql.h"

ShortText outbox_new_message_id(void)
{
    ShortText id;
    g_snprintf(id.text, sizeof id.text, "msg_%.24s", digest_format(random_secret()).text);
    return id;
}

char *outbox_message_body(const Context *context, const char *type, json_t *data)
{
    json_auto_t *object = json_pack("{ss ss so}", "type", type, "timestamp",
                                    instant_format(context->now_ms, zone_utc()).text, "data", data);
    return json_dumps(object, JSON_COMPACT);
}

void outbox_put(Context *context, const Hook *hook, const char *type, const char *tenant,
                json_t *data)
{
    static const char *const suspensions[] = {EVENT_SUSPENDED, EVENT_KEY_SUSPENDED,
                                              EVENT_LABEL_SUSPENDED, NULL};
    static const char *const also_ordered[] = {
        EVENT_RESUMED,   EVENT_KEY_RESUMED, EVENT_LABEL_RESUMED, NOTICE_FROZEN,
        NOTICE_UNFROZEN, NOTICE_KEY_FROZEN, NOTICE_KEY_UNFROZEN, NULL};
    bool is_suspension = g_strv_contains(suspensions, type);
    g_autofree char *recipient =
        g_strdup(words_argument(data, hook_is_channel(hook) ? "recipient" : "label"));
    g_autofree char *body = outbox_message_body(context, type, data);
    ShortText id = outbox_new_message_id();
    Message message = {store_next_number(context->store, "outbox"),
                       id.text,
                       hook->name,
                       type,
                       tenant,
                       is_suspension || g_strv_contains(also_ordered, type) ||
                           g_str_has_prefix(type, STATUS_NOTICE_PREFIX),
                       body,
                       context->now_ms,
                       .next_ms = context->now_ms,
                       .failure = "",
                       recipient};
    message.is_blocked =
        message.is_ordered && store_first_ordered_message(context->store, &message) != 0;
    store_add_message(context->store, &message);
    if (is_suspension)
        store_make_messages_urgent(context->store, hook->name, tenant);
}
