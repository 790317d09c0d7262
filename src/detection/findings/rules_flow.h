/* An operator's changes to rules and bursts. Each is one transaction, safe to repeat. */
#pragma once

#include "detection/detectors/rule.h"
#include "platform/kernel/context.h"

#define RULE_UNSTATED INT64_C(-1)

typedef enum {
    RULE_ADD,    /* fails if a rule of that name applies already */
    RULE_CHANGE, /* fails if none does, and changes only the fields that differ */
    RULE_SET,    /* does either; a severity and an action each imply the other */
} RuleEdit;

/* A field that is RULE_UNSTATED keeps its present value. On success, *rule is the complete rule. */
MUST_USE bool rule_edit(Context *context, RuleEdit edit, Rule *rule, GError **error);

/* A built-in rule goes back to its default, and a tenant's to the global one. */
MUST_USE bool rule_remove(Context *context, const char *tenant, const char *name, GError **error);

/* Returns an array of the Rule that apply to a tenant, or the global ones if the tenant is empty.
 * Call it inside a transaction. */
GArray *rules_of(Context *context, const char *tenant);

MUST_USE bool burst_add(Context *context, const Burst *burst, GError **error);
MUST_USE bool burst_remove(Context *context, const Burst *burst, GError **error);
