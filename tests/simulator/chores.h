/* The work of several transactions. Any of them may fail, and the other server goes on between. */
#pragma once

#include <stdbool.h>

enum {
    NO_MONTH = -1
};

/* Returns whether it ran to its end undisturbed. The month is one of the model's. */
bool reconcile_and_close(int month, bool has_faults);
bool is_closed_for_all(int month);

void run_schedule(void);
void seal(void);
void rebuild(void);

/* Damages a live sum, and has a reconciliation repair it. */
void spoil_and_repair(void);
