#include <inttypes.h>

#include "invoicing/proofs/proof_check.h"
#include "invoicing/proofs/verify_events_flow.h"
#include "invoicing/proofs/verify_flow.h"
#include "model/check.h"
#include "platform/db/transaction.h"
#include "platform/kernel/call.h"

static const Column columns[] = {
    {"part"}, {"item", .is_message = true}, {"state"}, {"detail", .is_message = true}, {0}};

typedef struct {
    Context *context;
    GArray *checks;
} Verifying;

/* A repeated event is signed, and cannot be removed. So it is left out of verify_store(), where it
 * would stop every restore and move of the store. */
static bool verify_snapshot(void *data, GError **error G_GNUC_UNUSED)
{
    const Verifying *verifying = data;
    verify_store(verifying->context, verifying->checks);
    verify_events(verifying->context->store, verifying->checks);
    return true;
}

static bool check_store(Call *call, GArray *checks, GError **error)
{
    if (call_argument(call, "fingerprint"))
        return fail(error, ERROR_USAGE,
                    "`--fingerprint` is for checking a proof; add `--proof FILE`, or leave it out");
    g_autoptr(Context) own = call->context ? NULL : context_open(call->location, error);
    Context *context = own ? own : call->context;
    return context &&
           store_read(context->store, verify_snapshot, &(Verifying){context, checks}, error);
}

static bool check_proof(Call *call, gzFile file, const char *path, GArray *checks, GError **error)
{
    g_autofree char *given = g_ascii_strdown(call_text_or_empty(call, "fingerprint"), -1);
    g_auto(GStrv) fingerprints = g_regex_split_simple("[,\\s]+", g_strstrip(given), 0, 0);
    for (char **next = fingerprints; *next; next++)
        if (!g_regex_match_simple("^[0-9a-f]{64}$", *next, 0, 0))
            return fail(
                error, ERROR_USAGE,
                "%s: \"%s\" is not 64 hex digits; copy it from what the operator has published",
                call_label(call, "fingerprint").text, text_excerpt(*next).text);
    if (file)
        proof_check(file, fingerprints, checks);
    if (!input_is_sound(file, path, error))
        return false;
    if (!*fingerprints && checks_count_flaws(checks, NULL) == 0)
        call_say(call, "Anyone can make signing keys: compare the fingerprints with those that the "
                       "operator has published, or give --fingerprint.");
    return true;
}

/* Checks a proof or, with no path, the store. */
static bool give_checks(Call *call, gzFile file, const char *path, GError **error)
{
    g_autoptr(GArray) checks = checks_new();
    if (!(path ? check_proof(call, file, path, checks, error) : check_store(call, checks, error)))
        return false;
    for (guint i = 0; i < checks->len; i++) {
        const Check *check = &g_array_index(checks, Check, i);
        call_cells(call, TEXT_CELL(check->part), TEXT_CELL(check->item),
                   TEXT_CELL(check->is_sound ? "ok" : "wrong"), TEXT_CELL(check->detail));
    }
    int64_t flaws = checks_count_flaws(checks, NULL);
    call->needs_person = flaws > 0;
    if (flaws > 0)
        call_say(call, "The %s does not verify: %" PRId64 " flaw%s.", path ? "proof" : "store",
                 flaws, plural(flaws));
    else
        call_say(call, "The %s verifies.", path ? "proof" : "store");
    return true;
}

static bool verify(Call *call, GError **error)
{
    const char *path = call_text(call, "proof");
    g_auto(gzFile) file = path ? input_open(path) : NULL;
    return give_checks(call, file, path, error);
}

static const Parameter parameters[] = {
    {"proof", PARAMETER_TEXT,
     "check this proof file instead of the store; it may be gzipped, or - for standard input",
     .placeholder = "FILE", .is_local = true},
    {"fingerprint", PARAMETER_TEXT,
     "the fingerprints of the signing keys to trust: the server's, and optionally the nodes'",
     .placeholder = "A,B,...", .is_local = true},
    {0},
};

const Operation verify_operation = {
    .command = "verify",
    .summary =
        "Check the store's evidence, ledger and audit log for tampering or loss, or check a proof",
    .method = "GET",
    .route = "/api/v1/verification",
    .roles = FOR_ADMINS,
    .store_use = STORE_UNOPENED,
    .parameters = parameters,
    .columns = columns,
    .handle = verify,
};

static bool verify_content(Call *call, GError **error)
{
    g_auto(gzFile) file = input_open_content(call->file.content);
    return give_checks(call, file, call->file.name, error);
}

static const Parameter content_parameters[] = {
    {"file", PARAMETER_FILE, "a proof file, from `invoices proof`", .required = true,
     .positional = true, .media_type = "application/jsonl"},
    {"fingerprint", PARAMETER_TEXT,
     "the fingerprints of the signing keys to trust: the server's, and optionally the nodes'",
     .placeholder = "A,B,..."},
    {0},
};

const Operation proofs_verify_operation = {
    .command = "proofs verify",
    .summary = "Check an invoice's proof file, as `verify --proof` does",
    .method = "POST",
    .route = "/api/v1/proofs/verification",
    .roles = FOR_READERS,
    .store_use = STORE_UNOPENED,
    .parameters = content_parameters,
    .columns = columns,
    .handle = verify_content,
};
