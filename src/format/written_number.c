#include "format/written_number.h"

#include "base/text.h"

#define DIGITS "0123456789"

enum {
    EXPONENT_MAX = 30
};

/* The length of the mark between thousands that starts the text, or 0. */
static size_t group_mark_size(const char *text)
{
    static const char *const marks[] = {",", ".", " ", "'", "’", "\u00a0", "\u202f"};
    for (size_t i = 0; i < G_N_ELEMENTS(marks); i++)
        if (g_str_has_prefix(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

/* Copies the digits of "12,345,678" and returns what follows them, or NULL if the text does not
 * start with digits grouped in threes. */
static const char *take_groups(const char *text, GString *digits)
{
    size_t lead = strspn(text, DIGITS);
    const char *mark = text + lead, *next = mark;
    size_t mark_size = group_mark_size(mark);
    if (lead < 1 || lead > 3 || *text == '0' || mark_size == 0)
        return NULL;
    g_string_append_len(digits, text, (gssize)lead);
    for (; strncmp(next, mark, mark_size) == 0; next += mark_size + 3) {
        if (strspn(next + mark_size, DIGITS) != 3)
            return NULL;
        g_string_append_len(digits, next + mark_size, 3);
    }
    return next;
}

/* Spreadsheets save small numbers as 3.5E-05. They also save large ones as 1.23457E+11, with
 * digits lost, so a positive exponent is taken only if every digit is written. */
static bool expand_exponent(GString *plain, GError **error)
{
    const char *letter = strpbrk(plain->str, "eE");
    gint64 exponent;
    if (!letter || strspn(plain->str, DIGITS) != 1 ||
        !g_ascii_string_to_signed(letter + 1, 10, -EXPONENT_MAX, EXPONENT_MAX, &exponent, NULL))
        return true;
    g_string_truncate(plain, (gsize)(letter - plain->str));
    if (plain->str[1] == '.')
        g_string_erase(plain, 1, 1);
    if (exponent >= (gint64)plain->len)
        return fail(error, ERROR_INPUT, "may have lost digits to its exponent; write it in full");
    for (; exponent < 0; exponent++)
        g_string_prepend_c(plain, '0');
    g_string_insert_c(plain, exponent + 1, '.');
    return true;
}

bool written_number_parse(const char *text, char decimal_mark, int places, int64_t maximum,
                          int64_t *value, GError **error)
{
    text += *text == '+' && g_ascii_isdigit(text[1]);
    if (text[strspn(text, DIGITS)] == '\0')
        return decimal_parse(text, places, maximum, value, error);

    g_autoptr(GString) plain = g_string_new(NULL);
    const char *rest = strpbrk(text, "eE") ? NULL : take_groups(text, plain);
    const char *mark = text + strspn(text, DIGITS);
    if (rest && !*rest && strlen(mark) == 4 && (*mark == ',' || *mark == '.')) {
        /* "1,234": the file's own decimal mark makes a fraction, and the other makes a count. */
        if ((*mark == decimal_mark) == (places == 0))
            return fail(error, ERROR_INPUT,
                        "is ambiguous: \"%c\" could mark thousands or decimals here; write %s, or "
                        "%.*s%c%s0",
                        *mark, plain->str, (int)(mark - text), text, decimal_mark, mark + 1);
        if (places > 0)
            rest = NULL;
    }
    if (rest)
        g_string_append(plain, rest);
    else
        g_string_assign(plain, text);
    g_strdelimit(plain->str, ",", '.');
    return expand_exponent(plain, error) &&
           decimal_parse(plain->str, places, maximum, value, error);
}

bool written_money_has_grouping_comma(const Currency *currency, const char *amount)
{
    static const char *const codes[] = {"CNY", "GBP", "INR", "USD", NULL};
    return strchr(amount, ',') && g_strv_contains(codes, currency->code) &&
           g_regex_match_simple("^[^0-9.,]*[1-9][0-9]{0,2},[0-9]{3}[^0-9.,]*$", amount, 0, 0);
}

bool written_money_parse(const Currency *currency, const char *text, int64_t *amount,
                         GError **error)
{
    if (money_parse(currency, text, amount, NULL))
        return true;
    g_autofree char *narrow = text_narrow(text);
    g_autoptr(GString) number = g_string_new(g_strstrip(narrow));
    const char *mark = currency_mark_in(currency, narrow);
    if (mark &&
        (g_str_has_prefix(narrow + (*narrow == '-'), mark) || g_str_has_suffix(narrow, mark)))
        g_string_replace(number, mark, "", 1);
    if (written_money_has_grouping_comma(currency, number->str))
        g_string_replace(number, ",", "", 1);
    bool is_negative = *g_strstrip(number->str) == '-';
    if (!written_number_parse(number->str + is_negative, '.', currency->minor_places, MONEY_MAX,
                              amount, error))
        return false;
    *amount = is_negative ? -*amount : *amount;
    return true;
}
