/* The audit log: who changed what, when and why.
 *
 * An entry is written in the transaction of the change that it records, so neither exists
 * without the other. It holds a code and named values, and no sentence. The sentence comes from
 * the message catalogue when the log is listed, so it can be reworded or translated without
 * breaking the log's hash chain, which chains_sql.h explains. */
#pragma once

#include "platform/kernel/context.h"

/* Takes a code from the message catalogue, then names and values, as in
 * audit(context, "tenant.created", "tenant", id). The context gives the actor, time and reason.
 * If a person decides on what the entry records, give its code a row in audit_subjects.c. */
#define audit(context, code, ...)                                                                  \
    audit_add((context), (code), (const char *const[]){__VA_ARGS__, NULL})
void audit_add(Context *context, const char *code, const char *const *names_and_values);
