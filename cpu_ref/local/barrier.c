#include <stddef.h>
#include <stdint.h>

void ref_pass_round(uint32_t* values, const uint32_t* starts, size_t items, size_t passes) {
  for (size_t i = 0; i < items; ++i) values[i] = starts[i];
  for (size_t pass = 0; pass < passes; ++pass) {
    const uint32_t first = values[0];
    for (size_t i = 0; i + 1 < items; ++i) values[i] = values[i + 1] + 2 * values[i];
    values[items - 1] = first + 2 * values[items - 1];
  }
}
