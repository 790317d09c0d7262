#include "format/table_header.h"

#include <inttypes.h>

#include "format/column_units.h"

enum {
    HEADER_LINE_MAX = 100,
    TITLE_BYTES_MAX = 1 << 20, /* since each line is split in every way that it might be */
    START_BYTES = 4096,        /* enough to tell what kind of file was given by mistake */
    HEADINGS_MAX = 1000,
};

/* "GPU Model", "gpuModel" and "gpu-model" all name gpu_model. */
static bool names_column(const char *cell, const char *name)
{
    for (;; cell++, name++) {
        cell += strspn(cell, " _-#");
        name += strspn(name, "_");
        if (g_ascii_tolower(*cell) != g_ascii_tolower(*name) || !*name)
            return !*cell && !*name;
    }
}

/* The cells of a line, if it were a header with this layout. */
static GPtrArray *split_headings(Slice line, Layout layout)
{
    g_auto(Splitter) splitter;
    splitter_start(&splitter, (Layout){layout.separator, layout.is_unquoted});
    GPtrArray *headings = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0, count = splitter_feed(&splitter, line) ? 0 : splitter.offsets->len; i < count;
         i++)
        g_ptr_array_add(headings, g_strdup(splitter_cell(&splitter, (int)i)));
    return headings;
}

static GPtrArray *keys_of(const GPtrArray *headings)
{
    GPtrArray *keys = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < headings->len; i++)
        g_ptr_array_add(keys, column_key(headings->pdata[i]));
    return keys;
}

static void find_free_text(Header *header, const GPtrArray *keys, const char *const *names)
{
    header->first_free = header->last_free = ABSENT;
    for (int position = 0; names && position < (int)header->width; position++) {
        for (const char *const *name = names; *name; name++) {
            if (!names_column(keys->pdata[position], *name))
                continue;
            header->first_free = header->first_free == ABSENT ? position : header->first_free;
            header->last_free = position;
        }
    }
}

/* Finds the columns under their own names. */
static void place_names(Header *header, const GPtrArray *keys, const TableReading *reading)
{
    for (int column = 0; reading->columns[column].name; column++) {
        g_assert(column < TABLE_COLUMNS_MAX);
        int *found = &header->positions[column];
        *found = ABSENT;
        for (int position = 0; position < (int)header->width; position++) {
            if (!names_column(keys->pdata[position], reading->columns[column].name))
                continue;
            if (*found != ABSENT &&
                !reading->free_text) /* sacct gives a column as often as asked */
                header->repeated = reading->columns[column].name;
            *found = position;
        }
    }
}

static int column_of_synonym(const TableReading *reading, const char *key)
{
    const char *name = column_of_key(reading->kind, key);
    for (int column = 0; name && reading->columns[column].name; column++)
        if (text_equal(reading->columns[column].name, name))
            return column;
    return ABSENT;
}

/* Finds the required columns, or the optional ones, that are not there under their own names. */
static void place_synonyms(Header *header, const GPtrArray *keys, const TableReading *reading,
                           bool required)
{
    bool is_placed[TABLE_COLUMNS_MAX] = {0};
    for (int position = 0; position < (int)header->width; position++) {
        int column = column_of_synonym(reading, keys->pdata[position]);
        if (column == ABSENT || reading->columns[column].required != required)
            continue;
        if (is_placed[column])
            header->repeated = reading->columns[column].name;
        if (header->positions[column] != ABSENT)
            continue;
        header->positions[column] = position;
        is_placed[column] = true;
        header->needs_synonyms |= required;
    }
}

/* A file of usage that needs no synonym may be stored already, by a release that knew none. To
 * read more of it would turn its rows from repeats into conflicts. */
static bool is_read_by_names_alone(const Header *header, const TableReading *reading)
{
    return table_kind_is_usage(reading->kind) && !header->needs_synonyms;
}

static Header try_header(Slice line, const TableReading *reading, const char *separator)
{
    const TableColumn *columns = reading->columns;
    Header header = {.layout = {separator, reading->free_text && *separator == '|'},
                     .simulated_position = ABSENT};
    g_autoptr(GPtrArray) headings = split_headings(line, header.layout);
    g_autoptr(GPtrArray) keys = keys_of(headings);
    header.layout.width = header.width = keys->len;
    find_free_text(&header, keys, reading->free_text);
    for (int position = 0; position < (int)header.width; position++)
        if (text_equal(keys->pdata[position], SIMULATED_COLUMN))
            header.simulated_position = position;
    place_names(&header, keys, reading);
    place_synonyms(&header, keys, reading, true);
    if (!is_read_by_names_alone(&header, reading))
        place_synonyms(&header, keys, reading, false);
    for (int column = 0; columns[column].name; column++) {
        int found = header.positions[column];
        header.found += found != ABSENT;
        header.missing += found == ABSENT && columns[column].required;
        if (columns[column].required)
            header.width_required = MAX(header.width_required, (guint)(found + 1));
    }
    return header;
}

static void note_unread(Header *header, int position, const TableReading *reading)
{
    const char *heading = header->headings->pdata[position];
    GString *list = reading->traits->ignored_columns;
    if (list->len < 200)
        g_string_append_printf(list, "%s%s", list->len ? ", " : "", text_excerpt(heading).text);
    g_autofree char *key = column_key(heading);
    UnreadColumn unread = {position, .column = column_of_synonym(reading, key),
                           .is_tolerated = is_read_by_names_alone(header, reading)};
    if (unread.is_tolerated && unread.column != ABSENT &&
        header->positions[unread.column] == ABSENT)
        unread.column = ABSENT;
    bool has_unit = column_unit_start(key);
    if (unread.column == ABSENT || has_unit)
        unread.guard = column_guard_find(reading->kind, heading);
    if (unread.guard || (unread.column != ABSENT && (reading->kind != TABLE_TENANTS || has_unit) &&
                         !unread.is_tolerated))
        g_array_append_val(header->unread, unread);
}

static bool take_units(Header *header, const TableReading *reading, GError **error)
{
    for (int column = 0; reading->columns[column].name; column++) {
        if (header->positions[column] == ABSENT)
            continue;
        const char *heading = header->headings->pdata[header->positions[column]];
        const char *name = reading->columns[column].name;
        const char *unit = header->units[column] = column_unit_of(heading);
        if (unit && !column_unit_fits(name, unit, reading->currency_code))
            return fail(error, ERROR_INPUT,
                        "%s: the column \"%s\" has \"%s\" in brackets, which is not a unit that "
                        "`%s` can be read in here. Convert its values if need be, and name it "
                        "`%s`; or, if it is only for people, start its name with `comment`",
                        reading->file->name, text_excerpt(heading).text, text_excerpt(unit).text,
                        name, name);
    }
    return true;
}

/* Completes the header that has been chosen. */
static bool adopt(Header *header, Slice line, const TableReading *reading, GError **error)
{
    header->headings = split_headings(line, header->layout);
    header->unread = g_array_new(false, false, sizeof(UnreadColumn));
    header->labels = label_columns_find(header->headings, reading);
    for (int position = 0, count = 0; position < (int)header->width; position++) {
        bool is_known = position == header->simulated_position ||
                        !*(char *)header->headings->pdata[position] ||
                        label_columns_have(header->labels, position);
        for (int column = 0; reading->columns[column].name; column++)
            is_known |= header->positions[column] == position;
        if (!is_known && ++count > HEADINGS_MAX)
            return fail(error, ERROR_LIMIT,
                        "%s: the header has more than %d columns that are not read; delete them",
                        reading->file->name, HEADINGS_MAX);
        if (!is_known)
            note_unread(header, position, reading);
    }
    return take_units(header, reading, error);
}

static bool starts_like(Slice text, const char *pattern)
{
    g_autofree char *start = g_strndup(text.data ? text.data : "", MIN(text.size, START_BYTES));
    return g_regex_match_simple(pattern, start, G_REGEX_RAW | G_REGEX_ANCHORED, 0);
}

/* `text` is the whole file, which may turn out to be of another kind. */
static bool refuse_header(const Header *best, int64_t line, Slice text, const TableReading *reading,
                          GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    for (int column = 0; reading->columns[column].name; column++)
        if (reading->columns[column].required &&
            (!best->found || best->positions[column] == ABSENT))
            g_string_append_printf(missing, "%s%s", missing->len ? ", " : "",
                                   reading->columns[column].name);
    if (starts_like(text, "\\s*(\\[\\s*)?\\{\\s*[\"}]|\\s*\\[\\s*[][\"]"))
        return fail(error, ERROR_INPUT,
                    "%s: this is JSON, which has no header; give %s, with the column names in the "
                    "first line. It needs %s",
                    reading->file->name, reading->free_text ? "the output of sacct -P" : "CSV",
                    missing->str);
    if (starts_like(text, "(?i)\\s*<(\\?xml|!doctype|html|table)"))
        return fail(error, ERROR_INPUT,
                    "%s: this is a web page or a workbook in XML; open it in a spreadsheet, and "
                    "save it as CSV",
                    reading->file->name);
    if (!best->found && starts_like(text, "[^,;\\t|\\n]*，[^,;\\t|\\n]*(\\n|$)"))
        return fail(error, ERROR_INPUT,
                    "%s: no header was found, and the first line has only the full-width comma "
                    "\"，\"; put plain commas between the cells. The header needs %s",
                    reading->file->name, missing->str);
    if (!best->found)
        return fail(
            error, ERROR_INPUT,
            "%s: no header in the first %d lines or 1 MiB; it needs the column names %s, separated "
            "by commas, semicolons, tabs or bars%s",
            reading->file->name, HEADER_LINE_MAX, missing->str,
            reading->free_text ? ". For a file with no header, give --columns" : "");
    if (line == 0)
        return fail(error, ERROR_USAGE, "the list of columns lacks %s; name every required column",
                    missing->str);
    return fail(error, ERROR_INPUT, "%s: line %" PRId64 ": the header lacks the column%s %s; %s",
                reading->file->name, line, plural(best->missing), missing->str,
                reading->free_text ? "ask sacct for what is missing, with -o"
                                   : "add what is missing, or rename the columns that hold it");
}

/* The last is for sacct --delimiter, which some sites use to keep bars in free text apart. */
static const char *const separators[] = {",", ";", "\t", "|", "|#", NULL};

/* Under "|", the rest of "|#" would be ignored as a # before each column's name, as in "#GPUs". */
static bool may_separate(const char *separator, Slice line, const TableReading *reading)
{
    bool has_long_bars = reading->free_text && memmem(line.data, line.size, "|#", 2);
    return *separator != '|' || has_long_bars == (separator[1] != '\0');
}

/* A title of one word, such as "Tenant", can match the only required column. It is a title if the
 * next line is a header too. */
static bool header_follows(Slice rest, const Header *title, const TableReading *reading)
{
    Slice line = {0};
    while (rest.size > 0 && line.size == 0)
        line = slice_take_line(&rest);
    for (const char *const *separator = separators; line.size > 0 && *separator; separator++) {
        /* A tenant may be called "customer". */
        Header next = try_header(line, reading, *separator);
        if (next.missing == 0 && (!next.needs_synonyms || (next.found > 1 && title->width == 1)))
            return true;
    }
    return false;
}

/* Fails if the line is the header of another kind of file. `fits` says that it could be read. */
static bool check_kind(Slice line, const Header *header, bool fits, const TableReading *reading,
                       GError **error)
{
    g_autoptr(GPtrArray) headings = split_headings(line, header->layout);
    g_autoptr(GPtrArray) keys = keys_of(headings);
    TableKind kind = table_kind_mistaken_for(reading->kind, fits, keys);
    if (!reading->free_text && (!fits || !table_kind_is_usage(reading->kind)) &&
        starts_like(line, "(?=.*\\bJobID).*(\\||AllocTRES)"))
        return fail(error, ERROR_INPUT,
                    "%s: this looks like the output of sacct; import it with `import sacct`",
                    reading->file->name);
    if (reading->traits)
        reading->traits->other_kind = kind;
    return kind == TABLE_OTHER ||
           fail(error, ERROR_INPUT, "%s: this looks like %s; give it to `%s`", reading->file->name,
                table_kind_noun(kind), table_kind_command(kind));
}

/* A line that may be the header. */
typedef struct {
    Slice line, rest;
    int64_t number;
    Header header;
} Candidate;

static GArray *list_candidates(Slice rest, const TableReading *reading)
{
    GArray *candidates = g_array_new(false, false, sizeof(Candidate));
    const char *start = rest.data;
    for (int64_t number = 1;
         rest.size > 0 && number <= HEADER_LINE_MAX && rest.data - start < TITLE_BYTES_MAX;
         number++) {
        Slice line = slice_take_line(&rest);
        for (const char *const *separator = separators; *separator; separator++) {
            if (!may_separate(*separator, line, reading))
                continue;
            Header header = try_header(line, reading, *separator);
            if (header.missing == 0 && !header.repeated && header.found == 1 &&
                header_follows(rest, &header, reading))
                break;
            g_array_append_vals(candidates, &(Candidate){line, rest, number, header}, 1);
            if (header.missing == 0 && !header.needs_synonyms)
                return candidates;
        }
    }
    return candidates;
}

/* The first line that has every required column under its own name, and else the first that has
 * them under any names. Failing that, the line that has most columns. */
static const Candidate *best_candidate(const GArray *candidates)
{
    const Candidate *best = NULL;
    for (guint i = 0; i < candidates->len; i++) {
        const Candidate *each = &g_array_index(candidates, Candidate, i);
        if (each->header.missing == 0 && !each->header.needs_synonyms)
            return each;
        if (!best || (best->header.missing > 0 &&
                      (each->header.missing == 0 || each->header.found > best->header.found)))
            best = each;
    }
    return best;
}

static bool search_header(Slice *rest, int64_t *line_number, Header *header,
                          const TableReading *reading, GError **error)
{
    g_autoptr(GArray) candidates = list_candidates(*rest, reading);
    const Candidate *best = best_candidate(candidates);
    if (!best || best->header.missing > 0) {
        for (guint i = 0; i < candidates->len; i++) {
            const Candidate *each = &g_array_index(candidates, Candidate, i);
            if (!check_kind(each->line, &each->header, false, reading, error))
                return false;
        }
        return refuse_header(best ? &best->header : header, best ? best->number : 0, *rest, reading,
                             error);
    }
    *header = best->header;
    *rest = best->rest;
    *line_number = best->number;
    if (!check_kind(best->line, header, true, reading, error))
        return false;
    if (header->repeated)
        return fail(error, ERROR_INPUT,
                    "%s: line %" PRId64
                    ": the header has %s twice; remove or rename one of the two columns",
                    reading->file->name, *line_number, header->repeated);
    return adopt(header, best->line, reading, error);
}

static bool take_given_header(Header *header, const TableReading *reading, GError **error)
{
    /* In sacct's --format, a name can end in a width. */
    g_auto(GStrv) pieces = g_regex_split_simple("%-?[0-9]+", reading->file->columns, 0, 0);
    g_autofree char *line = g_strdelimit(g_strjoinv("", pieces), ",", '|');
    *header = try_header((Slice){line, strlen(line)}, reading, "|");
    header->found = MAX(header->found, 1);
    header->headings = split_headings((Slice){line, strlen(line)}, header->layout);
    header->unread = g_array_new(false, false, sizeof(UnreadColumn));
    header->labels = label_columns_find(header->headings, reading);
    if (header->missing == 0)
        return take_units(header, reading, error);
    return check_kind((Slice){line, strlen(line)}, header, false, reading, error) &&
           refuse_header(header, 0, (Slice){0}, reading, error);
}

bool header_find(Slice *rest, int64_t *line_number, Header *header, const TableReading *reading,
                 GError **error)
{
    return reading->file->columns ? take_given_header(header, reading, error)
                                  : search_header(rest, line_number, header, reading, error);
}

void header_clear(Header *header)
{
    g_clear_pointer(&header->headings, g_ptr_array_unref);
    g_clear_pointer(&header->unread, g_array_unref);
    g_clear_pointer(&header->labels, g_array_unref);
    for (int column = 0; column < TABLE_COLUMNS_MAX; column++)
        g_clear_pointer(&header->units[column], g_free);
}

bool header_has_heading(const Header *header, const TableColumn *columns, int column,
                        const char *cell)
{
    return names_column(cell, columns[column].name) ||
           text_equal(cell, header->headings->pdata[header->positions[column]]);
}
