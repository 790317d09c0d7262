/* Stores a file of the costs of GPU-hours, as one change. */
#pragma once

#include "platform/kernel/import_flow.h"

MUST_USE bool import_gpu_costs(Import *import, GError **error);
