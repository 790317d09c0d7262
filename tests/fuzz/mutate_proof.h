#pragma once

#include <glib.h>
#include <stdint.h>

/* Both change the input in place, and return its new size. The first is libFuzzer's own. */
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t size_max);
size_t mutate_proof(uint8_t *data, size_t size, size_t size_max, unsigned seed);
