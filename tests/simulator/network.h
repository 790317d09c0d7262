/* Carries batches from the agents to intake and replies back, and tells the model what was
 * acknowledged. */
#pragma once

#include <stdbool.h>

/* Goes on until no agent wants to send. */
void network_carry(bool has_faults);

/* The batches that are delayed come now. */
void network_hurry(void);

/* Sends a batch that is long stored again: as it was, or with other content under its number. */
void network_repeat_old(void);

/* The store must hold just the batches that it has acknowledged, and show the gaps between them. */
void network_check_stored(void);
