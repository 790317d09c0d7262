/* A gateway that sends token events, and a control plane that states leases. Each makes one call.
 */
#pragma once

void send_events(void);
void state_lease(void);

/* Every event that was refused as a conflict must be on record. */
void senders_check_conflicts(void);
