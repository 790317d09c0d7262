#include <errno.h>
#include <unistd.h>

#include "documents/pdf.h"
#include "flow/expired.h"
#include "flow/proof.h"
#include "ops/invoices.h"

typedef bool (*DocumentWriter)(Call *call, const Presented *shown, FILE *out, GError **error);

// clang-format off
#define OUTPUT_FILE(extension)                                                                     \
    {"output", PARAMETER_TEXT, "else standard output, or at a terminal NUMBER." extension,         \
     .placeholder = "FILE", .is_local = true}
// clang-format on

static bool write_document(Call *call, const Presented *shown, const char *extension,
                           DocumentWriter writer, GError **error)
{
    const char *stem =
        document_is_issued(&shown->document) ? shown->document.number : shown->status;
    g_autofree char *own_name =
        isatty(fileno(call->out)) ? g_strjoin(".", stem, extension, NULL) : NULL;
    const char *path = call_argument(call, "output") ? call_text(call, "output") : own_name;
    if (!path || text_equal(path, "-"))
        return writer(call, shown, call->out, error);
    FILE *file = fopen(path, "we");
    bool is_made = !file || writer(call, shown, file, error);
    bool is_written = file && !ferror(file);
    if (((file && fclose(file) != 0) || !is_written) && is_made)
        return fail(error, ERROR_SYSTEM, "cannot write %s: %s", path, g_strerror(errno));
    call_say(call, "Wrote %s.", path);
    return is_made;
}

static bool write_proof(Call *call, const Presented *shown, FILE *out, GError **error)
{
    Month month = 0;
    month_parse(shown->document.period, &month, NULL);
    if (!month_has_evidence(call->context->store, month, error))
        return false;
    proof_write(call->context, &shown->document, out);
    if (out != call->out)
        call_say(call, "Anyone can check a proof with `gpumeter verify --proof FILE`.");
    return true;
}

static bool give_proof(Call *call, GError **error)
{
    g_auto(Presented) shown = {0};
    return find_document(call, &shown, error) &&
           (document_is_issued(&shown.document) ||
            fail(error, ERROR_CONFLICT,
                 "the document's status is %s, and only one that is issued has a proof",
                 shown.status)) &&
           write_document(call, &shown, "proof", write_proof, error);
}

const Operation invoices_proof_operation = {
    .command = "invoices proof",
    .summary = "Write one file with which the customer can check a document",
    .method = "GET",
    .route = "/api/v1/invoices/{number}/proof",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = (const Parameter[]){DOCUMENT_CHOICE, OUTPUT_FILE("proof"), {0}},
    .media_type = "application/jsonl",
    .handle = give_proof,
};

static bool write_pdf(Call *call, const Presented *shown, FILE *out, GError **error)
{
    const Argument *language = call_argument(call, "language");
    bool lacks_glyphs = false;
    if (!pdf_write(shown, language ? language->language : NULL, out, &lacks_glyphs, error))
        return false;
    json_auto_t *details = json_loads(shown->document.details, 0, NULL);
    if (!*words_argument(details, "issuer_name"))
        call_say(call,
                 "It names no issuer. For later documents, run `settings set issuer_name NAME`.");
    if (lacks_glyphs)
        call_say(call, "No installed font has some of its characters. For Chinese, install "
                       "fonts-wqy-microhei.");
    call->needs_person = lacks_glyphs;
    return true;
}

static bool give_pdf(Call *call, GError **error)
{
    g_auto(Presented) shown = {0};
    return find_document(call, &shown, error) &&
           write_document(call, &shown, "pdf", write_pdf, error);
}

static const Parameter pdf_parameters[] = {
    DOCUMENT_CHOICE,
    {"language", PARAMETER_LANGUAGE, "else the document's own", .placeholder = "en|zh"},
    OUTPUT_FILE("pdf"),
    {0},
};

const Operation invoices_pdf_operation = {
    .command = "invoices pdf",
    .summary = "Write an invoice, a note or a draft as a PDF",
    .method = "GET",
    .route = "/api/v1/invoices/{number}/pdf",
    .roles = FOR_READERS_AND_THE_TENANT,
    .parameters = pdf_parameters,
    .media_type = "application/pdf",
    .handle = give_pdf,
};
