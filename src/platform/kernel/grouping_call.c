#include "platform/kernel/grouping_call.h"

#include "model/labels.h"

static bool is_column(const Call *call, const char *name)
{
    for (const Column *column = call->operation->columns; column->name; column++)
        if (text_equal(column->name, name))
            return true;
    return false;
}

/* A label that has the name of one of the list's own columns needs its prefix. */
static bool read_headings(const Call *call, GPtrArray *headings, GError **error)
{
    g_auto(GStrv) typed = g_strsplit(call_text_or_empty(call, "by"), ",", -1);
    ShortText flag = call_label(call, "by");
    for (char **text = typed; *text; text++) {
        g_autoptr(GError) cause = NULL;
        g_autofree char *heading = label_name_parse(*text, &cause);
        if (!heading)
            return fail(error, ERROR_USAGE, "%s: \"%s\" %s", flag.text, text_excerpt(*text).text,
                        cause->message);
        if (is_column(call, heading))
            return fail(error, ERROR_USAGE,
                        "%s takes labels, and %s is a column of this list; leave it out, or "
                        "write " LABEL_PREFIX "%s for a label of that name",
                        flag.text, heading, heading);
        if (!g_ptr_array_find_with_equal_func(headings, heading, g_str_equal, NULL))
            g_ptr_array_add(headings, g_steal_pointer(&heading));
    }
    return headings->len <= GROUPING_NAMES_MAX ||
           fail(error, ERROR_USAGE, "%s has more than the limit of %d labels; give fewer",
                flag.text, GROUPING_NAMES_MAX);
}

static bool add_filter(const Call *call, Grouping *grouping, GError **error)
{
    grouping->filter = call_labels(call, error);
    if (!grouping->filter)
        return false;
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_strv_builder_addv(all, (const char **)grouping->names);
    Label label;
    for (const char *rest = grouping->filter; labels_next(&rest, &label);) {
        g_autofree char *name = label_name(label);
        g_strv_builder_add(all, name);
    }
    grouping->all_names = (const char *const *)g_strv_builder_end(all);
    return true;
}

bool grouping_read(const Call *call, Grouping *grouping, GError **error)
{
    *grouping = (Grouping){0};
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    if (!read_headings(call, headings, error))
        return false;
    grouping->names = g_new0(char *, headings->len + 1);
    for (guint i = 0; i < headings->len; i++) {
        const char *heading = headings->pdata[i];
        grouping->names[i] = g_strdup(
            heading + (g_str_has_prefix(heading, LABEL_PREFIX) ? strlen(LABEL_PREFIX) : 0));
    }
    return add_filter(call, grouping, error);
}

bool grouping_read_filter(const Call *call, Grouping *grouping, GError **error)
{
    *grouping = (Grouping){g_new0(char *, 1)};
    return add_filter(call, grouping, error);
}

void grouping_clear(Grouping *grouping)
{
    g_clear_pointer(&grouping->names, g_strfreev);
    g_clear_pointer(&grouping->filter, g_free);
    g_strfreev((char **)g_steal_pointer(&grouping->all_names));
}

bool grouping_add_columns(Call *call, GArray *columns, GError **error)
{
    g_autoptr(GPtrArray) headings = g_ptr_array_new_with_free_func(g_free);
    if (!read_headings(call, headings, error))
        return false;
    int last_rank = 0;
    for (guint i = 0; i < columns->len; i++)
        last_rank = MAX(last_rank, g_array_index(columns, Column, i).key_rank);
    for (guint i = 0; i < headings->len; i++) {
        Column column = {g_string_chunk_insert(call->strings, headings->pdata[i]),
                         .key_rank = last_rank ? last_rank + 1 + (int)i : 0};
        g_array_append_val(columns, column);
    }
    return true;
}

char **grouping_values(const Grouping *grouping, const char *labels)
{
    char **values = g_new0(char *, g_strv_length(grouping->names) + 1);
    for (size_t i = 0; grouping->names[i]; i++)
        values[i] = labels_get(labels, grouping->names[i]);
    return values;
}

static Cell *with_values(Call *call, const Cell *cells, char *const *values)
{
    Cell *all = g_new(Cell, call->columns->len);
    size_t count = 0;
    for (; call->operation->columns[count].name; count++)
        all[count] = cells[count];
    for (guint i = 0; values[i]; i++) {
        all[count++] = TEXT_CELL(values[i]);
        call->label_columns.count = i + 1;
        call->label_columns.filled |= (guint)(*values[i] != '\0') << i;
    }
    return all;
}

bool grouping_row(Call *call, const Cell *cells, char *const *values)
{
    g_autofree Cell *all = *values ? with_values(call, cells, values) : NULL;
    return call_row(call, all ? all : cells);
}

bool grouping_give(Call *call, const Grouping *grouping, const Cell *cells, const char *labels)
{
    g_auto(GStrv) values = grouping_values(grouping, labels);
    g_autofree Cell *all = with_values(call, cells, values);
    call_row(call, all);
    return call_matches(call, all);
}
