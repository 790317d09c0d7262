/* Compares a file of prices with the price book that it has just been added to, and finds the rows
 * that do less than their writer may think. `stored` is the array of every Price in that book. */
#pragma once

#include "platform/kernel/sheet.h"

/* Adds a remark to the sheet for each price over which a stored row that the file lacks wins. Adds
 * one too for each price of this change that is five times its predecessor or a fifth of it, or
 * that lacks its predecessor's tiers, minimum or increment. */
void price_remarks_add(Sheet *sheet, const GArray *stored, int64_t change_id);

/* Adds a fault for each end row that has no price to end, which is most likely a slip. */
void price_remarks_find_idle_ends(const Sheet *sheet, const GArray *stored, Faults *faults);
