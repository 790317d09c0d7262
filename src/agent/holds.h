/* From two readings to the records of the span between them. A session holds a card over a span
 * if both readings show it there, so nothing is billed that was not seen. */
#pragma once

#include "agent/reading.h"

/* Appends to `records`, whose text is borrowed from `after`. A card is shared equally among
 * owners, and an owner's share equally among its sessions. The shares make exactly one card. */
void holds_between(const Reading *before, const Reading *after, Range span, GArray *records);

/* Whether a session has come to a card or left one. */
bool holders_differ(const Reading *before, const Reading *after);

/* Puts records in a batch's order, and joins those that only continue the one before. */
void records_compact(GArray *records);
