/* What a correction states as its causes.
 *
 * Each change that touches a closed month is recorded as a Cause, with the epoch in which it came.
 * A correction names those that came after the month's last document. It states their kinds, such
 * as "late_data,lease", and its evidence, such as "reconciliation 7: node-1, job-42". Both texts
 * are hashed with the document. With no cause at all the kind is "drift", which puts the
 * correction on hold.
 *
 * A new price or alias is recorded for every tenant that it could concern. It is named only if
 * the correction takes a quantity off a line or changes the rounding of sessions, since one that
 * applied must do one or the other. The exception is the price of a meter that the month has not
 * billed before, since a meter with no price at all is free. */
#pragma once

#include "model/document.h"
#include "model/words.h"

/* The time in which a change can have caused a correction of this month. `lines` is the
 * correction's array of Line. */
Range causes_range(Range month, const GArray *lines);

/* Whether any of this array of Cause is a change that an admin has to approve. */
bool causes_need_approval(const GArray *causes);

typedef struct {
    char *kinds, *evidence;
} StatedCauses;

/* Takes an array of Cause in order of kind and source, the correction's lines, those of the month's
 * earlier documents, and the correction's epoch. */
StatedCauses causes_state(const GArray *causes, const GArray *lines, const GArray *billed,
                          int64_t epoch);
void causes_clear(StatedCauses *stated);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(StatedCauses, causes_clear)

/* A correction's evidence in this catalogue's language. An issued document keeps the English of
 * causes_state(), so the Chinese is derived from that. The reason for a void stays as it was typed.
 * The caller frees it. */
char *causes_translate_evidence(const Document *document, const Phrase *catalogue);
