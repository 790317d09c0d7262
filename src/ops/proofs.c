#include <errno.h>
#include <unistd.h>

#include "flow/proof.h"
#include "ops/invoices.h"

static bool write_to_file(Call *call, const Document *document, const char *path, GError **error)
{
    FILE *file = fopen(path, "we");
    if (file)
        proof_write(call->context, document, file);
    bool is_written = file && !ferror(file);
    if ((file && fclose(file) != 0) || !is_written)
        return fail(error, ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    call_say(call, "Anyone can check it with: gpumeter verify --proof %s", path);
    return true;
}

static bool write_proof(Call *call, GError **error)
{
    Document document;
    if (!find_document(call, &document, error))
        return false;
    if (!document_is_issued(&document))
        return fail(error, ERROR_CONFLICT,
                    "the document is held, and only one that is issued has a proof");
    g_autofree char *own_name =
        isatty(fileno(call->out)) ? g_strconcat(document.number, ".proof", NULL) : NULL;
    const char *path = call_argument(call, "output") ? call_text(call, "output") : own_name;
    if (path && !text_equal(path, "-"))
        return write_to_file(call, &document, path, error);
    proof_write(call->context, &document, call->out);
    return true;
}

static const Parameter parameters[] = {
    DOCUMENT_CHOICE,
    {"output", PARAMETER_TEXT, "else standard output or, where that is a terminal, NUMBER.proof",
     .placeholder = "FILE", .is_local = true},
    {0},
};

const Operation invoices_proof_operation = {
    .command = "invoices proof",
    .summary = "Write one file with which the customer can check a document",
    .method = "GET",
    .route = "/api/v1/invoices/{number}/proof",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = parameters,
    .media_type = "application/jsonl",
    .handle = write_proof,
};
