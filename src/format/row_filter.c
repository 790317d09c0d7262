#include "format/row_filter.h"

#include "base/written_time.h"
#include "format/column_value.h"

enum {
    PLACES_MAX = 18
};

typedef enum {
    IS_NOT,
    IS_AT_MOST,
    IS_AT_LEAST,
    IS,
    IS_BELOW,
    IS_ABOVE,
    CONTAINS,
} Comparison;

/* The longer signs come first, so that "<=" is not read as "<". */
static const char *const signs[] = {"!=", "<=", ">=", "=", "<", ">", "~"};

typedef struct {
    int column;
    Comparison comparison;
    char *text; /* what follows the sign; in folded case for CONTAINS */
    ColumnValue value;
    WrittenTime time;
} Condition;

struct RowFilter {
    const Column *columns;
    GArray *conditions; /* of Condition */
};

static void condition_clear(gpointer condition)
{
    g_free(((Condition *)condition)->text);
}

static bool parse_number(const char *text, ColumnValue *value, GError **error)
{
    const char *point = strchr(text, '.');
    int places = point ? (int)MIN(strlen(point + 1), PLACES_MAX) : 0;
    bool is_negative = text[0] == '-' && text[1] != '+';
    int64_t magnitude;
    if (!decimal_parse(text + is_negative, places, INT64_MAX, &magnitude, error))
        return false;
    *value =
        (ColumnValue){VALUE_NUMBER, is_negative ? -magnitude : magnitude, power_of_ten(places)};
    return true;
}

static bool parse_choice(const Column *column, Condition *condition, GError **error)
{
    int choice = text_choose(condition->text, column->choices);
    condition->value = (ColumnValue){VALUE_NUMBER, choice, 1};
    g_autofree char *choices = g_strjoinv(", ", (char **)column->choices);
    return choice >= 0 || fail(error, ERROR_USAGE, "is not one of %s", choices);
}

/* The error has no subject. */
static bool parse_value(const Column *column, Condition *condition, GError **error)
{
    condition->value = (ColumnValue){VALUE_TEXT, .text = condition->text};
    if (!*condition->text) {
        condition->value.kind = VALUE_EMPTY;
        return condition->comparison == IS || condition->comparison == IS_NOT ||
               fail(error, ERROR_USAGE, "is empty; only = and != take an empty value");
    }
    if (condition->comparison == CONTAINS)
        return true;
    if (column->type == COLUMN_TIME)
        return written_time_parse(condition->text, DATE_ORDER_UNSTATED, &condition->time, error);
    if (column_is_number(column->type))
        return parse_number(condition->text, &condition->value, error);
    return !column->choices || parse_choice(column, condition, error);
}

static bool add_condition(RowFilter *filter, const void *request, const char *text, GError **error)
{
    size_t name_size = strcspn(text, "!<>=~"), sign = 0;
    while (sign < G_N_ELEMENTS(signs) && !g_str_has_prefix(text + name_size, signs[sign]))
        sign++;
    if (sign == G_N_ELEMENTS(signs) || !g_utf8_validate(text, -1, NULL))
        return fail(error, ERROR_USAGE,
                    "\"%s\" is not a condition; give a column, one of = != < <= > >= ~ and a "
                    "value, in quotes for the shell, such as 'due>100'",
                    text_excerpt(text).text);
    g_autofree char *name = g_strndup(text, name_size);
    g_autofree char *value = g_strstrip(g_strdup(text + name_size + strlen(signs[sign])));
    Condition condition = {column_find(filter->columns, request, name, error), (Comparison)sign};
    if (condition.column < 0)
        return false;
    condition.text = sign == CONTAINS ? g_utf8_casefold(value, -1) : g_strdup(value);
    g_autoptr(GError) cause = NULL;
    bool is_valid = parse_value(&filter->columns[condition.column], &condition, &cause);
    g_array_append_val(filter->conditions, condition);
    return is_valid || fail(error, ERROR_USAGE, "in \"%s\", \"%s\" %s", text_excerpt(text).text,
                            text_excerpt(value).text, cause->message);
}

RowFilter *row_filter_new(const Column *columns, const void *request, const char *const *conditions,
                          GError **error)
{
    g_autoptr(RowFilter) filter = g_new(RowFilter, 1);
    *filter = (RowFilter){columns, g_array_new(false, false, sizeof(Condition))};
    g_array_set_clear_func(filter->conditions, condition_clear);
    for (; *conditions; conditions++) {
        if (filter->conditions->len == ROW_FILTER_CONDITIONS_MAX) {
            IGNORE_RESULT(fail(error, ERROR_USAGE, "a list takes at most %d conditions",
                               ROW_FILTER_CONDITIONS_MAX));
            return NULL;
        }
        if (!add_condition(filter, request, *conditions, error))
            return NULL;
    }
    return g_steal_pointer(&filter);
}

void row_filter_free(RowFilter *filter)
{
    g_array_unref(filter->conditions);
    g_free(filter);
}

/* A time with no offset is read on the row's own clock, and a date stands for its whole day. */
static int compare_time(const Cell *cell, WrittenTime time)
{
    if (time.has_offset)
        return compare_int64((int64_t)cell->number, time.wall_ms - time.offset_ms);
    int64_t wall_ms = zone_wall_ms(cell->zone, (int64_t)cell->number);
    return compare_int64(time.has_clock ? wall_ms : floor_to(wall_ms, DAY_MS), time.wall_ms);
}

static bool contains(const Column *column, const Cell *cell, const char *folded_part)
{
    ShortText space;
    g_autofree char *whole = g_utf8_casefold(cell_exact(column->type, cell, &space), -1);
    return strstr(whole, folded_part) != NULL;
}

static bool meets(const Condition *condition, const Column *column, const Cell *cell)
{
    ColumnValue value = column_value_of(column, cell), wanted = condition->value;
    Comparison comparison = condition->comparison;
    if (value.kind == VALUE_EMPTY || wanted.kind == VALUE_EMPTY)
        return comparison == (value.kind == wanted.kind ? IS : IS_NOT);
    if (comparison == CONTAINS)
        return contains(column, cell, condition->text);
    ShortText space;
    if (column->type == COLUMN_TEXT && cell->has_number)
        value = (ColumnValue){VALUE_TEXT, .text = cell_exact(column->type, cell, &space)};
    int order = column->type == COLUMN_TIME && cell->has_number
                    ? compare_time(cell, condition->time)
                    : column_value_compare(value, wanted);
    if (order == 0)
        return comparison == IS || comparison == IS_AT_MOST || comparison == IS_AT_LEAST;
    return comparison == IS_NOT || comparison == (order < 0 ? IS_BELOW : IS_ABOVE) ||
           comparison == (order < 0 ? IS_AT_MOST : IS_AT_LEAST);
}

static bool meets_an_alternative(const RowFilter *filter, int column, const Cell *cells)
{
    for (guint i = 0; i < filter->conditions->len; i++) {
        const Condition *condition = &g_array_index(filter->conditions, Condition, i);
        if (condition->column == column && condition->comparison == IS &&
            meets(condition, &filter->columns[column], &cells[column]))
            return true;
    }
    return false;
}

bool row_filter_matches(const RowFilter *filter, const Cell *cells)
{
    for (guint i = 0; i < filter->conditions->len; i++) {
        const Condition *condition = &g_array_index(filter->conditions, Condition, i);
        int column = condition->column;
        if (condition->comparison == IS
                ? !meets_an_alternative(filter, column, cells)
                : !meets(condition, &filter->columns[column], &cells[column]))
            return false;
    }
    return true;
}

bool row_filter_reads(const RowFilter *filter, int column)
{
    for (guint i = 0; i < filter->conditions->len; i++)
        if (g_array_index(filter->conditions, Condition, i).column == column)
            return true;
    return false;
}
