/* How a finding reads to a person. The caller frees each string that is returned. */
#pragma once

#include "model/finding.h"
#include "model/settings.h"

#define NOTICE_FROZEN "notice.frozen"
#define NOTICE_UNFROZEN "notice.unfrozen"
#define NOTICE_QUESTION "notice.question"
#define NOTICE_KEY_FROZEN "notice.key_frozen"
#define NOTICE_KEY_UNFROZEN "notice.key_unfrozen"
#define NOTICE_TEST "notice.test"

/* The catalogue codes of a notice's title, and of its advice to the operator. */
typedef struct {
    const char *title, *remedy;
} NoticeCodes;

/* The codes for a finding that only needs a review. */
NoticeCodes notice_general_codes(const Finding *finding);

/* Packs everything that a notice says of the finding as the arguments of one message. The tenant's
 * display name and the remedy's code may each be empty. */
char *notice_arguments(const Finding *finding, const char *name, const char *remedy,
                       const Currency *currency);

/* The lines under the title, for operators only. status_message.h has what a tenant reads. */
char *notice_text(const Phrase *catalogue, const char *arguments);
