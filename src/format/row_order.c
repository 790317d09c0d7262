#include "format/row_order.h"

static bool add_sort_column(RowOrder *order, const void *request, const char *name, GError **error)
{
    if (order->sort_count == SORT_COLUMNS_MAX)
        return fail(error, ERROR_USAGE, "a list sorts by at most %d columns", SORT_COLUMNS_MAX);
    bool descends = *name == '-';
    int column = column_find(order->columns, request, name + descends, error);
    order->sort[order->sort_count].column = column;
    order->sort[order->sort_count++].descends = descends;
    return column >= 0;
}

bool row_order_init(RowOrder *order, const Column *columns, const void *request, const char *sort,
                    bool key_descends, GError **error)
{
    *order = (RowOrder){columns, .key_descends = key_descends};
    for (int i = 0; columns[i].name; i++) {
        g_assert(columns[i].key_rank <= KEY_COLUMNS_MAX);
        if (columns[i].key_rank) {
            order->key_columns[columns[i].key_rank - 1] = i;
            order->key_count++;
        }
    }
    g_auto(GStrv) names = g_strsplit(sort ? sort : "", ",", -1);
    for (char **name = names; *name; name++)
        if (!add_sort_column(order, request, g_strstrip(*name), error))
            return false;
    return true;
}

/* A key of text does not count, since it is in the order of its bytes. */
bool row_order_is_offered(const RowOrder *order)
{
    int first = order->sort[0].column;
    return order->sort_count == 0 ||
           (order->sort_count == 1 && order->key_count > 0 && first == order->key_columns[0] &&
            order->columns[first].type == COLUMN_COUNT &&
            order->sort[0].descends == order->key_descends);
}

static size_t key_size(const RowOrder *order)
{
    return MAX(order->key_count, 1);
}

RowPlace row_order_place(const RowOrder *order, const Cell *cells, int64_t position)
{
    RowPlace place = {.key = {COUNT_CELL(position)}};
    for (size_t i = 0; i < order->sort_count; i++) {
        int column = order->sort[i].column;
        place.values[i] = column_value_of(&order->columns[column], &cells[column]);
    }
    for (size_t i = 0; i < order->key_count; i++)
        place.key[i] = cells[order->key_columns[i]];
    return place;
}

/* Keys are in the order of the store's indexes, which is by bytes. */
static int compare_key_cells(const Cell *left, const Cell *right)
{
    return left->text ? compare_int64(g_strcmp0(left->text, right->text), 0)
                      : (left->number > right->number) - (left->number < right->number);
}

int row_order_compare(const RowOrder *order, const RowPlace *left, const RowPlace *right)
{
    for (size_t i = 0; i < order->sort_count; i++) {
        int result = column_value_compare(left->values[i], right->values[i]);
        bool has_empty =
            left->values[i].kind == VALUE_EMPTY || right->values[i].kind == VALUE_EMPTY;
        if (result != 0)
            return order->sort[i].descends && !has_empty ? -result : result;
    }
    for (size_t i = 0; i < key_size(order); i++) {
        int result = compare_key_cells(&left->key[i], &right->key[i]);
        if (result != 0)
            return i == 0 && order->key_count > 0 && order->key_descends ? -result : result;
    }
    return 0;
}

static char *sort_text(const RowOrder *order)
{
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < order->sort_count; i++)
        g_string_append_printf(text, "%s%s%s", i ? "," : "", order->sort[i].descends ? "-" : "",
                               order->columns[order->sort[i].column].name);
    return g_string_free(text, false);
}

/* Text is cut after the last character that can affect its order. */
static json_t *write_value(ColumnValue value)
{
    if (value.kind == VALUE_NUMBER)
        return json_pack("[sI]", decimal_format(value.number, 1, 0).text,
                         (json_int_t)value.divisor);
    if (value.kind == VALUE_EMPTY)
        return json_null();
    const char *end = value.text;
    while (*end && end < value.text + TEXT_ORDER_BYTES_MAX)
        end = g_utf8_find_next_char(end, NULL);
    return json_stringn(value.text, (size_t)(end - value.text));
}

static bool read_value(const json_t *written, ColumnValue *value)
{
    const char *number = json_string_value(json_array_get(written, 0));
    int64_t divisor = json_integer_value(json_array_get(written, 1));
    if (number && divisor > 0)
        *value = (ColumnValue){VALUE_NUMBER, wide_parse(number), divisor};
    else if (json_is_string(written))
        *value = (ColumnValue){VALUE_TEXT, .text = json_string_value(written)};
    else
        *value = (ColumnValue){VALUE_EMPTY};
    return value->kind != VALUE_EMPTY || json_is_null(written);
}

char *row_order_write_cursor(const RowOrder *order, const RowPlace *place)
{
    json_auto_t *key = json_array();
    json_auto_t *values = json_array();
    for (const Cell *cell = place->key; cell < place->key + key_size(order); cell++)
        json_array_append_new(key, cell->text ? json_string(cell->text)
                                              : json_integer((json_int_t)cell->number));
    for (size_t i = 0; i < order->sort_count; i++)
        json_array_append_new(values, write_value(place->values[i]));
    g_autofree char *sort = sort_text(order);
    json_auto_t *sorted = json_pack("{ss sO sO}", "sort", sort, "values", values, "key", key);
    g_autofree char *json = json_dumps(order->sort_count ? sorted : key, JSON_COMPACT);
    char *standard = g_base64_encode((const guchar *)json, strlen(json));
    return g_strdelimit(g_strdelimit(standard, "+", '-'), "/", '_');
}

json_t *row_order_read_cursor(const RowOrder *order, const char *cursor, RowPlace *place)
{
    g_autofree char *standard = g_strdelimit(g_strdelimit(g_strdup(cursor), "-", '+'), "_", '/');
    gsize size = 0;
    g_autofree guchar *json = g_base64_decode(standard, &size);
    json_auto_t *read = json_loadb((const char *)json, size, 0, NULL);
    const json_t *key = order->sort_count ? json_object_get(read, "key") : read;
    g_autofree char *sort = sort_text(order);
    if (json_array_size(key) != key_size(order) ||
        (order->sort_count && g_strcmp0(json_string_value(json_object_get(read, "sort")), sort)))
        return NULL;
    for (size_t i = 0; i < key_size(order); i++) {
        const json_t *value = json_array_get(key, i);
        place->key[i] = json_is_integer(value) ? COUNT_CELL(json_integer_value(value))
                                               : TEXT_CELL(json_string_value(value));
    }
    for (size_t i = 0; i < order->sort_count; i++)
        if (!read_value(json_array_get(json_object_get(read, "values"), i), &place->values[i]))
            return NULL;
    return json_incref(read);
}
