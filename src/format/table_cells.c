#include "format/table_cells.h"

#include "format/written_number.h"
#include "model/name.h"

enum {
    SPREADSHEET_DIGITS = 15 /* that it keeps of a number */
};

void row_fault(TableRow *row, int column, const char *cause)
{
    row->sound = false;
    faults_add(row->faults, row->line, row->columns[column].name, "\"%s\" %s",
               text_excerpt(row->cells[column]).text, cause);
}

static bool require(TableRow *row, int column)
{
    if (row_has(row, column))
        return true;
    row->sound = false;
    faults_add(row->faults, row->line, row->columns[column].name,
               "the cell is empty, and needs a value");
    return false;
}

const char *row_optional_name(TableRow *row, int column)
{
    g_autoptr(GError) error = NULL;
    if (name_check(row->cells[column], &error))
        return row->cells[column];
    row_fault(row, column, error->message);
    return "";
}

const char *row_name(TableRow *row, int column)
{
    return require(row, column) ? row_optional_name(row, column) : "";
}

const char *row_id(TableRow *row, int column)
{
    const char *id = row_name(row, column);
    size_t digits = strspn(id, G_CSET_DIGITS);
    if (!id[digits] && digits > SPREADSHEET_DIGITS + 1) {
        row->traits->long_ids++;
        row->traits->padded_ids +=
            strspn(id + SPREADSHEET_DIGITS, "0") == digits - SPREADSHEET_DIGITS;
    }
    return id;
}

/* Nearly every cell is ASCII, and needs no copy. */
static char *narrow_or_null(const char *cell)
{
    return g_str_is_ascii(cell) ? NULL : text_narrow(cell);
}

static int64_t read_decimal(TableRow *row, int column, const char *number, int places,
                            int64_t maximum)
{
    g_autoptr(GError) error = NULL;
    int64_t value = 0;
    if (require(row, column) &&
        !written_number_parse(number, row->decimal_mark, places, maximum, &value, &error))
        row_fault(row, column, error->message);
    return value;
}

int64_t row_decimal(TableRow *row, int column, int places, int64_t maximum)
{
    g_autofree char *narrow = narrow_or_null(row->cells[column]);
    return read_decimal(row, column, narrow ? narrow : row->cells[column], places, maximum);
}

int64_t row_decimal_in(TableRow *row, int column, const char *text, const char *unit, int places,
                       int64_t maximum)
{
    g_autofree char *narrow = text_narrow(text);
    g_autoptr(GString) number = g_string_new(narrow);
    if (g_str_has_prefix(number->str, unit) || g_str_has_suffix(number->str, unit))
        g_string_replace(number, unit, "", 1);
    g_string_replace(number, "\u00a0", " ", 0);
    return read_decimal(row, column, g_strstrip(number->str), places, maximum);
}

int64_t row_instant_ms(TableRow *row, int column)
{
    g_autoptr(GError) error = NULL;
    WrittenTime time;
    int64_t instant_ms = INSTANT_MIN_MS;
    if (!require(row, column))
        return instant_ms;
    g_autofree char *narrow = narrow_or_null(row->cells[column]);
    if (!written_time_parse(narrow ? narrow : row->cells[column], row->file->date_order, &time,
                            &error) ||
        !written_time_resolve(time, row->file->zone, &instant_ms, &error)) {
        row_fault(row, column, error->message);
        return INSTANT_MIN_MS;
    }
    if (!range_contains((Range){INSTANT_MIN_MS, INSTANT_MAX_MS}, instant_ms)) {
        row_fault(row, column, "is outside the years 2000 to 2199");
        return INSTANT_MIN_MS;
    }
    row->traits->used_zone |= !time.has_offset;
    return instant_ms;
}

Month row_month(const TableRow *row, int column)
{
    g_autofree char *narrow = text_narrow(row->cells[column]);
    g_autoptr(GString) period = g_string_new(g_strdelimit(narrow, "/.", '-'));
    if (g_string_replace(period, "年", "-", 1) && g_str_has_suffix(period->str, "月"))
        g_string_truncate(period, period->len - strlen("月"));
    return month_of_period(period->str);
}

int64_t row_start_ms(TableRow *row, int column)
{
    Month month = row_month(row, column);
    if (!month)
        return row_instant_ms(row, column);
    row->traits->used_zone = true;
    return MAX(INSTANT_MIN_MS, zone_midnight_ms(row->file->zone, month_first_day(month)));
}

int64_t row_millionths(TableRow *row, int column, bool may_be_all)
{
    const char *cell = row->cells[column];
    bool has_sign = strchr(cell, '%') || strstr(cell, "％");
    bool is_percent = has_sign || row->units[column];
    int64_t millionths = row_decimal_in(row, column, cell, "%", is_percent ? 4 : 6, INT64_MAX);
    if (is_percent && !has_sign && millionths > 0 && millionths < power_of_ten(4))
        row_fault(row, column,
                  "could be a fraction, though the heading says percent; write it with its sign, "
                  "as in 20% or 0.2%");
    if (millionths >= power_of_ten(6) + (may_be_all && is_percent))
        row_fault(row, column,
                  row->units[column] ? "is 100% or more; write twenty percent as 20"
                                     : "is 100% or more; write twenty percent as 0.2 or 20%");
    return millionths;
}

int row_choice(TableRow *row, int column, const char *const *choices)
{
    g_autofree char *narrow = text_narrow(row->cells[column]);
    int choice = text_choose(narrow, choices);
    g_autofree char *listed = choice < 0 ? g_strjoinv(", ", (char **)choices) : NULL;
    g_autofree char *cause = listed ? g_strconcat("is not one of ", listed, NULL) : NULL;
    if (cause)
        row_fault(row, column, cause);
    return MAX(choice, 0);
}
