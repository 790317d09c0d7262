#include "model/sku.h"

#include "base/interval_set.h"

#define WORD_BREAKS " _-"
#define SLICE_ENDING "[ _-](?:MIG[ _-])?((?:[0-9]+c\\.)?[0-9]+g\\.[0-9]+gb.*)$"
#define VGPU_PROFILE "(?:[0-9]-)?[0-9]{1,3}(?:[ABCQ]|B4|CME)"
#define AMD_PARTITION "[CDQT]PX"
#define VNPU_PROFILE "[0-9]{1,2}c"

struct Skus {
    GHashTable *aliases; /* Entry, by sku_model_key() */
    GHashTable *priced;  /* in lower case, and by sku_model_key() */
    GHashTable *gpus;    /* of GpuSkus: those found so far, by model */
    GArray *first_rules; /* an interval set */
    void (*show)(const Alias *alias, void *context);
    void *context;
};

typedef struct {
    Alias alias;
    bool is_shown;
} Entry;

unsigned sku_hash(const char *sku)
{
    unsigned hash = 5381;
    for (; *sku; sku++)
        hash = hash * 33 + ((unsigned char)*sku | ('a' - 'A'));
    return hash;
}

char *sku_model_key(const char *model)
{
    g_autofree char *plain = g_utf8_normalize(model, -1, G_NORMALIZE_NFKC);
    return g_strdelimit(g_ascii_strdown(plain, -1), WORD_BREAKS, ' ');
}

static void gpu_skus_free(gpointer data)
{
    GpuSkus *gpu = data;
    g_free(gpu->model);
    g_free(gpu->sku);
    g_free(gpu->first_sku);
    g_ptr_array_unref(gpu->variants);
    g_free(gpu);
}

Skus *skus_new(void)
{
    Skus *skus = g_new(Skus, 1);
    *skus = (Skus){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                   g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                   g_hash_table_new_full(g_str_hash, g_str_equal, NULL, gpu_skus_free),
                   interval_set_new()};
    return skus;
}

void skus_free(Skus *skus)
{
    g_hash_table_unref(skus->aliases);
    g_hash_table_unref(skus->priced);
    g_hash_table_unref(skus->gpus);
    g_array_unref(skus->first_rules);
    g_free(skus);
}

void skus_add_alias(Skus *skus, Alias alias)
{
    g_hash_table_insert(skus->aliases, sku_model_key(alias.model),
                        g_memdup2(&(Entry){alias}, sizeof(Entry)));
}

void skus_observe_aliases(Skus *skus, void (*show)(const Alias *alias, void *context),
                          void *context)
{
    skus->show = show;
    skus->context = context;
}

static const char *aliased(const Skus *skus, const char *key)
{
    Entry *entry = g_hash_table_lookup(skus->aliases, key);
    if (entry && skus->show && !entry->is_shown) {
        entry->is_shown = true;
        skus->show(&entry->alias, skus->context);
    }
    return entry ? entry->alias.sku : NULL;
}

void skus_add_priced(Skus *skus, const char *sku)
{
    g_hash_table_insert(skus->priced, g_ascii_strdown(sku, -1), (char *)sku);
    g_autofree char *key = sku_model_key(sku);
    if (!g_hash_table_contains(skus->priced, key))
        g_hash_table_insert(skus->priced, g_steal_pointer(&key), (char *)sku);
}

static const char *alias_of(const Skus *skus, const char *model)
{
    g_autofree char *key = sku_model_key(model), *lower = g_ascii_strdown(model, -1);
    const char *sku = aliased(skus, key);
    sku = sku ? sku : g_hash_table_lookup(skus->priced, lower);
    return sku ? sku : g_hash_table_lookup(skus->priced, key);
}

static bool is_brand(const char *word)
{
    static const char *const brands[] = {"nvidia",   "tesla",  "geforce", "generation", "amd",
                                         "instinct", "radeon", "huawei",  NULL};
    g_autofree char *key = sku_model_key(word);
    return g_strv_contains(brands, key);
}

static char *short_name(const char *model)
{
    g_auto(GStrv) words = g_strsplit_set(model, WORD_BREAKS, -1);
    GString *name = g_string_new(NULL);
    for (char **word = words; *word && is_brand(words[0]); word++) {
        if (!**word || is_brand(*word))
            continue;
        /* What follows a data centre GPU's name is its socket and its memory. */
        bool names_the_gpu = name->len == 0 && strpbrk(*word, "0123456789");
        g_string_append_printf(name, "%s%s", name->len ? "-" : "", *word);
        if (names_the_gpu)
            break;
    }
    return g_string_free(name->len ? name : g_string_assign(name, model), false);
}

/* Each splits a model's name into its GPU and, if it is a part of one, its profile. */
static char **split_slice(const char *model)
{
    return g_regex_split_simple(SLICE_ENDING, model, G_REGEX_CASELESS, 0);
}

static char **split_profile(const char *model)
{
    static const char *const patterns[] = {
        "^(?=NVIDIA[ _-]|GRID[ _-])(?:NVIDIA[ _-])?(?:GRID[ _-])?(.+?)[_-](" VGPU_PROFILE ")$",
        "^(AMD[ _-].+)[ _-](" AMD_PARTITION ")$",
        "^(Huawei[ _-].+)[ _-](" VNPU_PROFILE ")$",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        g_auto(GStrv) parts = g_regex_split_simple(patterns[i], model, G_REGEX_CASELESS, 0);
        if (g_strv_length(parts) >= 3) {
            g_autofree char *gpu =
                i == 0 ? g_strconcat("NVIDIA ", parts[1], NULL) : g_strdup(parts[1]);
            return g_strdupv((char *[]){gpu, parts[2], NULL});
        }
    }
    return split_slice(model);
}

static char *sku_of_gpu(const Skus *skus, const char *model, char **(*split)(const char *model))
{
    const char *alias = alias_of(skus, model);
    if (alias)
        return g_strdup(alias);
    g_auto(GStrv) parts = split(model);
    const char *profile = parts[0] ? parts[1] : NULL;
    alias = profile ? alias_of(skus, parts[0]) : NULL;
    g_autofree char *gpu = alias ? g_strdup(alias) : short_name(profile ? parts[0] : model);
    g_autofree char *sku = g_strjoin("-", gpu, profile, NULL);
    alias = alias_of(skus, sku);
    return g_strdup(alias ? alias : sku);
}

/* The distinct words of a name in lower case, without its maker's. */
static GHashTable *words_of(const char *name)
{
    GHashTable *words = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *key = sku_model_key(name);
    for (char *rest = key, *word; (word = strsep(&rest, " "));)
        if (*word && !is_brand(word))
            g_hash_table_add(words, g_strdup(word));
    return words;
}

static bool has_all(GHashTable *words, GHashTable *wanted)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, wanted);
    for (gpointer word; g_hash_table_iter_next(&each, &word, NULL);)
        if (!g_hash_table_contains(words, word))
            return false;
    return true;
}

/* Price lists say SXM, where the driver gives the socket's version or, on an H100, only HBM3. */
static void add_implied_words(GHashTable *words)
{
    if (g_hash_table_contains(words, "h100") && g_hash_table_contains(words, "hbm3"))
        g_hash_table_add(words, g_strdup("sxm5"));
    for (char socket[] = "sxm2"; socket[3] <= '9'; socket[3]++)
        if (g_hash_table_contains(words, socket))
            g_hash_table_add(words, g_strdup("sxm"));
}

static int compare_variants(gconstpointer left_slot, gconstpointer right_slot)
{
    const char *left = *(char *const *)left_slot, *right = *(char *const *)right_slot;
    g_autoptr(GHashTable) left_words = words_of(left), right_words = words_of(right);
    int order = (int)g_hash_table_size(right_words) - (int)g_hash_table_size(left_words);
    order = order ? order : sku_compare(left, right);
    return order ? order : strcmp(left, right);
}

/* A model that has an alias or a price under its own name has no variants. */
static GPtrArray *variants_of(const Skus *skus, const char *model)
{
    GPtrArray *variants = g_ptr_array_new();
    g_auto(GStrv) parts = split_profile(model);
    if (!parts[0] || alias_of(skus, model))
        return variants;
    g_autofree char *gpu = short_name(parts[0]);
    g_autofree char *sku = g_strjoin("-", gpu, parts[1], NULL);
    g_autoptr(GHashTable) needed = words_of(sku), allowed = words_of(model);
    if (text_equal(gpu, parts[0]))
        return variants;
    add_implied_words(allowed);
    GHashTableIter priced;
    g_hash_table_iter_init(&priced, skus->priced);
    for (gpointer name; g_hash_table_iter_next(&priced, NULL, &name);) {
        g_autoptr(GHashTable) words = words_of(name);
        if (g_hash_table_size(words) > g_hash_table_size(needed) && has_all(words, needed) &&
            has_all(allowed, words) && !g_ptr_array_find(variants, name, NULL))
            g_ptr_array_add(variants, name);
    }
    g_ptr_array_sort(variants, compare_variants);
    return variants;
}

/* Also parts the words that people run together, as in H100PCIe and RTX4090. */
static GHashTable *loose_words_of(const char *name)
{
    g_autoptr(GRegex) joints = g_regex_new("([0-9](?=pcie|sxm|nvl|hbm)|[a-z]{2}(?=[0-9]))|[()/,]",
                                           G_REGEX_CASELESS, 0, NULL);
    g_autofree char *parted = g_regex_replace(joints, name, -1, 0, "\\1 ", 0, NULL);
    return words_of(parted);
}

GPtrArray *skus_list_lookalikes(const Skus *skus, const char *sku)
{
    GPtrArray *lookalikes = g_ptr_array_new();
    g_autoptr(GHashTable) own = loose_words_of(sku);
    GHashTableIter priced;
    g_hash_table_iter_init(&priced, skus->priced);
    for (gpointer name; g_hash_table_iter_next(&priced, NULL, &name);) {
        g_autoptr(GHashTable) words = loose_words_of(name);
        if (g_hash_table_size(words) > 0 && has_all(own, words))
            g_ptr_array_add(lookalikes, name);
    }
    g_ptr_array_sort(lookalikes, compare_variants);
    return lookalikes;
}

const GpuSkus *skus_of_gpu(Skus *skus, const char *model)
{
    GpuSkus *gpu = g_hash_table_lookup(skus->gpus, model);
    if (!gpu) {
        gpu = g_new(GpuSkus, 1);
        *gpu = (GpuSkus){g_strdup(model)};
        gpu->first_sku = sku_of_gpu(skus, model, split_slice);
        gpu->sku = sku_of_gpu(skus, model, split_profile);
        gpu->variants = variants_of(skus, model);
        g_hash_table_insert(skus->gpus, gpu->model, gpu);
    }
    return gpu;
}

void skus_keep_first_rules(Skus *skus, Range range)
{
    g_array_append_val(skus->first_rules, range);
    interval_set_normalize(skus->first_rules);
}

bool skus_have_first_rules(const Skus *skus, int64_t instant_ms, int64_t *until_ms)
{
    return interval_set_contains(skus->first_rules, instant_ms, until_ms);
}

const char *skus_find(Skus *skus, const Meter *meter, const char *model)
{
    if (meter_is_resource(meter))
        return meter->sku;
    if (!meter->is_timed) {
        g_autofree char *key = g_hash_table_size(skus->aliases) > 0 ? sku_model_key(model) : NULL;
        const char *alias = key ? aliased(skus, key) : NULL;
        return alias ? alias : model;
    }
    return skus_of_gpu(skus, model)->sku;
}

bool sku_is_slice(const char *sku)
{
    return g_regex_match_simple(SLICE_ENDING "|-(" VGPU_PROFILE "|" AMD_PARTITION ")$", sku,
                                G_REGEX_CASELESS, 0);
}

/* An eighth is rounded up to a seventh. */
static int64_t partition_parts(const char *sku)
{
    static const struct {
        const char *ending;
        int64_t count;
    } modes[] = {{"-DPX", 2}, {"-TPX", 3}, {"-QPX", 4}, {"-CPX", 7}};
    for (size_t i = 0; i < G_N_ELEMENTS(modes); i++)
        if (g_str_has_suffix(sku, modes[i].ending))
            return GPU_PARTS / modes[i].count;
    return GPU_PARTS;
}

int64_t sku_gpu_parts(const char *sku)
{
    g_auto(GStrv) parts = strchr(sku, '.') ? split_slice(sku) : NULL;
    if (!parts || !parts[1])
        return partition_parts(sku);
    int64_t slices = g_ascii_strtoll(parts[1], NULL, 10);
    int64_t slices_max = g_ascii_strcasecmp(parts[0], "a30") == 0 ? 4 : 7;
    return CLAMP(slices, 1, slices_max) * (GPU_PARTS / slices_max);
}

char *sku_of_whole_gpu(const char *sku)
{
    g_auto(GStrv) parts = strchr(sku, '.') ? split_slice(sku) : NULL;
    if (parts && parts[1])
        return g_strdup(parts[0]);
    return g_strndup(sku, partition_parts(sku) < GPU_PARTS ? (size_t)(strrchr(sku, '-') - sku)
                                                           : strlen(sku));
}
