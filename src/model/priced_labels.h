/* The labels that some prices depend on, each from the time at which the first of them starts.
 *
 * Usage may have a million values of a label, but prices tell only a few apart. So before usage is
 * summed or priced, its labels are reduced to what matters. With prices for qos=high and user=bob:
 *
 *     project=vision,qos=high,user=alice    becomes    qos=high,user=
 *
 * The empty value stands for any other user. It still hides a tenant's label of that name. */
#pragma once

#include "base/instant.h"
#include "model/labels.h"

typedef struct PricedLabels PricedLabels;

PricedLabels *priced_labels_new(void);
void priced_labels_free(PricedLabels *priced);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PricedLabels, priced_labels_free)

/* Adds each label of a set, or moves its start back. */
void priced_labels_add(PricedLabels *priced, const char *labels, int64_t from_ms);

/* The start of one label, given as NAME=VALUE; or NEVER_MS. */
int64_t priced_labels_from_ms(const PricedLabels *priced, const char *label);

void priced_labels_visit(const PricedLabels *priced,
                         void (*visit)(const char *label, int64_t from_ms, void *context),
                         void *context);

/* Whether, all through the range, it tells apart all that the other does. */
bool priced_labels_cover(const PricedLabels *priced, const PricedLabels *other, Range range);

/* What matters at an instant of these labels and this API key, each of which may be NULL. The
 * caller frees it. Any number of threads may call this at once. */
char *priced_labels_reduce(const PricedLabels *priced, const char *labels, const char *api_key,
                           int64_t instant_ms);

/* The labels whose names matter at any time, with their values. The caller frees them. */
char *priced_labels_select(const PricedLabels *priced, const char *labels);
