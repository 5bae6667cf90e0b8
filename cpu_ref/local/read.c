#include "read.h"

static uint32_t sum_of_lanes(const uint8_t* table, struct RefLocalReads reads, size_t element) {
  uint32_t sum = 0;
  for (size_t byte = 0; byte < reads.lane_bytes * reads.width; ++byte) {
    sum += (uint32_t)table[element * reads.lane_bytes * reads.width + byte] << 8 * (byte % reads.lane_bytes);
  }
  return sum;
}

void ref_local_reads(uint32_t* sums, const uint8_t* table, struct RefLocalReads reads, size_t iterations) {
  for (size_t item = 0; item < reads.span; ++item) {
    sums[item] = 0;
    for (size_t shift = 0; shift < reads.shifts; ++shift) {
      const uint32_t times = (uint32_t)((iterations + reads.shifts - 1 - shift) / reads.shifts);
      for (size_t load = 0; load < reads.loads; ++load) {
        sums[item] += times * sum_of_lanes(table, reads, item * reads.stride + shift + load * reads.gap);
      }
    }
  }
}
