#include "model/currency_scale.h"

#define UNITS(count) (INT64_C(1000000) * (count))

static const struct {
    int64_t millionths;
    const char *codes;
} scales[] = {
    {UNITS(1) / 40, "CLF UYW"},
    {UNITS(2) / 5, "BHD KWD OMR"},
    {UNITS(2), "ANG AWG AZN BAM BBD BGN BZD FJD MXV NZD TOP WST XCD XCG"},
    {UNITS(4), "AED BYN GEL ILS LYD MYR PEN PGK PLN QAR RON SAR TMT TND"},
    {UNITS(7), "BOB BRL CNY DKK GTQ HKD MOP SBD SVC TTD UYI"},
    {UNITS(10), "GHS MAD NOK SEK TJS"},
    {UNITS(20), "BWP CUP CZK ERN HNL LSL MDL MVR MXN NAD SCR SLE STN SZL ZAR ZWG"},
    {UNITS(40), "EGP MRU MUR NIO SRD THB TRY TWD UAH UYU ZMW"},
    {UNITS(80), "AFN ALL BTN CVE DOP GMD INR KGS MKD MZN PHP RUB"},
    {UNITS(150), "BDT DJF DZD ETB GYD HTG ISK JMD JPY KES LRD NPR RSD VED VES VUV XPF"},
    {UNITS(300), "AMD HUF KMF LKR PKR YER"},
    {UNITS(600), "CRC KZT SDG SOS XAF XOF"},
    {UNITS(1000), "AOA ARS CLP KPW"},
    {UNITS(1500), "IQD KRW MWK NGN RWF"},
    {UNITS(3000), "BIF CDF COP KHR MGA MMK MNT SSP TZS UGX"},
    {UNITS(10000), "GNF PYG SYP UZS"},
    {UNITS(20000), "IDR LAK SLL VND ZWL"},
    {UNITS(80000), "IRR LBP"},
};

int64_t currency_millionths_per_dollar(const Currency *currency)
{
    for (size_t i = 0; i < G_N_ELEMENTS(scales); i++) {
        if (strlen(currency->code) == 3 && strstr(scales[i].codes, currency->code))
            return scales[i].millionths;
    }
    return UNITS(1);
}
