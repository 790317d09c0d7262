#include "model/priced_labels.h"

#include "base/text.h"

struct PricedLabels {
    GHashTable *starts_ms; /* by NAME=VALUE, and by NAME= for the earliest of that name */
};

PricedLabels *priced_labels_new(void)
{
    PricedLabels *priced = g_new(PricedLabels, 1);
    priced->starts_ms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return priced;
}

void priced_labels_free(PricedLabels *priced)
{
    g_hash_table_unref(priced->starts_ms);
    g_free(priced);
}

int64_t priced_labels_from_ms(const PricedLabels *priced, const char *label)
{
    const int64_t *from_ms = g_hash_table_lookup(priced->starts_ms, label);
    return from_ms ? *from_ms : NEVER_MS;
}

static int64_t start_of(const PricedLabels *priced, const char *text, size_t size)
{
    char label[LABELS_BYTES_MAX + 1];
    g_strlcpy(label, text, MIN(size + 1, sizeof label));
    return priced_labels_from_ms(priced, label);
}

static void move_start_back(PricedLabels *priced, const char *text, size_t size, int64_t from_ms)
{
    if (from_ms < start_of(priced, text, size))
        g_hash_table_insert(priced->starts_ms, g_strndup(text, size),
                            g_memdup2(&from_ms, sizeof from_ms));
}

void priced_labels_add(PricedLabels *priced, const char *labels, int64_t from_ms)
{
    for (Label label; labels_next(&labels, &label);) {
        move_start_back(priced, label.text, label.size, from_ms);
        move_start_back(priced, label.text, MIN(label.name_size + 1, label.size), from_ms);
    }
}

void priced_labels_visit(const PricedLabels *priced,
                         void (*visit)(const char *label, int64_t from_ms, void *context),
                         void *context)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, priced->starts_ms);
    for (gpointer label, from_ms; g_hash_table_iter_next(&next, &label, &from_ms);)
        if (strlen(label) > strcspn(label, "=") + 1)
            visit(label, *(int64_t *)from_ms, context);
}

bool priced_labels_cover(const PricedLabels *priced, const PricedLabels *other, Range range)
{
    GHashTableIter next;
    g_hash_table_iter_init(&next, other->starts_ms);
    for (gpointer label, from_ms; g_hash_table_iter_next(&next, &label, &from_ms);) {
        int64_t needed_ms = MAX(*(int64_t *)from_ms, range.from_ms);
        if (needed_ms < range.to_ms && priced_labels_from_ms(priced, label) > needed_ms)
            return false;
    }
    return true;
}

static char *keep_priced(const PricedLabels *priced, const char *labels, int64_t instant_ms,
                         bool keeps_values)
{
    GString *kept = g_string_new(NULL);
    for (Label label; labels_next(&labels, &label);) {
        size_t size = MIN(label.name_size + 1, label.size);
        if (start_of(priced, label.text, size) > instant_ms)
            continue;
        if (keeps_values || start_of(priced, label.text, label.size) <= instant_ms)
            size = label.size;
        g_string_append_len(g_string_append(kept, kept->len ? "," : ""), label.text, (gssize)size);
    }
    return g_string_free(kept, false);
}

char *priced_labels_reduce(const PricedLabels *priced, const char *labels, const char *api_key,
                           int64_t instant_ms)
{
    bool has_key =
        !text_is_empty(api_key) && priced_labels_from_ms(priced, LABEL_API_KEY "=") != NEVER_MS;
    g_autofree char *with_key = has_key ? labels_with_api_key(labels, api_key) : NULL;
    return keep_priced(priced, with_key ? with_key : labels ? labels : "", instant_ms, false);
}

char *priced_labels_select(const PricedLabels *priced, const char *labels)
{
    return keep_priced(priced, labels, INSTANT_MAX_MS, true);
}
