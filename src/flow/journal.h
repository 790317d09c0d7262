/* Appends to the audit log and the ledger, inside the caller's transaction. */
#pragma once

#include "flow/context.h"
#include "model/document.h"
#include "model/movement.h"

/* audit(context, "tenant.created", "tenant", id): a code of the catalogue, then names and values.
 */
#define audit(context, code, ...)                                                                  \
    journal_audit((context), (code), (const char *const[]){__VA_ARGS__, NULL})
void journal_audit(Context *context, const char *code, const char *const *names_and_values);

void journal_post(Context *context, const Document *document, const GArray *lines);

/* Gives the movement its position, and stores, posts and audits it. */
void journal_move(Context *context, Movement *movement);
