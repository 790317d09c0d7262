#include "agent/reading.h"

static void card_clear(gpointer card)
{
    g_array_unref(((Card *)card)->holders);
}

Reading *reading_new(void)
{
    Reading *reading = g_new(Reading, 1);
    *reading = (Reading){.cards = g_array_new(false, false, sizeof(Card)),
                         .troubles = g_ptr_array_new_with_free_func(g_free),
                         .strings = g_string_chunk_new(1024)};
    g_array_set_clear_func(reading->cards, card_clear);
    return reading;
}

void reading_free(Reading *reading)
{
    g_array_unref(reading->cards);
    g_ptr_array_unref(reading->troubles);
    g_string_chunk_free(reading->strings);
    g_free(reading);
}

Card *reading_add_card(Reading *reading, const char *device, const char *sku)
{
    Card card = {g_string_chunk_insert(reading->strings, device),
                 g_string_chunk_insert(reading->strings, sku), UNKNOWN, UNKNOWN,
                 g_array_new(false, false, sizeof(Holder))};
    g_array_append_val(reading->cards, card);
    return &g_array_index(reading->cards, Card, reading->cards->len - 1);
}

void reading_add_trouble(Reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(reading->troubles, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}
