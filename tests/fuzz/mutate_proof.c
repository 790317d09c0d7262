/* Changes to a proof that leave it JSON, which changes to its bytes seldom do. */
#include "mutate_proof.h"

#include <string.h>

enum {
    GROWTH_BYTES_MAX = 64
};

/* At or near the limits of amounts, prices, quantities and times. */
static const char *const edges[] = {"",
                                    "*",
                                    "0",
                                    "1",
                                    "-1",
                                    "2",
                                    "1000",
                                    "86400",
                                    "1000000",
                                    "1000000000",
                                    "946684800000",
                                    "1772323200001",
                                    "7258118400000",
                                    "14516236800000",
                                    "1000000000000000",
                                    "10000000000000000",
                                    "1000000000000000000",
                                    "-1000000000000000000",
                                    "4000000000000000000",
                                    "9223372036854775807",
                                    "999999999999999999999999999999999"};

static guint pick(GRand *chance, guint count)
{
    return (guint)g_rand_int_range(chance, 0, (gint32)count);
}

static char *mutate_base64(const char *text)
{
    gsize size = 0;
    g_autofree uint8_t *bytes = g_base64_decode(text, &size);
    bytes = g_realloc(bytes, size + GROWTH_BYTES_MAX);
    return g_base64_encode(bytes, LLVMFuzzerMutate(bytes, size, size + GROWTH_BYTES_MAX));
}

/* Cut at its quotation marks, a text has a string at each odd place, and a colon before a value. */
static char *change_value(const char *text, GRand *chance)
{
    g_auto(GStrv) pieces = g_strsplit_set(text, "\"", -1);
    g_autoptr(GPtrArray) values = g_ptr_array_new(), excerpts = g_ptr_array_new();
    for (guint count = g_strv_length(pieces), i = 3; i < count; i += 2)
        if (strcmp(pieces[i - 1], ":") == 0)
            g_ptr_array_add(strcmp(pieces[i - 2], "excerpt") ? values : excerpts, &pieces[i]);
    GPtrArray *among = pick(chance, 4) == 0 ? excerpts : values;
    if (among->len == 0)
        return g_strdup(text);
    char **slot = among->pdata[pick(chance, among->len)];
    g_autofree char *old = *slot;
    *slot = among == excerpts      ? mutate_base64(old)
            : pick(chance, 3) == 0 ? g_strdup(*(char **)values->pdata[pick(chance, values->len)])
                                   : g_strdup(edges[pick(chance, G_N_ELEMENTS(edges))]);
    return g_strjoinv("\"", pieces);
}

/* Drops a line, or adds a copy of another after it. */
static char *change_lines(const char *text, GRand *chance)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\n", -1);
    guint count = g_strv_length(lines), chosen = pick(chance, count);
    g_autofree char *old = lines[chosen];
    lines[chosen] = g_rand_boolean(chance) ? g_strdup("")
                                           : g_strjoin("\n", old, lines[pick(chance, count)], NULL);
    return g_strjoinv("\n", lines);
}

size_t mutate_proof(uint8_t *data, size_t size, size_t size_max, unsigned seed)
{
    g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
    g_autofree char *text = g_strndup((const char *)data, size);
    guint way = pick(chance, 8);
    if (way == 0 || !*text)
        return LLVMFuzzerMutate(data, size, size_max);
    g_autofree char *changed = (way == 1 ? change_lines : change_value)(text, chance);
    size = MIN(strlen(changed), size_max);
    memcpy(data, changed, size);
    return size;
}
