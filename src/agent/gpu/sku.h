/* The names under which cards are priced. */
#pragma once

/* "NVIDIA A100-SXM4-80GB" is A100, and "NVIDIA GeForce RTX 4090" is RTX-4090. The caller frees it.
 */
char *sku_of_model(const char *model);
