/* Work that is shared among the processor's cores. */
#pragma once

#include <stddef.h>

/* How many cores this process may use. */
size_t parallel_width(void);

/* Calls `work` once with each index below `count`, from several threads, and returns when all are
 * done. */
void parallel_for(size_t count, void (*work)(size_t index, void *context), void *context);
