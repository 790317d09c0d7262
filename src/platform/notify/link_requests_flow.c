#include "platform/notify/link_requests_flow.h"

#include "model/status_message.h"
#include "platform/access/access_flow.h"
#include "platform/db/transaction.h"
#include "platform/kernel/audit_flow.h"
#include "platform/notify/delivery.h"
#include "platform/notify/link_requests_sql.h"
#include "platform/notify/notices_flow.h"
#include "platform/notify/outbox_flow.h"
#include "platform/notify/outbox_sql.h"
#include "platform/tenants/tenants_sql.h"

#define NOTICE_LOGIN_LINK "notice.login_link"
#define EMAIL_ACTOR_PREFIX "email:"

enum {
    LINKS_PER_EMAIL_MAX = 100
};

/* An array of Hook: those that carry the links. It is empty if none are offered. */
static GArray *list_carriers(const Context *context)
{
    const Settings *settings = &context->settings;
    bool is_on =
        settings->link_requests_per_hour > 0 && access_is_console_url(settings->console_url.text);
    GArray *hooks = store_list_hooks(context->store);
    for (guint i = hooks->len; i-- > 0;) {
        const Hook *hook = &g_array_index(hooks, Hook, i);
        if (!is_on || hook->kind != HOOK_SMTP || hook->tells_tenants != TENANTS_BY_EMAIL)
            g_array_remove_index(hooks, i);
    }
    return hooks;
}

typedef struct {
    Context *context;
    LinkRequest request;
    bool is_found;
} Work;

static bool find_carriers(void *data, GError **error G_GNUC_UNUSED)
{
    Work *work = data;
    g_autoptr(GArray) carriers = list_carriers(work->context);
    work->is_found = carriers->len > 0;
    return true;
}

bool link_requests_are_offered(Context *context, bool *are_offered, GError **error)
{
    Work work = {context};
    bool is_read = store_read(context->store, find_carriers, &work, error);
    *are_offered = work.is_found;
    return is_read;
}

static bool check(void *data, GError **error)
{
    Work *work = data;
    find_carriers(work, error);
    if (!work->is_found)
        return fail(error, ERROR_NOT_FOUND,
                    "Login links are not sent by email here. Ask your provider for one.");
    LinkRequestCounts counts = store_count_link_requests(work->context->store, &work->request);
    if (counts.of_client >= LINK_REQUESTS_PER_CLIENT_MAX ||
        counts.of_all >= work->context->settings.link_requests_per_hour)
        return fail(error, ERROR_LIMIT,
                    "Too many links have been asked for. Try again in an hour, or ask your "
                    "provider for one.");
    return counts.of_address < LINK_REQUESTS_PER_ADDRESS_MAX ||
           fail(error, ERROR_LIMIT,
                "Too many links have been asked for with this address. Look in its spam folder, "
                "or try again in an hour.");
}

static bool add(void *data, GError **error)
{
    const Work *work = data;
    if (!check(data, error))
        return false;
    store_add_link_request(work->context->store, &work->request);
    return true;
}

/* It checks in a read first, so that a flood of refused requests keeps no writer waiting. */
bool link_requests_add(Context *context, const char *typed_address, const char *client,
                       GError **error)
{
    g_autofree char *address = link_request_address(typed_address, error);
    Work work = {context, {random_id(), address, client, context->now_ms}};
    return address && store_read(context->store, check, &work, error) &&
           store_write(context->store, add, &work, error);
}

/* The tenant's own spelling of the address, or NULL if it has no such address. The caller frees
 * it. */
static char *find_recipient(const Tenant *tenant, const char *address)
{
    if (!strcasestr(tenant->email, address))
        return NULL;
    g_auto(GStrv) recipients = notices_split_recipients(tenant->email);
    for (char **each = recipients; *each; each++) {
        g_autofree char *own = link_request_address(*each, NULL);
        if (own && text_equal(own, address))
            return g_strdup(*each);
    }
    return NULL;
}

/* Adds the tenant's name and its link to the text. The link waits for a click, so a scanner that
 * opens it, even with scripts, does not use it up. */
static void add_link(Context *context, const LinkRequest *request, const Tenant *tenant,
                     GString *links)
{
    g_autofree char *actor = g_strconcat(EMAIL_ACTOR_PREFIX, request->address, NULL);
    audit(context, "link.requested", "tenant", tenant->id, "address", request->address, "client",
          request->client);
    g_autofree char *secret = access_add_credential(
        context, (Credential){.role = role_names[ROLE_TENANT],
                              .tenant = tenant->id,
                              .node = "",
                              .uses_left = 1,
                              .expires_ms = context->now_ms + EMAILED_LINK_MINUTES * MINUTE_MS,
                              .kind = CREDENTIAL_LINK,
                              .parent = "",
                              .actor = actor});
    g_autofree char *url = access_link_url(context->settings.console_url.text, secret);
    g_string_append_printf(links, "%s\n%s&confirm=yes\n\n",
                           *tenant->name ? tenant->name : tenant->id, url);
}

/* The email is in the language of the first tenant, and is listed in the outbox under it. */
static void send_links(Context *context, const GArray *carriers, const Tenant *first,
                       const char *recipient, const char *links, bool has_more)
{
    const Language *language = status_message_language(&context->settings, first);
    StatusReader reader = {&context->settings, first->id, language->catalogue,
                           context_zone(context, first->timezone)};
    int64_t expires_ms = context->now_ms + EMAILED_LINK_MINUTES * MINUTE_MS;
    g_autofree char *arguments =
        words_arguments("expires", status_message_time(expires_ms, reader.zone).text);
    g_autofree char *title = words_render(reader.catalogue, NOTICE_LOGIN_LINK, arguments),
                    *start = words_render(reader.catalogue, "login_link.start", arguments),
                    *more = words_render(reader.catalogue, "login_link.more", arguments),
                    *end = words_render(reader.catalogue, "login_link.end", arguments),
                    *help = status_message_help(reader, false);
    g_autofree char *text = g_strconcat(start, "\n\n", links, has_more ? more : "",
                                        has_more ? "\n" : "", end, "\n", help, NULL);
    for (guint i = 0; i < carriers->len; i++) {
        const Hook *channel = &g_array_index(carriers, Hook, i);
        g_autofree char *encrypted = delivery_encrypt_secret(channel, &context->signer, text);
        outbox_put(context, channel, NOTICE_LOGIN_LINK, first->id,
                   json_pack("{ss ss ss ss ss}", "tenant", first->id, "recipient", recipient,
                             "language", language->code, "title", title, ENCRYPTED_TEXT,
                             encrypted));
    }
}

static void answer(Context *context, const LinkRequest *request, const GArray *carriers,
                   const GArray *tenants)
{
    const Tenant *first = NULL;
    g_autofree char *first_recipient = NULL;
    g_autoptr(GString) links = g_string_new(NULL);
    int found = 0;
    for (guint i = 0; i < tenants->len; i++) {
        const Tenant *tenant = &g_array_index(tenants, Tenant, i);
        g_autofree char *recipient = find_recipient(tenant, request->address);
        if (!recipient || ++found > LINKS_PER_EMAIL_MAX)
            continue;
        add_link(context, request, tenant, links);
        if (!first) {
            first = tenant;
            first_recipient = g_steal_pointer(&recipient);
        }
    }
    if (first)
        send_links(context, carriers, first, first_recipient, links->str,
                   found > LINKS_PER_EMAIL_MAX);
}

static bool find_work(void *data, GError **error G_GNUC_UNUSED)
{
    Work *work = data;
    g_autoptr(GArray) requests = store_list_unanswered_link_requests(work->context->store);
    work->is_found = requests->len > 0 ||
                     store_has_old_link_requests(work->context->store, work->context->now_ms);
    return true;
}

static bool answer_all(void *data, GError **error G_GNUC_UNUSED)
{
    Context *context = data;
    store_drop_old_link_requests(context->store, context->now_ms);
    g_autoptr(GArray) requests = store_list_unanswered_link_requests(context->store);
    if (requests->len == 0)
        return true;
    g_autoptr(GArray) carriers = list_carriers(context),
                      tenants = store_list_tenants(context->store, "");
    for (guint i = 0; i < requests->len; i++) {
        const LinkRequest *request = &g_array_index(requests, LinkRequest, i);
        store_mark_link_request_answered(context->store, request->id);
        if (carriers->len > 0)
            answer(context, request, carriers, tenants);
    }
    return true;
}

bool link_requests_answer(Context *context, GError **error)
{
    Work work = {context};
    return store_read(context->store, find_work, &work, error) &&
           (!work.is_found || store_write(context->store, answer_all, context, error));
}
