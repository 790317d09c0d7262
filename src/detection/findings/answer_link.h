/* The secret part of a link that answers a question, such as m9-3f0c5a1e77b2d4c8a90e61f5.
 *
 * It has the answer's first letter, the finding's id, and a digest of both and of the question's
 * salt that is keyed with the server's key. The store thus holds nothing from which a link can be
 * made. The digest is cut to 96 bits, so that two links fit in an SMS. */
#pragma once

#include "detection/findings/question.h"
#include "record/signing.h"

ShortText answer_link_secret(const Signer *signer, const Question *question, Answer answer);

/* The secret comes after the #, which a browser sends to no server. The caller frees the link. */
char *answer_link_url(const char *console_url, ShortText secret);

/* The finding that a secret claims to be about, or 0. This proves nothing. */
int64_t answer_link_finding(const char *secret);

/* The answer for which this question has this secret, or ANSWER_NONE. */
Answer answer_link_verify(const Signer *signer, const Question *question, const char *secret);
