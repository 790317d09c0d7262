#include "format/label_columns.h"

#include "format/column_guards.h"
#include "model/labels.h"

static void label_column_clear(gpointer column)
{
    g_free(((LabelColumn *)column)->name);
    g_free(((LabelColumn *)column)->flaw);
}

static int compare_columns(gconstpointer left, gconstpointer right)
{
    return g_strcmp0(((const LabelColumn *)left)->name, ((const LabelColumn *)right)->name);
}

/* The label that a heading with no prefix gives, or NULL. */
static const char *plain_name(const char *key, const TableReading *reading)
{
    if (table_kind_is_usage(reading->kind))
        key = text_equal(key, "用户") ? LABEL_USER : text_equal(key, "项目") ? LABEL_PROJECT : key;
    key = text_equal(key, "apikey") ? LABEL_API_KEY : key;
    return g_strv_contains(reading->label_names, key) ? key : NULL;
}

static bool describe(LabelColumn *column, const TableReading *reading)
{
    g_autofree char *narrow = text_narrow(column->heading), *key = column_key(column->heading);
    column->is_prefixed = g_ascii_strncasecmp(narrow, LABEL_PREFIX, strlen(LABEL_PREFIX)) == 0;
    if (!column->is_prefixed) {
        column->name = g_strdup(plain_name(key, reading));
        return column->name || (text_equal(key, "labels") &&
                                (reading->kind == TABLE_PRICES || reading->kind == TABLE_TENANTS));
    }
    g_autoptr(GError) error = NULL;
    column->name = label_name_parse(narrow + strlen(LABEL_PREFIX), &error);
    if (error)
        column->flaw = g_strconcat("is under a heading that ", error->message, NULL);
    return true;
}

GArray *label_columns_find(const GPtrArray *headings, const TableReading *reading)
{
    GArray *columns = g_array_new(false, false, sizeof(LabelColumn));
    g_array_set_clear_func(columns, label_column_clear);
    for (guint i = 0; reading->label_names && i < headings->len && columns->len < LABEL_COLUMNS_MAX;
         i++) {
        LabelColumn column = {(int)i, headings->pdata[i]};
        if (describe(&column, reading))
            g_array_append_val(columns, column);
    }
    g_array_sort(columns, compare_columns);
    return columns;
}

bool label_columns_have(const GArray *columns, int position)
{
    for (guint i = 0; i < columns->len; i++)
        if (g_array_index(columns, LabelColumn, i).position == position)
            return true;
    return false;
}

static bool put_set(TableRow *row, const char *cell, GError **error)
{
    g_autoptr(GString) labels = g_string_new(row->labels->str);
    row->has_all_labels = labels_parse(labels, cell, error);
    if (row->has_all_labels)
        g_string_assign(row->labels, labels->str);
    return row->has_all_labels;
}

static bool put_one(TableRow *row, const char *name, const char *cell, GError **error)
{
    g_autofree char *earlier =
        labels_have_name(row->labels->str, name) ? labels_get(row->labels->str, name) : NULL;
    if (text_is_empty(earlier))
        return labels_put(row->labels, name, cell, error);
    return !*cell || text_equal(earlier, cell) ||
           fail(error, ERROR_INPUT, "differs from \"%s\", which another column gives this label",
                text_excerpt(earlier).text);
}

/* In a price file, a plain `state` may also say whether the row applies. Returns whether it does.
 */
static bool is_status(const LabelColumn *column, const char *cell, TableRow *row,
                      const TableReading *reading)
{
    if (column->is_prefixed || g_strcmp0(column->name, LABEL_STATE) != 0 || !*cell ||
        g_strv_contains(labels_slurm_states, cell))
        return false;
    g_autofree char *cause = column_guard_check(column_guard_find(TABLE_PRICES, LABEL_STATE), cell,
                                                reading->currency_code);
    if (!cause)
        return true;
    row->sound = false;
    faults_add(row->faults, row->line, LABEL_STATE,
               "\"%s\" is not a Slurm job's state, such as NODE_FAIL. If it is another label, name "
               "the column `label.state`; if the row does not apply, delete it",
               text_excerpt(cell).text);
    return true;
}

void label_column_read(const LabelColumn *column, const char *cell, TableRow *row,
                       const TableReading *reading)
{
    bool is_price = reading->kind == TABLE_PRICES;
    if (is_price && is_status(column, cell, row, reading))
        return;
    if (is_price && (text_equal(cell, "*") || text_equal(cell, "-")))
        cell = "";
    g_autoptr(GError) error = NULL;
    if (column->flaw   ? !*cell
        : column->name ? put_one(row, column->name, cell, &error)
                       : put_set(row, cell, &error))
        return;
    row->sound &= !is_price;
    faults_add(is_price              ? row->faults
               : column->is_prefixed ? &row->traits->refused_labels
                                     : &row->traits->left_out_labels,
               row->line, text_excerpt(column->heading).text, "\"%s\" %s", text_excerpt(cell).text,
               column->flaw ? column->flaw : error->message);
}
