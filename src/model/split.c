#include "model/split.h"

#include "model/name.h"

static GHashTable *known; /* arrays of SplitPart, by their text */
G_LOCK_DEFINE_STATIC(known);

static int compare_tenants(gconstpointer left, gconstpointer right)
{
    return strcmp(((const SplitPart *)left)->tenant, ((const SplitPart *)right)->tenant);
}

ShortText split_percent(const SplitPart *part)
{
    return decimal_format(part->millionths, power_of_ten(SPLIT_PERCENT_PLACES), 0);
}

char *split_format(GArray *parts)
{
    g_array_sort(parts, compare_tenants);
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < parts->len; i++) {
        const SplitPart *part = &g_array_index(parts, SplitPart, i);
        g_string_append(text, i > 0 ? "," : "");
        g_string_append_uri_escaped(text, part->tenant, NULL, true);
        g_string_append_printf(text, "=%s", split_percent(part).text);
    }
    return g_string_free(text, false);
}

static void part_clear(gpointer part)
{
    g_free((char *)((SplitPart *)part)->tenant);
}

/* Reads items that are NAME=PERCENT, or PERCENT alone. NULL if they come to more than the whole. */
static GArray *parse(const char *text, int64_t *total)
{
    g_autoptr(GArray) parts = g_array_new(true, true, sizeof(SplitPart));
    g_array_set_clear_func(parts, part_clear);
    g_auto(GStrv) items = g_strsplit(text, ",", SPLIT_PARTS_MAX);
    *total = 0;
    for (int i = 0; items[i]; i++) {
        const char *sign = strchr(items[i], '=');
        SplitPart part = {.position = i};
        if (!decimal_parse(sign ? sign + 1 : items[i], SPLIT_PERCENT_PLACES, SPLIT_WHOLE - *total,
                           &part.millionths, NULL) ||
            part.millionths == 0)
            return NULL;
        part.tenant = sign ? g_uri_unescape_segment(items[i], sign, NULL) : g_strdup("");
        if (!part.tenant)
            return NULL;
        *total += part.millionths;
        g_array_append_val(parts, part);
    }
    return parts->len > 0 ? g_steal_pointer(&parts) : NULL;
}

bool split_is_valid(const char *split, const char *first_tenant)
{
    int64_t total;
    g_autoptr(GArray) parts = parse(split, &total);
    if (!parts || parts->len < 2 || total != SPLIT_WHOLE)
        return false;
    const SplitPart *all = (const SplitPart *)parts->data;
    for (guint i = 0; i < parts->len; i++)
        if (!name_check(all[i].tenant, NULL) ||
            strcmp(i > 0 ? all[i - 1].tenant : "", all[i].tenant) >= 0)
            return false;
    g_autofree char *again = split_format(parts);
    return text_equal(again, split) && text_equal(all->tenant, first_tenant);
}

const SplitPart *split_parts(const char *split)
{
    if (text_is_empty(split))
        return NULL;
    G_LOCK(known);
    if (!known)
        known = g_hash_table_new(g_str_hash, g_str_equal);
    GArray *parts = g_hash_table_lookup(known, split);
    if (!parts && (parts = parse(split, &(int64_t){0})))
        g_hash_table_insert(known, g_strdup(split), parts);
    G_UNLOCK(known);
    return parts ? (const SplitPart *)parts->data : NULL;
}

const SplitPart *split_part_of(const char *split, const char *tenant)
{
    for (const SplitPart *part = split_parts(split); part && part->tenant; part++)
        if (text_equal(part->tenant, tenant))
            return part;
    return NULL;
}

static Wide count_before(const SplitPart *part, Wide things)
{
    int64_t unshared = SPLIT_WHOLE;
    for (const SplitPart *earlier = part - part->position; earlier < part; earlier++) {
        things -= things * earlier->millionths / unshared;
        unshared -= earlier->millionths;
    }
    return things * part->millionths / unshared;
}

Wide split_count(const SplitPart *part, Wide from, Wide to)
{
    return part ? count_before(part, to) - count_before(part, from) : to - from;
}

int64_t split_offset_of_event(const char *id)
{
    int64_t offset = 0;
    for (; *id; id++)
        offset = (offset * 31 + (unsigned char)*id) % 999983;
    return offset;
}

char *split_percents_up_to(const SplitPart *part)
{
    GString *text = g_string_new(NULL);
    for (const SplitPart *each = part - part->position; each <= part; each++)
        g_string_append_printf(text, "%s%s", text->len ? "," : "", split_percent(each).text);
    return g_string_free(text, false);
}

const SplitPart *split_part_of_percents(const char *percents)
{
    const SplitPart *part = percents && !strchr(percents, '=') ? split_parts(percents) : NULL;
    while (part && part[1].tenant)
        part++;
    return part;
}

bool payers_include(Payers payers, const char *tenant)
{
    return text_equal(payers.tenant, tenant) || split_part_of(payers.split, tenant);
}

bool payers_overlap(Payers left, Payers right)
{
    FOR_EACH_PAYER (each, left)
        if (payers_include(right, each.tenant))
            return true;
    return false;
}

char *payers_describe(Payers payers)
{
    GString *text = g_string_new(NULL);
    FOR_EACH_PAYER (each, payers) {
        g_string_append_printf(text, "%s%s", text->len ? ", " : "", each.tenant);
        if (each.part)
            g_string_append_printf(text, " %s%%", split_percent(each.part).text);
    }
    return g_string_free(text, false);
}
