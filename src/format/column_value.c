#include "format/column_value.h"

#include "model/price.h"

static int64_t divisor_of(ColumnType type, const Cell *cell)
{
    switch (type) {
    case COLUMN_TIME:
        return 1;
    case COLUMN_MONEY:
        return power_of_ten(cell->currency->minor_places);
    case COLUMN_PRICE:
        return power_of_ten(PRICE_PLACES);
    case COLUMN_QUANTITY:
        return cell->meter->steps_per_unit;
    default:
        return power_of_ten(cell->places);
    }
}

ColumnValue column_value_of(const Column *column, const Cell *cell)
{
    if (cell->has_number && column->type == COLUMN_UNIT)
        return (ColumnValue){VALUE_TEXT, .text = cell->meter->unit};
    if (cell->has_number)
        return (ColumnValue){VALUE_NUMBER, cell->number, divisor_of(column->type, cell)};
    if (text_is_empty(cell->text))
        return (ColumnValue){VALUE_EMPTY};
    for (int i = 0; column->choices && column->choices[i]; i++)
        if (text_equal(column->choices[i], cell->text))
            return (ColumnValue){VALUE_NUMBER, i, 1};
    return (ColumnValue){VALUE_TEXT, .text = cell->text};
}

static int compare_wide(Wide left, Wide right)
{
    return (left > right) - (left < right);
}

/* Whole parts first, so that no product can overflow. */
static int compare_numbers(ColumnValue left, ColumnValue right)
{
    if (left.divisor == right.divisor)
        return compare_wide(left.number, right.number);
    int order = compare_wide(left.number / left.divisor, right.number / right.divisor);
    return order ? order
                 : compare_wide(left.number % left.divisor * right.divisor,
                                right.number % right.divisor * left.divisor);
}

int column_value_compare(ColumnValue left, ColumnValue right)
{
    if (left.kind != right.kind || left.kind == VALUE_EMPTY)
        return compare_int64(left.kind, right.kind);
    if (left.kind == VALUE_NUMBER)
        return compare_numbers(left, right);
    int order = g_ascii_strncasecmp(left.text, right.text, TEXT_ORDER_BYTES_MAX);
    return compare_int64(order ? order : strncmp(left.text, right.text, TEXT_ORDER_BYTES_MAX), 0);
}

int column_find(const Column *columns, const void *request, const char *name, GError **error)
{
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; columns[i].name; i++) {
        if (columns[i].applies && !columns[i].applies(request))
            continue;
        if (text_choose(name, (const char *const[]){columns[i].name, NULL}) == 0)
            return i;
        g_string_append_printf(names, "%s%s", names->len ? ", " : "", columns[i].name);
    }
    IGNORE_RESULT(fail(error, ERROR_USAGE, "this list has no column \"%s\"; its columns are %s",
                       text_excerpt(name).text, names->str));
    return -1;
}
