#include "platform/notify/notices_flow.h"

#include "model/status_message.h"
#include "platform/notify/delivery.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/outbox_flow.h"
#include "platform/notify/outbox_sql.h"
#include "platform/tenants/currency_flow.h"
#include "platform/tenants/tenants_sql.h"

GStrv notices_split_recipients(const char *list)
{
    g_auto(GStrv) parts = g_strsplit_set(list, ",;", -1);
    g_autoptr(GStrvBuilder) recipients = g_strv_builder_new();
    for (char **part = parts; *part; part++)
        if (*g_strstrip(*part))
            g_strv_builder_add(recipients, *part);
    return g_strv_builder_end(recipients);
}

static json_t *data_of(const Notice *notice, const Language *language, const char *recipient,
                       const char *text)
{
    g_autofree char *title = words_render(language->catalogue, notice->code, notice->arguments);
    json_auto_t *arguments = json_loads(notice->arguments, 0, NULL);
    return json_pack("{ss ss ss sI ss ss ss ss ss ss}", "tenant",
                     words_argument(arguments, "tenant"), "name", words_argument(arguments, "name"),
                     "recipient", recipient, "finding", (json_int_t)notice->finding, "kind",
                     words_argument(arguments, "kind"), "severity",
                     severity_names[notice->severity], "stake", words_argument(arguments, "stake"),
                     "language", language->code, "title", title, "text", text);
}

json_t *notice_data(const Context *context, const Notice *notice, const char *language_code,
                    const char *recipient)
{
    const Language *own = language_find(language_code, NULL),
                   *language = own ? own : context->settings.language;
    g_autofree char *text = notice_text(language->catalogue, notice->arguments);
    return data_of(notice, language, recipient, text);
}

static void send_through(Context *context, const Hook *channel, const Notice *notice,
                         const Tenant *tenant)
{
    g_auto(GStrv) operators = notices_split_recipients(channel->recipients);
    if (!*operators && !channel->tells_tenants)
        outbox_put(context, channel, notice->code, tenant->id,
                   notice_data(context, notice, channel->language, ""));
    for (char **each = operators; *each; each++)
        outbox_put(context, channel, notice->code, tenant->id,
                   notice_data(context, notice, channel->language, *each));
}

static void notify(Context *context, Notice notice, const Tenant *tenant)
{
    store_add_notice(context->store, &notice);
    /* The notice that a channel has failed goes through the others only. */
    json_auto_t *arguments = json_loads(notice.arguments, 0, NULL);
    const char *failed = words_argument(arguments, "channel");
    g_autoptr(GArray) hooks = store_list_hooks(context->store);
    for (guint i = 0; i < hooks->len; i++) {
        const Hook *hook = &g_array_index(hooks, Hook, i);
        if (hook_is_channel(hook) && notice.severity >= hook->severity &&
            !text_equal(hook->name, failed))
            send_through(context, hook, &notice, tenant);
    }
}

static Tenant tenant_of(Store *store, const char *id)
{
    Tenant tenant = tenant_default(id);
    store_get_tenant(store, id, &tenant);
    return tenant;
}

void notices_send_finding(Context *context, const Finding *finding, NoticeCodes codes)
{
    Tenant tenant = tenant_of(context->store, finding->tenant);
    g_autofree char *arguments =
        notice_arguments(finding, tenant.name, codes.remedy, tenant_currency(context, tenant.id));
    notify(context,
           (Notice){0, "", context->now_ms, finding->id, finding->severity, codes.title, arguments},
           &tenant);
}

static void send_decision(Context *context, const char *tenant_id, const char *api_key,
                          const char *title, const char *message)
{
    Tenant tenant = tenant_of(context->store, tenant_id);
    g_autofree char *arguments =
        words_arguments("tenant", tenant.id, "name", *tenant.name ? tenant.name : tenant.id,
                        "api_key", api_key, "message", message);
    notify(context, (Notice){0, "", context->now_ms, 0, SEVERITY_HIGH, title, arguments}, &tenant);
}

void notices_send_freeze(Context *context, const char *tenant_id, bool is_frozen)
{
    send_decision(context, tenant_id, "", is_frozen ? NOTICE_FROZEN : NOTICE_UNFROZEN,
                  is_frozen ? "finding.by_hand" : "finding.unfrozen");
}

void notices_send_key_freeze(Context *context, const char *tenant_id, const char *api_key,
                             bool is_frozen)
{
    send_decision(context, tenant_id, api_key, is_frozen ? NOTICE_KEY_FROZEN : NOTICE_KEY_UNFROZEN,
                  is_frozen ? "finding.key_by_hand" : "finding.unfrozen");
}

/* The caller frees the text, which ends with the way to the portal. */
static char *text_for_channels(Context *context, const Tenant *tenant, const Language *language,
                               const Notice *notice)
{
    const Settings *settings = &context->settings;
    StatusReader reader = {settings, tenant->id, language->catalogue,
                           context_zone(context, tenant->timezone)};
    g_autofree char *text = status_message_text(reader, notice->arguments),
                    *arguments = words_arguments("url", settings->console_url.text),
                    *portal = words_render(language->catalogue, "status.portal", arguments);
    return g_strjoin("\n", text, *settings->console_url.text ? portal : NULL, NULL);
}

void notices_send_status(Context *context, const Tenant *tenant, const Notice *notice)
{
    store_add_notice(context->store, notice);
    bool is_freeze = !g_str_has_prefix(notice->code, STATUS_NOTICE_PREFIX);
    const char *const addresses[] = {[TENANTS_UNTOLD] = "",
                                     [TENANTS_BY_EMAIL] = tenant->email,
                                     [TENANTS_BY_PHONE] = is_freeze ? tenant->phone : ""};
    const Language *language = status_message_language(&context->settings, tenant);
    g_autofree char *text = text_for_channels(context, tenant, language, notice);
    g_autoptr(GArray) hooks = store_list_hooks(context->store);
    for (guint i = 0; i < hooks->len; i++) {
        const Hook *channel = &g_array_index(hooks, Hook, i);
        if (!hook_is_channel(channel))
            continue;
        /* The channel's operators get a notice of their own about a freeze. */
        g_auto(GStrv) told = notices_split_recipients(is_freeze ? channel->recipients : "");
        g_auto(GStrv) own = notices_split_recipients(NAME_IN(addresses, channel->tells_tenants));
        for (char **each = own; *each; each++)
            if (!g_strv_contains((const char *const *)told, *each))
                outbox_put(context, channel, notice->code, tenant->id,
                           data_of(notice, language, *each, text));
    }
}

bool notices_send_secret(Context *context, const Tenant *tenant, const Notice *notice,
                         TenantAddress way, const char *text)
{
    const Language *language = status_message_language(&context->settings, tenant);
    json_auto_t *arguments = json_loads(notice->arguments, 0, NULL);
    g_auto(GStrv) recipients =
        notices_split_recipients(way == TENANTS_BY_EMAIL ? tenant->email : tenant->phone);
    g_autoptr(GArray) hooks = store_list_hooks(context->store);
    bool has_channel = false;
    for (guint i = 0; i < hooks->len; i++) {
        const Hook *channel = &g_array_index(hooks, Hook, i);
        if (!hook_is_channel(channel) || channel->tells_tenants != way)
            continue;
        has_channel = true;
        g_autofree char *encrypted = delivery_encrypt_secret(channel, &context->signer, text);
        for (char **each = recipients; *each; each++) {
            json_t *data = data_of(notice, language, *each, "");
            json_object_update_new(data, json_pack("{ss ss ss}", ENCRYPTED_TEXT, encrypted,
                                                   "api_key", words_argument(arguments, "api_key"),
                                                   "amount", words_argument(arguments, "amount")));
            outbox_put(context, channel, notice->code, tenant->id, data);
        }
    }
    return has_channel;
}
