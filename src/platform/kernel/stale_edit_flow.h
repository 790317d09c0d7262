/* Refuses an edit that is based on a stale page.
 *
 * A read tells the length of the audit log in its snapshot, and an edit may send that position
 * back. Each audit entry that the edit writes is then compared with the entries that others have
 * written since. If two have the same subject (audit_subjects.h), the edit's transaction is
 * aborted. For example, Bob's page was read at position 40, and Alice closes finding 12 as
 * entry 41. Bob may still close finding 13, but not finding 12.
 *
 * The comparison runs under the lock of the audit log's chain, which is held until the commit. So
 * of two such edits exactly one is stored, however many servers there are.
 *
 * An edit may also say that it only adds. It is then refused if it would replace anything, since
 * its page evidently did not show that thing. */
#pragma once

#include "platform/kernel/context.h"
#include "record/chain.h"

/* The argument of an audit entry that holds its context's `editor`. */
#define EDITOR_ARGUMENT "editor"

typedef struct EditBasis {
    int64_t position; /* of the last audit entry that the editor's page reflects; or 0 */
    bool only_adds;
    bool may_read_audit; /* otherwise a refusal says nothing of the other change */

    GHashTable *unseen;  /* by subject, the position of the last entry that someone else wrote */
    GHashTable *created; /* the subjects that this transaction has created */
    int64_t
        own_hash; /* of this edit's last entry; while it is the head, both tables are complete */
} EditBasis;

void edit_basis_clear(EditBasis *basis);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(EditBasis, edit_basis_clear)

/* Takes an entry that is about to be stored, and the chain's head before it. Aborts the transaction
 * if context->basis does not allow the entry. */
void stale_edit_check(Context *context, const ChainHead *before, const AuditEntry *entry);
