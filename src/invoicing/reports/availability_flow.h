/* The availability of each GPU of the fleet. A node has the GPUs of its latest inventory. */
#pragma once

#include "invoicing/reports/availability.h"
#include "platform/kernel/context.h"
#include "record/inventory.h"

typedef void (*AvailabilityVisitor)(const char *node, const InventoryGpu *gpu,
                                    Availability availability, void *data);

/* Visits every GPU, even one that has no time in the range. */
void availability_visit(Context *context, Range range, AvailabilityVisitor visit, void *data);
