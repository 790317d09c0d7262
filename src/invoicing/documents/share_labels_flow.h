/* The labels of the shares of a tenant's month.
 *
 * They are today's, as in `usage`, even for an issued document. So labels that are added later
 * reach the statements of past months, and change no amount. Usage that has since been taken back
 * keeps the labels that it was billed with, so that its credit goes where its charge went. */
#pragma once

#include "invoicing/documents/statement.h"
#include "platform/db/store.h"

typedef struct ShareLabels ShareLabels;

/* Lives inside one transaction, and borrows the tenant and the names. Usage that is no session is
 * split by the labels with these names, which end with NULL. No names at all, NULL, stand for every
 * label but the API key. `recounted` is the period if it is counted as of an earlier epoch, and
 * otherwise NO_TIME. */
ShareLabels *share_labels_new(Store *store, const char *tenant, const char *const *names,
                              Range recounted);
void share_labels_free(ShareLabels *labels);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ShareLabels, share_labels_free)

LabelSource share_labels_source(ShareLabels *labels);

/* Those of a set's labels that the names choose, in a copy that the caller frees. */
char *share_labels_choose(const char *labels, const char *const *names);
