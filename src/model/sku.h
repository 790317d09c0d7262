/* SKUs: the names under which models of GPU and language models are shown and priced.
 *
 * Evidence and sums keep a model's name as its source gave it, and the name becomes a SKU only when
 * usage is read. So a new alias applies to all past usage, with no recount. */
#pragma once

#include "base/instant.h"
#include "model/meters.h"

/* People write h100 and H100 for one thing, so SKUs compare without letter case. */
static inline int sku_compare(const char *left, const char *right)
{
    return g_ascii_strcasecmp(left, right);
}

unsigned sku_hash(const char *sku);

typedef struct {
    const char *model, *sku;
} Alias;

/* A model's name, normalized so that "H100_PCIe" and "h100 pcie" are equal. The caller frees it. */
char *sku_model_key(const char *model);

/* Finds the SKUs of models, by aliases and by the names that have prices. It is not thread-safe. */
typedef struct Skus Skus;

Skus *skus_new(void);
void skus_free(Skus *skus);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Skus, skus_free)

/* Borrows the text. A later alias of one model replaces an earlier one, but changes no SKU that
 * was found before. */
void skus_add_alias(Skus *skus, Alias alias);

/* From now on, calls `show` with each alias the first time that the alias applies. */
void skus_observe_aliases(Skus *skus, void (*show)(const Alias *alias, void *context),
                          void *context);

/* A name that has a price is a SKU of its own, unless an alias says otherwise. Borrows the text. */
void skus_add_priced(Skus *skus, const char *sku);

/* The model's alias, or else its short name: "NVIDIA A100-SXM4-80GB" is A100,
 * "nvidia_a100_3g.20gb" is a100-3g.20gb, and "NVIDIA A10-4Q" is A10-4Q. Only a name that starts
 * with a maker's is shortened, and never a language model's. The text lasts as long as the table.
 * To bill usage, call priced_sku_find(), which also knows variants and the first rules. */
const char *skus_find(Skus *skus, const Meter *meter, const char *model);

/* The SKUs that one model of GPU can have. */
typedef struct {
    char *model;
    char *sku;       /* as skus_find() gives it */
    char *first_sku; /* by the first rules, on which past invoices rest. They must not change */
    /* The names with prices that have all words of the short name, and some of the model's other
     * words: "H100 PCIe" for "NVIDIA H100 PCIe". Those with more words come first. */
    GPtrArray *variants;
} GpuSkus;

/* The result lasts as long as the table. */
const GpuSkus *skus_of_gpu(Skus *skus, const char *model);

/* The names with prices whose words are all in this SKU, those with more words first. They decide
 * no bill. The caller frees the array, in which a name may be repeated. */
GPtrArray *skus_list_lookalikes(const Skus *skus, const char *sku);

/* The first release knew no variants, and gave a vGPU the SKU of its whole GPU. Its rules stay in
 * force for this time. */
void skus_keep_first_rules(Skus *skus, Range range);

/* Also lowers *until_ms to the next instant at which the answer changes. */
bool skus_have_first_rules(const Skus *skus, int64_t instant_ms, int64_t *until_ms);

/* Whether it is a part of a GPU: a MIG slice, a vGPU, an AMD partition or a vNPU. */
bool sku_is_slice(const char *sku);

/* A GPU has seven MIG slices, or on an A30 four. */
enum {
    GPU_PARTS = 7 * 4
};

/* The SKU of the GPU that sku_gpu_parts() counts this one as a part of, or else the SKU itself:
 * a100 for a100-3g.20gb. The caller frees it. */
char *sku_of_whole_gpu(const char *sku);

/* How much of a GPU one unit of the SKU is, in GPU_PARTS: 12 for a100-3g.20gb, and 28 for A100.
 * A vGPU or a vNPU counts as a whole one, because its name does not give its share. */
int64_t sku_gpu_parts(const char *sku);
