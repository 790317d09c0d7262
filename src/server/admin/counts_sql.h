/* The counts that the overview shows. */
#pragma once

#include "model/finding.h"
#include "platform/db/store.h"

typedef enum {
    COUNT_TENANTS,
    COUNT_SUSPENDED_TENANTS,
    COUNT_DOCUMENTS_ON_HOLD,
    COUNT_FIRST_INVOICE, /* 1 once there is any */
    COUNT_LATE_BATCHES,
    COUNT_WAITING_MESSAGES,
} Counted;

int64_t store_count(Store *store, Counted counted);
int64_t store_count_open_findings(Store *store, Severity severity);
