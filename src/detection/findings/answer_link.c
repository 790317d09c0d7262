#include "detection/findings/answer_link.h"

#include <inttypes.h>
#include <sodium.h>

ShortText answer_link_secret(const Signer *signer, const Question *question, Answer answer)
{
    g_autofree char *content = g_strdup_printf(
        "answer/%s/%" PRId64 "/%" PRId64, answer_names[answer], question->finding, question->salt);
    Digest digest = digest_of((Blob){signer->secret, sizeof signer->secret}, blob_of_text(content));
    ShortText secret;
    g_snprintf(secret.text, sizeof secret.text, "%c%" PRId64 "-%.24s", *answer_names[answer],
               question->finding, digest_format(digest).text);
    return secret;
}

char *answer_link_url(const char *console_url, ShortText secret)
{
    return g_strconcat(console_url, g_str_has_suffix(console_url, "/") ? "" : "/", "#/answer/",
                       secret.text, NULL);
}

int64_t answer_link_finding(const char *secret)
{
    return *secret ? g_ascii_strtoll(secret + 1, NULL, 10) : 0;
}

Answer answer_link_verify(const Signer *signer, const Question *question, const char *secret)
{
    for (Answer answer = 0; answer < ANSWER_NONE; answer++) {
        ShortText own = answer_link_secret(signer, question, answer);
        if (strlen(secret) == strlen(own.text) &&
            sodium_memcmp(secret, own.text, strlen(secret)) == 0)
            return answer;
    }
    return ANSWER_NONE;
}
