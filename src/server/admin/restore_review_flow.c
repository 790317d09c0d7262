#include "server/admin/restore_review_flow.h"

#include "accounts/receivables/documents_sql.h"
#include "accounts/receivables/wallets_sql.h"
#include "platform/kernel/chains_sql.h"
#include "platform/kernel/changes_sql.h"
#include "platform/kernel/credentials_sql.h"
#include "platform/notify/findings_sql.h"
#include "platform/notify/raise_finding_flow.h"

#define LOSSES_FINDING "review.restored"
#define UNKNOWN_LOSSES_FINDING "review.restored_alone"

enum {
    NUMBERS_NAMED_MAX = 10
};

/* What the replaced store has, and the restored one lacks. */
typedef struct {
    Store *restored;
    GString *numbers; /* of the first few documents */
    int64_t documents, transactions, audit_entries, credentials;
} Losses;

static bool count_document(const Document *document, void *data)
{
    Losses *losses = data;
    if (document_is_issued(document) &&
        !store_get_document(losses->restored, document->number, &(Document){0}) &&
        losses->documents++ < NUMBERS_NAMED_MAX)
        g_string_append_printf(losses->numbers, "%s%s", losses->numbers->len ? ", " : " (",
                               document->number);
    return true;
}

static bool take_position(const WalletTransaction *transaction, void *position)
{
    *(int64_t *)position = transaction->position;
    return false;
}

static bool count_transaction(const WalletTransaction *transaction, void *data)
{
    Losses *losses = data;
    int64_t position = 0;
    store_visit_wallet_transactions(losses->restored, transaction->position - 1, take_position,
                                    &position);
    losses->transactions += position != transaction->position;
    return true;
}

static bool take_hash(const AuditEntry *entry, void *hash)
{
    *(Digest *)hash = entry->hash;
    return false;
}

/* It goes backwards, and stops at the last entry that the two logs share. */
static bool count_audit_entry(const AuditEntry *entry, void *data)
{
    Losses *losses = data;
    Digest hash = {0};
    store_visit_audit(losses->restored, entry->position - 1, false, take_hash, &hash);
    bool is_lost = !blob_equal(BLOB_OF(hash), BLOB_OF(entry->hash));
    losses->audit_entries += is_lost;
    return is_lost;
}

static char *raise_and_render(Context *context, const char *code,
                              const char *const *names_and_values)
{
    finding_raise_review(context, code, names_and_values);
    g_autofree char *arguments = words_pack(names_and_values);
    return words_render(english, code, arguments);
}

char *restore_review_losses(Context *restored, Store *replaced, const char *folder)
{
    g_autoptr(GString) numbers = g_string_new(NULL);
    Losses losses = {restored->store, numbers};
    store_visit_documents(replaced, count_document, &losses);
    store_visit_wallet_transactions(replaced, 0, count_transaction, &losses);
    store_visit_audit(replaced, INT64_MAX, true, count_audit_entry, &losses);
    g_autoptr(GArray) credentials = store_list_credentials(replaced);
    for (guint i = 0; i < credentials->len; i++)
        losses.credentials += !store_get_credential_by_id(
            restored->store, g_array_index(credentials, Credential, i).id, &(Credential){0});
    int64_t changes =
        MAX(0, store_last_change_id(replaced) - store_last_change_id(restored->store));
    if (losses.documents > 0)
        g_string_append(numbers, losses.documents > NUMBERS_NAMED_MAX ? ", …)" : ")");
    g_autofree char *shown = g_filename_display_name(folder);
    return raise_and_render(
        restored, LOSSES_FINDING,
        (const char *const[]){"documents", decimal_format(losses.documents, 1, 0).text, "numbers",
                              numbers->str, "transactions",
                              decimal_format(losses.transactions, 1, 0).text, "entries",
                              decimal_format(losses.audit_entries, 1, 0).text, "folder", shown,
                              "changes", decimal_format(changes, 1, 0).text, "credentials",
                              decimal_format(losses.credentials, 1, 0).text, NULL});
}

/* It goes backwards, past the entry of the restore itself. */
static bool take_last_change(const AuditEntry *entry, void *time_ms)
{
    *(int64_t *)time_ms = entry->time_ms;
    return text_equal(entry->code, "store.restored");
}

char *restore_review_unknown_losses(Context *restored, int64_t first_number)
{
    int64_t last_ms = 0;
    store_visit_audit(restored->store, INT64_MAX, true, take_last_change, &last_ms);
    return raise_and_render(
        restored, UNKNOWN_LOSSES_FINDING,
        (const char *const[]){"time", instant_format(last_ms, restored->settings.zone).text,
                              "number", decimal_format(first_number, 1, 0).text, NULL});
}

bool restore_review_is_open(Store *store)
{
    g_autoptr(GArray) open = store_list_open_findings(store, "");
    for (guint i = 0; i < open->len; i++) {
        const char *code = g_array_index(open, Finding, i).code;
        if (text_equal(code, LOSSES_FINDING) || text_equal(code, UNKNOWN_LOSSES_FINDING))
            return true;
    }
    return false;
}
