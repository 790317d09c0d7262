/* The labels of a Slurm job: user, partition, qos and state. */
#pragma once

#include "format/table_reading.h"

/* For TableReading.label_names. */
extern const char *const sacct_label_names[];

/* A state without what sacct adds to it or cuts off: "CANCELLED by 123" and "CANCELLED+" give
 * CANCELLED, and "OUT_OF_ME+" gives OUT_OF_MEMORY. The caller frees it. */
char *sacct_state_label(const char *state);

/* Makes the row's state such a label, and leaves out any other that sacct has cut short. */
void sacct_labels_tidy(TableRow *row);
