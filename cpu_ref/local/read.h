#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// The parameters of cl/local/read.cl.
struct RefLocalReads {
  size_t lane_bytes;
  size_t width;
  size_t stride;
  size_t span;
  size_t loads;
  size_t gap;
  size_t shifts;
};

/// Writes the sums of the first `span` items.
void ref_local_reads(uint32_t* sums, const uint8_t* table, struct RefLocalReads reads, size_t iterations);

#ifdef __cplusplus
}
#endif
