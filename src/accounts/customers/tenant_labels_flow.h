/* Changes a tenant's labels, inside a write transaction. */
#pragma once

#include "model/change.h"
#include "platform/kernel/context.h"

typedef struct Relabelling Relabelling;

Relabelling *relabelling_new(Context *context);
void relabelling_free(Relabelling *relabelling);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Relabelling, relabelling_free)

typedef struct {
    bool is_changed;
    bool reaches_back; /* a price of an invoiced month depends on a label that changed */
} Relabelled;

/* Gives the tenant exactly these labels. Call it once for a tenant. */
Relabelled relabelling_put(Relabelling *relabelling, const char *tenant, const char *labels);

/* Signs the new labels. */
void relabelling_commit(Relabelling *relabelling);

/* Gives one label the value that a change replaced. The field is label.NAME. */
MUST_USE bool tenant_restore_label(Context *context, const ReplacedValue *value, GError **error);
