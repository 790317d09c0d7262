/* The shares of a statement, added up by their labels. */
#pragma once

#include "invoicing/documents/share.h"

/* Takes pointers to Share, and gives a new array
 * of Share, with one for each set of the labels with these names, in order of those sets. An
 * amount, such as an adjustment, is no usage and stays apart. The array borrows text from the
 * shares, and keeps its own in `strings`. */
GArray *shares_group(const GPtrArray *shares, const char *const *names, GStringChunk *strings);
