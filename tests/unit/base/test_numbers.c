#include "base/currency.h"
#include "format/written_number.h"
#include "support.h"

TEST(decimals_are_read_exactly_or_refused)
{
    static const struct {
        const char *text;
        int places;
        const char *expected;
    } cases[] = {
        {"12.5", 3, "12500"},
        {".001", 3, "1"},
        {"+7.", 0, "7"},
        {"-0.0", 0, "0"},
        {"1.2500000000000000000000", 2, "125"},
        {"00000000000000000000000000000000000000001", 0, "1"},
        {"9223372036.854775807", 9, "9223372036854775807"},
        {"9223372036.854775808", 9, "is above the limit of 9223372036.854775807"},
        {"99999999999999999999999999999999999999999", 18, "is above the limit*"},
        {"0.0005", 3, "has more than 3 decimal places; *"},
        {"1.5", 0, "is not a whole number"},
        {"-0.0001", 3, "is negative; *"},
        {"", 0, "is not a number; *"},
        {".", 0, "is not a number; *"},
        {"NaN", 0, "is not a number; *"},
        {"0x10", 0, "is not a number; *"},
        {"1.2.3", 3, "is not a number; *"},
    };
    FOR_EACH(each, cases) {
        g_autoptr(GError) error = NULL;
        int64_t value = 0;
        IGNORE_RESULT(decimal_parse(each->text, each->places, INT64_MAX, &value, &error));
        g_autofree char *digits = g_strdup_printf("%" G_GINT64_FORMAT, value);
        assert_case(each->text, error ? error->message : digits, each->expected);
    }
}

TEST(written_numbers_mean_one_thing_or_are_refused)
{
    static const struct {
        const char *text;
        char decimal_mark;
        int places;
        const char *expected;
    } cases[] = {
        {"2,49", ',', 9, "2.49"},
        {"2,49", '.', 9, "2.49"},
        {"2.49", ',', 9, "2.49"},
        {"0,125", '.', 3, "0.125"},
        {"1,234,567", '.', 0, "1234567"},
        {"1,234.5", '.', 3, "1234.5"},
        {"1.234,5", ',', 3, "1234.5"},
        {"1 234,5", ',', 3, "1234.5"},
        {"1'234", '.', 3, "1234"},
        {"1\u202f234\u00a0567", ',', 0, "is not a number; *"},
        {"1\u202f234\u202f567", ',', 0, "1234567"},
        {"1,234", ',', 3, "1.234"},
        {"1.234", '.', 3, "1.234"},
        {"1,234", '.', 0, "1234"},
        {"1.234", ',', 0, "1234"},
        {"+1,000", '.', 0, "1000"},
        {"100.0", '.', 0, "100"},
        {"1,234", '.', 3, "is ambiguous*write 1234, or 1.2340"},
        {"1.234", ',', 3, "is ambiguous*write 1234, or 1,2340"},
        {"+1,000", '.', 3, "is ambiguous*"},
        {"1.000", '.', 0, "is ambiguous*"},
        {"3.5E-05", '.', 9, "0.000035"},
        {"1e-3", '.', 9, "0.001"},
        {"1.234E-05", '.', 9, "0.00001234"},
        {"1,234E-05", ',', 9, "0.00001234"},
        {"1.23457E+11", '.', 0, "may have lost digits*"},
        {"4.00000E+05", '.', 0, "400000"},
        {"1.10E+00", '.', 9, "1.1"},
        {"0E+00", '.', 0, "0"},
        {"12,34,567", '.', 0, "is not a number; *"},
        {"++1", '.', 0, "is not a number; *"},
        {"-1,000", '.', 0, "is negative; *"},
    };
    FOR_EACH(each, cases) {
        g_autoptr(GError) error = NULL;
        int64_t value = 0;
        IGNORE_RESULT(written_number_parse(each->text, each->decimal_mark, each->places, INT64_MAX,
                                           &value, &error));
        ShortText number = decimal_format(value, power_of_ten(each->places), 0);
        assert_case(each->text, error ? error->message : number.text, each->expected);
    }
}

TEST(decimals_are_written_in_full)
{
    static const struct {
        Wide value;
        int64_t divisor;
        int places_min;
        const char *plain, *grouped;
    } cases[] = {
        {0, 100, 2, "0.00", "0.00"},
        {-5, 100, 0, "-0.05", "-0.05"},
        {1, 1024000, 0, "0.0000009765625", "0.0000009765625"},
        {-12345678, 100, 3, "-123456.780", "-123,456.780"},
        {(Wide)1 << 70, 1, 0, "1180591620717411303424", "1,180,591,620,717,411,303,424"},
    };
    FOR_EACH(each, cases) {
        ShortText number = decimal_format(each->value, each->divisor, each->places_min);
        assert_string_equal(number.text, each->plain);
        assert_string_equal(decimal_group(number).text, each->grouped);
        assert_true(wide_parse(decimal_format(each->value, 1, 0).text) == each->value);
    }
}

TEST(halves_round_away_from_zero)
{
    for (int divisor = 1; divisor <= 12; divisor++) {
        for (int dividend = 0; dividend <= 50; dividend++) {
            int nearest = (2 * dividend + divisor) / (2 * divisor);
            assert_true(divide_rounded(dividend, divisor) == nearest);
            assert_true(divide_rounded(-dividend, divisor) == -nearest);
        }
    }
}

TEST(money_has_its_currencys_minor_unit)
{
    static const struct {
        const char *code;
        int64_t amount;
        const char *plain, *for_people;
    } cases[] = {
        {"USD", 123450, "1234.50", "$1,234.50"},   {"eur", -5, "-0.05", "-€0.05"},
        {"JPY", 123450, "123450", "¥123,450"},     {"KWD", 123450, "123.450", "KWD 123.450"},
        {"CLF", 123450, "12.3450", "CLF 12.3450"}, {"SU", -123450, "-1234.50", "-1,234.50 SU"},
    };
    Currency currency;
    FOR_EACH(each, cases) {
        assert_succeeds(currency_find, each->code, &currency);
        ShortText number = money_format(&currency, each->amount);
        assert_string_equal(number.text, each->plain);
        assert_string_equal(money_for_people(&currency, number).text, each->for_people);
    }
    static const char *const unknown[] = {"", "US", "USDX", "SD ", "XYZ"};
    FOR_EACH(code, unknown)
        assert_fails(ERROR_INPUT, "is not an ISO 4217*", currency_parse, *code, &currency);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(decimals_are_read_exactly_or_refused),
        cmocka_unit_test(written_numbers_mean_one_thing_or_are_refused),
        cmocka_unit_test(decimals_are_written_in_full),
        cmocka_unit_test(halves_round_away_from_zero),
        cmocka_unit_test(money_has_its_currencys_minor_unit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
