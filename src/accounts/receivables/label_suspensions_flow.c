#include "accounts/receivables/label_suspensions_flow.h"

#include "accounts/receivables/account_flow.h"
#include "accounts/receivables/hook_events_flow.h"
#include "accounts/receivables/label_suspensions_sql.h"
#include "model/words.h"
#include "platform/notify/outbox_flow.h"
#include "platform/tenants/currency_flow.h"

char *label_suspension_describe(const LabelSuspension *suspension)
{
    if (!label_suspension_is_freeze(suspension))
        return g_strdup(suspension->reason);
    g_autofree char *code = g_strconcat("standing.key_", suspension_cause_name(suspension->cause),
                                        NULL),
                    *arguments =
                        words_arguments("tenant", suspension->tenant, "api_key", suspension->value);
    return words_render(english, code, arguments);
}

static void send_to(Context *context, const Hook *hook, const LabelSuspension *suspension,
                    bool begins)
{
    const Currency *currency = tenant_currency(context, suspension->tenant);
    bool is_key = text_equal(suspension->name, LABEL_API_KEY);
    g_autofree char *label = g_strconcat(suspension->name, "=", suspension->value, NULL),
                    *reason = begins ? label_suspension_describe(suspension) : g_strdup("");
    json_t *data = json_pack(
        "{ss ss ss ss ss ss ss ss}", "tenant", suspension->tenant, "api_key",
        is_key ? suspension->value : "", "label", label, "state",
        begins ? label_suspension_state(suspension) : "ok", "cause",
        suspension_cause_name(suspension->cause), "reason", reason, "currency", currency->code,
        "amount",
        begins && suspension->amount >= 0 ? money_format(currency, suspension->amount).text : "");
    outbox_put(context, hook,
               is_key ? (begins ? EVENT_KEY_SUSPENDED : EVENT_KEY_RESUMED)
                      : (begins ? EVENT_LABEL_SUSPENDED : EVENT_LABEL_RESUMED),
               suspension->tenant, data);
}

static bool change(Context *context, const LabelSuspension *suspension, bool begins)
{
    Store *store = context->store;
    account_lock_months(store, suspension->tenant);
    if (!(begins ? store_add_label_suspension : store_drop_label_suspension)(store, suspension))
        return false;
    g_autoptr(GArray) all = store_list_suspensions_of_label(store, suspension->tenant,
                                                            suspension->name, suspension->value);
    if (all->len != (begins ? 1 : 0))
        return true;
    g_autoptr(GArray) hooks = hook_event_list_hooks(store, true);
    for (guint i = 0; i < hooks->len; i++)
        send_to(context, &g_array_index(hooks, Hook, i), suspension, begins);
    return true;
}

bool label_suspension_begin(Context *context, LabelSuspension suspension)
{
    suspension.since_ms = suspension.since_ms ? suspension.since_ms : context->now_ms;
    suspension.actor = suspension.actor ? suspension.actor : context->actor;
    return change(context, &suspension, true);
}

bool label_suspension_end(Context *context, LabelSuspension suspension)
{
    return change(context, &suspension, false);
}

void label_suspensions_send(Context *context, const Hook *hook)
{
    g_autoptr(GArray) all = store_list_label_suspensions(context->store, NULL);
    for (guint i = 0; i < all->len; i++) {
        const LabelSuspension *each = &g_array_index(all, LabelSuspension, i);
        if (i == 0 || !label_suspensions_share_label(each - 1, each))
            send_to(context, hook, each, true);
    }
}
