#pragma once

#include <stddef.h>
#include <stdint.h>

/* Whether the reader took the input. */
bool fuzz_read(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
