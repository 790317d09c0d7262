/* Reads a file of the costs of GPU-hours. */
#pragma once

#include "platform/kernel/sheet.h"

/* The sheet's values are GpuCost. */
MUST_USE bool gpu_cost_file_read(Sheet *sheet, GError **error);
