#include "record/lease.h"

#include "base/zone.h"
#include "model/name.h"
#include "model/resource.h"
#include "model/sku.h"

char *lease_gpus_parse(const char *text, GError **error)
{
    if (!long_name_check(text, LONG_NAME_BYTES_MAX, error))
        return NULL;
    g_auto(GStrv) devices = g_strsplit_set(text, ",; ", -1);
    qsort(devices, g_strv_length(devices), sizeof *devices, text_compare_slots);
    g_autoptr(GString) gpus = g_string_new(NULL);
    for (guint i = 0; devices[i]; i++) {
        if (!name_check(devices[i], error))
            return NULL;
        if (*devices[i] && strspn(devices[i], "0123456789") == strlen(devices[i])) {
            g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                        "has the index %s, which can change at a restart; name each GPU by the "
                        "device id that `gpumeter-agent probe` prints",
                        text_excerpt(devices[i]).text);
            return NULL;
        }
        if (*devices[i] && (i == 0 || !text_equal(devices[i], devices[i - 1])))
            g_string_append_printf(gpus, "%s%s", gpus->len ? "," : "", devices[i]);
    }
    return g_string_free(g_steal_pointer(&gpus), false);
}

int64_t lease_gpus_count(const char *gpus)
{
    int64_t count = *gpus != '\0';
    for (; *gpus; gpus++)
        count += *gpus == ',';
    return count;
}

bool lease_names_gpu(const LeaseRecord *lease, const char *device)
{
    g_auto(GStrv) devices = g_strsplit(lease->gpus, ",", -1);
    return g_strv_contains((const char *const *)devices, device);
}

bool lease_check(const LeaseRecord *lease, GError **error)
{
    return !*lease->gpus || lease->milligpus <= lease_gpus_count(lease->gpus) * WHOLE_GPU ||
           fail(error, ERROR_INPUT,
                "is more than the number of GPUs that are named, %d; name more GPUs or lease fewer",
                (int)lease_gpus_count(lease->gpus));
}

bool lease_cancels(const LeaseRecord *known, const LeaseRecord *declared)
{
    return known && declared->milligpus == 0 &&
           (known->milligpus > 0 || !text_equal(known->sku, NO_GPU_SKU));
}

void lease_complete(const LeaseRecord *known, LeaseRecord *declared)
{
    bool cancels = lease_cancels(known, declared);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        if (cancels || declared->resources[kind] < 0)
            declared->resources[kind] = known && !cancels ? known->resources[kind] : 0;
    if (declared->milligpus == 0 && !cancels && (known || lease_has_resources(declared)))
        declared->sku = NO_GPU_SKU;
}

static bool resources_differ(const LeaseRecord *known, const LeaseRecord *declared)
{
    for (int kind = 0; lease_has_resources(known) && kind < RESOURCE_KINDS; kind++)
        if (MIN(known->resources[kind], declared->resources[kind]) >= 0 &&
            known->resources[kind] != declared->resources[kind])
            return true;
    return false;
}

static bool is_finished(const LeaseRecord *lease)
{
    return lease->span.to_ms != NEVER_MS && lease->job_state != JOB_RUNNING;
}

LeaseChange lease_compare(const LeaseRecord *known, const LeaseRecord *declared)
{
    if (!text_equal(known->owner, declared->owner) || sku_compare(known->sku, declared->sku) != 0 ||
        known->milligpus != declared->milligpus || resources_differ(known, declared) ||
        known->span.from_ms != declared->span.from_ms ||
        !clusters_agree(known->cluster, declared->cluster) ||
        !text_equal(known->gpus, declared->gpus) ||
        (*declared->node && !text_equal(known->node, declared->node)) ||
        (known->job_state == JOB_NONE) != (declared->job_state == JOB_NONE))
        return LEASE_DIFFERS;
    if (is_finished(known))
        return !is_finished(declared) || declared->span.to_ms == known->span.to_ms ? LEASE_KNOWN
                                                                                   : LEASE_DIFFERS;
    return is_finished(declared) || declared->span.to_ms > known->span.to_ms ? LEASE_ADVANCES
                                                                             : LEASE_KNOWN;
}

char *lease_labels_after(const LeaseRecord *known, const LeaseRecord *declared, bool amends)
{
    LeaseChange change = lease_compare(known, declared);
    bool is_job = declared->job_state != JOB_NONE;
    if (is_job && change == LEASE_ADVANCES) {
        g_autofree char *lasting = labels_merge(LABEL_STATE "=", known->labels);
        return labels_merge(declared->labels, lasting);
    }
    if (is_job && change == LEASE_KNOWN && !is_finished(declared) &&
        (is_finished(known) || declared->span.to_ms < known->span.to_ms)) {
        g_autofree char *lasting = labels_merge(LABEL_STATE "=", amends ? declared->labels : "");
        return labels_merge(known->labels, lasting);
    }
    if (!amends && change == LEASE_ADVANCES) {
        g_autofree char *state = labels_get(declared->labels, LABEL_STATE);
        g_autofree char *lasting = labels_merge(*state ? LABEL_STATE "=" : "", known->labels);
        return labels_merge(lasting, declared->labels);
    }
    return labels_merge(amends ? declared->labels : known->labels, amends ? known->labels : "");
}

char *lease_describe(const LeaseRecord *lease)
{
    bool open = lease->span.to_ms == NEVER_MS;
    ShortText end = open ? text_excerpt("open") : instant_format(lease->span.to_ms, zone_utc());
    g_autoptr(GString) resources = g_string_new(NULL);
    for (int kind = 0; kind < RESOURCE_KINDS; kind++)
        if (lease->resources[kind] > 0)
            g_string_append_printf(resources, ", %s %s",
                                   resource_format(kind, lease->resources[kind]).text,
                                   resource_forms[kind].noun);
    return g_strdup_printf("(%s, %s x %s%s, %s to %s%s%s%s%s%s%s)", lease->owner,
                           decimal_format(lease->milligpus, WHOLE_GPU, 0).text, lease->sku,
                           resources->str, instant_format(lease->span.from_ms, zone_utc()).text,
                           end.text, *lease->node ? ", node " : "", lease->node,
                           *lease->gpus ? ", cards " : "", lease->gpus,
                           *lease->labels ? ", labels " : "", lease->labels);
}
