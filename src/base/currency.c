#include "base/currency.h"

#define UNIT_PREFIX "unit:"

/* ISO 4217 codes, indexed by the decimal places of their minor unit. */
static const char *const codes_by_places[] = {
    [0] = "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF ",
    [1] = "",
    [2] = "AED AFN ALL AMD ANG AOA ARS AUD AWG AZN BAM BBD BDT BGN BMD BND BOB BOV BRL BSD BTN "
          "BWP BYN BZD CAD CDF CHE CHF CHW CNY COP COU CRC CUC CUP CVE CZK DKK DOP DZD EGP ERN "
          "ETB EUR FJD FKP GBP GEL GHS GIP GMD GTQ GYD HKD HNL HRK HTG HUF IDR ILS INR IRR JMD "
          "KES KGS KHR KPW KYD KZT LAK LBP LKR LRD LSL MAD MDL MGA MKD MMK MNT MOP MRU MUR MVR "
          "MWK MXN MXV MYR MZN NAD NGN NIO NOK NPR NZD PAB PEN PGK PHP PKR PLN QAR RON RSD RUB "
          "SAR SBD SCR SDG SEK SGD SHP SLE SLL SOS SRD SSP STN SVC SYP SZL THB TJS TMT TOP TRY "
          "TTD TWD TZS UAH USD USN UYU UZS VED VES WST XCD XCG YER ZAR ZMW ZWG ZWL ",
    [3] = "BHD IQD JOD KWD LYD OMR TND ",
    [4] = "CLF UYW ",
};

static const struct {
    const char *code, *sign;
} signs[] = {
    {"CNY", "¥"}, {"EUR", "€"}, {"GBP", "£"}, {"INR", "₹"},
    {"JPY", "¥"}, {"KRW", "₩"}, {"USD", "$"},
};

static const char *sign_of(const char *code)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (text_equal(signs[i].code, code))
            return signs[i].sign;
    return NULL;
}

bool currency_find_iso(const char *code, Currency *currency, GError **error)
{
    g_autofree char *upper = g_ascii_strup(code, -1);
    for (size_t places = 0; places < G_N_ELEMENTS(codes_by_places); places++) {
        if (strlen(upper) == ISO_CODE_BYTES && !strchr(upper, ' ') &&
            strstr(codes_by_places[places], upper)) {
            *currency = (Currency){.minor_places = (int)places, .sign = sign_of(upper)};
            g_strlcpy(currency->code, upper, sizeof currency->code);
            return true;
        }
    }
    return fail(error, ERROR_INPUT, "is not an ISO 4217 currency code, such as USD, EUR or CNY");
}

/* Letters need no quotes in a journal, and cannot be taken for a part of a number. */
static bool find_unit(const char *name, Currency *unit, GError **error)
{
    if (strlen(name) > UNIT_BYTES_MAX || !g_utf8_validate(name, -1, NULL) ||
        !g_regex_match_simple("^(\\p{Han}|\\p{L}{2,})\\z", name, 0, 0))
        return fail(error, ERROR_INPUT,
                    "cannot name a unit; give 2 to 15 letters or up to 5 Chinese characters, as in "
                    "unit:SU");
    if (strlen(name) == ISO_CODE_BYTES && g_str_is_ascii(name))
        return fail(error, ERROR_INPUT,
                    "cannot name a unit, because three letters would be read as a currency's code; "
                    "give a shorter or a longer name, as in unit:SU");
    *unit = (Currency){.minor_places = 2, .is_unit = true};
    g_strlcpy(unit->code, name, sizeof unit->code);
    return true;
}

bool currency_find(const char *code, Currency *currency, GError **error)
{
    return currency_find_iso(code, currency, NULL) || find_unit(code, currency, error);
}

bool currency_parse(const char *text, Currency *currency, GError **error)
{
    if (g_ascii_strncasecmp(text, UNIT_PREFIX, strlen(UNIT_PREFIX)) == 0)
        return find_unit(text + strlen(UNIT_PREFIX), currency, error);
    g_autoptr(GError) cause = NULL;
    return currency_find_iso(text, currency, &cause) ||
           fail(error, ERROR_INPUT, "%s. For a unit of your own, write it as in unit:SU",
                cause->message);
}

ShortText currency_format(const Currency *currency)
{
    ShortText text;
    g_snprintf(text.text, sizeof text.text, "%s%s", currency->is_unit ? UNIT_PREFIX : "",
               currency->code);
    return text;
}

bool money_parse(const Currency *currency, const char *text, int64_t *amount, GError **error)
{
    bool is_negative = *text == '-';
    if (!decimal_parse(text + is_negative, currency->minor_places, MONEY_MAX, amount, error))
        return false;
    *amount = is_negative ? -*amount : *amount;
    return true;
}

ShortText money_format(const Currency *currency, Wide amount)
{
    return decimal_format(amount, power_of_ten(currency->minor_places), currency->minor_places);
}

ShortText money_for_people(const Currency *currency, ShortText number)
{
    ShortText grouped = decimal_group(number);
    bool negative = grouped.text[0] == '-';
    ShortText shown;
    if (currency->is_unit)
        g_snprintf(shown.text, sizeof shown.text, "%s %s", grouped.text, currency->code);
    else
        g_snprintf(shown.text, sizeof shown.text, "%s%s%s%s", negative ? "-" : "",
                   currency->sign ? currency->sign : currency->code, currency->sign ? "" : " ",
                   grouped.text + negative);
    return shown;
}

const char *currency_mark_in(const Currency *currency, const char *amount)
{
    static const char *const names[][2] = {{"CNY", "人民币"}, {"CNY", "RMB"},  {"CNY", "元"},
                                           {"USD", "美元"},   {"EUR", "欧元"}, {"JPY", "円"}};
    if (currency->sign && strstr(amount, currency->sign))
        return currency->sign;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (text_equal(names[i][0], currency->code) && strstr(amount, names[i][1]))
            return names[i][1];
    return strstr(amount, currency->code) ? currency->code : NULL;
}

bool currency_is_named(const char *code, const char *text)
{
    g_autofree char *narrow = text_narrow(text), *upper = g_ascii_strup(narrow, -1);
    Currency currency;
    return currency_find(code, &currency, NULL) &&
           (g_ascii_strcasecmp(code, upper) == 0 ||
            g_strcmp0(currency_mark_in(&currency, upper), upper) == 0);
}
