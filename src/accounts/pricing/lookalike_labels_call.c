#include "accounts/pricing/lookalike_labels_call.h"

#include "accounts/pricing/lookalike_labels_flow.h"
#include "platform/kernel/call.h"

static void warn(const char *label, const char *known, void *data)
{
    Call *call = data;
    call_warn(call,
              "Usage with the label \"%s\" does not count as \"%s\", though the two look alike. If "
              "they are one label, check the spelling.",
              label, known);
}

void lookalike_labels_warn_of_usage(Call *call)
{
    g_autoptr(LabelLookalikes) lookalikes = lookalike_labels_of_prices(call->context, warn, call);
    label_lookalikes_check_usage(lookalikes, call->context, NULL);
}

void lookalike_labels_warn_of_set(Call *call, const char *labels)
{
    if (text_is_empty(labels))
        return;
    g_autoptr(LabelLookalikes) lookalikes = lookalike_labels_of_prices(call->context, warn, call);
    label_lookalikes_check(lookalikes, labels);
}

bool lookalike_labels_warn_of_limit(void *data, GError **error G_GNUC_UNUSED)
{
    Call *call = data;
    const char *project = call_text(call, "project");
    g_autofree char *labels =
        project ? labels_of_one(LABEL_PROJECT, project) : call_labels(call, NULL);
    g_autoptr(LabelLookalikes) lookalikes = label_lookalikes_new(warn, call);
    label_lookalikes_add_known(lookalikes, labels ? labels : "");
    label_lookalikes_check_usage(lookalikes, call->context, call_text_or_empty(call, "tenant"));
    return true;
}
