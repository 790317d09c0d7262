/* The answer to an agent's batch. */
#pragma once

#include "api/http.h"
#include "flow/ingest.h"

/* Takes an arrival that has been committed. */
Reply reply_to_batch(const Arrival *arrival);
