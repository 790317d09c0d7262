/* The columns of a price file that the console's forms offer. */
#pragma once

#include "platform/kernel/parameter.h"

extern const Parameter price_row[];
