/* The lists of stored documents. Both give those that the call's `tenant` and `period` select,
 * inside a transaction. */
#pragma once

#include "platform/kernel/call.h"

MUST_USE bool invoices_list(Call *call, GError **error);
MUST_USE bool invoices_list_overdue(Call *call, GError **error);
