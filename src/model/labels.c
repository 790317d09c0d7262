#include "model/labels.h"

#include "base/text.h"
#include "model/name.h"

const char *const labels_slurm_states[] = {
    "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "REQUEUED", "RESIZING",
    "REVOKED",   "RUNNING",       "SUSPENDED", "TIMEOUT",  NULL};

bool labels_next(const char **rest, Label *label)
{
    if (!**rest)
        return false;
    *label = (Label){*rest, strcspn(*rest, "=,"), strcspn(*rest, ",")};
    *rest += label->size + ((*rest)[label->size] == ',');
    return true;
}

char *label_name(Label label)
{
    return g_strndup(label.text, label.name_size);
}

static char *unescaped(const char *text, size_t size)
{
    GString *value = g_string_new_len(text, (gssize)size);
    g_string_replace(value, "%2C", ",", 0);
    g_string_replace(value, "%25", "%", 0);
    return g_string_free(value, false);
}

char *label_value(Label label)
{
    size_t start = MIN(label.name_size + 1, label.size);
    return unescaped(label.text + start, label.size - start);
}

static int compare_names(Label left, Label right)
{
    int order = memcmp(left.text, right.text, MIN(left.name_size, right.name_size));
    return order ? order : (left.name_size > right.name_size) - (left.name_size < right.name_size);
}

static Label label_named(const char *name)
{
    return (Label){name, strlen(name), strlen(name)};
}

static bool find(const char *labels, Label named, Label *found)
{
    while (labels_next(&labels, found))
        if (compare_names(*found, named) == 0)
            return true;
    return false;
}

static void append(GString *labels, Label label)
{
    if (labels->len > 0)
        g_string_append_c(labels, ',');
    g_string_append_len(labels, label.text, (gssize)label.size);
}

/* What is allowed must never depend on a version of Unicode, because signed records are checked. */
static bool is_name(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (!(text[i] & 0x80) && !g_ascii_islower(text[i]) && !g_ascii_isdigit(text[i]) &&
            !strchr("_-./", text[i]))
            return false;
    return size > 0 && size <= LABEL_NAME_BYTES_MAX;
}

char *label_name_parse(const char *text, GError **error)
{
    if (!long_name_check(text, LABEL_NAME_BYTES_MAX, error))
        return NULL;
    g_autofree char *narrow = text_narrow(text);
    g_autofree char *name = g_ascii_strdown(g_strdelimit(g_strstrip(narrow), " ", '_'), -1);
    if (is_name(name, strlen(name)))
        return g_steal_pointer(&name);
    g_set_error(error, ERROR_DOMAIN, ERROR_INPUT,
                "is not the name of a label, which has letters, digits and the signs _ - . and /");
    return NULL;
}

bool labels_check_size(const char *labels, GError **error)
{
    int count = 0;
    size_t size = 0;
    for (Label label; labels_next(&labels, &label);)
        if (label_has_value(label))
            size += label.size + (count++ > 0);
    if (count > LABELS_MAX)
        return fail(error, ERROR_INPUT, "makes more than the limit of %d labels", LABELS_MAX);
    return size <= LABELS_BYTES_MAX ||
           fail(error, ERROR_INPUT, "makes the labels longer than the limit of %d bytes together",
                LABELS_BYTES_MAX);
}

static void merge(GString *merged, const char *first, const char *second, bool keeps_empty)
{
    Label left, right;
    bool has_left = labels_next(&first, &left), has_right = labels_next(&second, &right);
    while (has_left || has_right) {
        int order = !has_left ? 1 : !has_right ? -1 : compare_names(left, right);
        Label taken = order <= 0 ? left : right;
        if (keeps_empty || label_has_value(taken))
            append(merged, taken);
        has_left = order <= 0 ? labels_next(&first, &left) : has_left;
        has_right = order >= 0 ? labels_next(&second, &right) : has_right;
    }
}

static void append_escaped(GString *label, const char *name, const char *value)
{
    g_string_append_c(g_string_append(label, name), '=');
    for (const char *next = value; *next; next++)
        if (*next == ',' || *next == '%')
            g_string_append(label, *next == ',' ? "%2C" : "%25");
        else
            g_string_append_c(label, *next);
}

char *labels_of_one(const char *name, const char *value)
{
    GString *label = g_string_new(NULL);
    append_escaped(label, name, value);
    return g_string_free(label, false);
}

static bool sorts_last(const GString *labels, const char *name)
{
    const char *comma = strrchr(labels->str, ','), *rest = comma ? comma + 1 : labels->str;
    Label last;
    return !labels_next(&rest, &last) || compare_names(last, label_named(name)) < 0;
}

/* "node_fail" and "CANCELLED by 12" are Slurm's states. Any other value stays as it is. */
static const char *usual_state(const char *value)
{
    const char *by = strstr(value, " by ");
    size_t size = by ? (size_t)(by - value) : strlen(value);
    for (const char *const *state = labels_slurm_states; *state; state++)
        if (strlen(*state) == size && g_ascii_strncasecmp(*state, value, size) == 0)
            return *state;
    return value;
}

bool labels_put(GString *labels, const char *name, const char *value, GError **error)
{
    if (!long_name_check(value, LABEL_VALUE_BYTES_MAX, error))
        return false;
    value = text_equal(name, LABEL_STATE) ? usual_state(value) : value;
    size_t size = labels->len;
    if (sorts_last(labels, name)) { /* A file's rows take this way, which copies nothing. */
        append_escaped(g_string_append(labels, size > 0 ? "," : ""), name, value);
        bool fits = !*value || labels_check_size(labels->str, error);
        g_string_truncate(labels, fits ? labels->len : size);
        return fits;
    }
    g_autofree char *label = labels_of_one(name, value);
    g_autoptr(GString) merged = g_string_new(NULL);
    merge(merged, label, labels->str, true);
    if (!labels_check_size(merged->str, error))
        return false;
    g_string_assign(labels, merged->str);
    return true;
}

/* The length of the typed label at the start of the text. */
static size_t typed_size(const char *text)
{
    const char *end = text + strcspn(text, ",");
    while (*end && end[1 + strcspn(end + 1, "=,")] != '=')
        end += 1 + strcspn(end + 1, ",");
    return (size_t)(end - text);
}

static bool put_typed(GString *labels, const char *text, size_t size, GError **error)
{
    Label typed = {text, MIN(strcspn(text, "="), size), size}, earlier;
    if (typed.name_size == size)
        return fail(error, ERROR_INPUT, "is not NAME=VALUE, such as project=vision");
    g_autofree char *given = label_name(typed), *value = label_value(typed);
    g_autofree char *name = label_name_parse(given, error);
    if (!name)
        return fail_within(error, "has \"%s\", which ", text_excerpt(given).text);
    g_autofree char *before =
        find(labels->str, label_named(name), &earlier) ? label_value(earlier) : NULL;
    if (before && !text_equal(before, g_strstrip(value)))
        return fail(error, ERROR_INPUT, "gives the label %s a second value; give it once", name);
    return labels_put(labels, name, g_strstrip(value), error);
}

bool labels_parse(GString *labels, const char *text, GError **error)
{
    if (!long_name_check(text, LONG_NAME_BYTES_MAX, error))
        return false;
    for (size_t size = 0; *text; text += size + (text[size] == ',')) {
        size = typed_size(text);
        if (!put_typed(labels, text, size, error))
            return false;
    }
    return true;
}

static bool has_valid_value(Label label)
{
    size_t size = 0;
    for (size_t i = label.name_size + 1; i < label.size; i++, size++) {
        if (label.text[i] != '%')
            continue;
        if (strncmp(label.text + i, "%2C", 3) != 0 && strncmp(label.text + i, "%25", 3) != 0)
            return false;
        i += 2;
    }
    return size > 0 && size <= LABEL_VALUE_BYTES_MAX;
}

bool labels_are_valid(const char *labels)
{
    if (!long_name_check(labels, LABELS_BYTES_MAX, NULL) || g_str_has_suffix(labels, ","))
        return false;
    Label label, previous = label_named("");
    for (int count = 1; labels_next(&labels, &label); previous = label, count++)
        if (count > LABELS_MAX || !is_name(label.text, label.name_size) ||
            !has_valid_value(label) || compare_names(previous, label) >= 0)
            return false;
    return true;
}

int labels_count(const char *labels)
{
    int count = 0;
    for (Label label; labels_next(&labels, &label);)
        count++;
    return count;
}

bool labels_have_name(const char *labels, const char *name)
{
    return find(labels, label_named(name), &(Label){0});
}

char *labels_get(const char *labels, const char *name)
{
    Label label;
    return find(labels, label_named(name), &label) ? label_value(label) : g_strdup("");
}

char *labels_merge(const char *first, const char *second)
{
    GString *merged = g_string_new(NULL);
    merge(merged, first, second, false);
    return g_string_free(merged, false);
}

char *labels_with_api_key(const char *labels, const char *api_key)
{
    g_autofree char *of_key = text_is_empty(api_key) ? NULL : labels_of_one(LABEL_API_KEY, api_key);
    return labels_merge(of_key ? of_key : "", labels ? labels : "");
}

char *labels_select(const char *labels, const char *const *names)
{
    GString *selected = g_string_new(NULL);
    for (Label label; labels_next(&labels, &label);) {
        const char *const *name = names;
        while (*name && compare_names(label, label_named(*name)) != 0)
            name++;
        if (*name)
            append(selected, label);
    }
    return g_string_free(selected, false);
}

bool labels_match(const char *labels, const char *wanted)
{
    for (Label label, found; labels_next(&wanted, &label);) {
        bool has_name = find(labels, label, &found);
        if (has_name ? found.size != label.size || memcmp(found.text, label.text, label.size) != 0
                     : label_has_value(label))
            return false;
    }
    return true;
}
