#include "atomic.h"

void ref_atomic_totals(uint32_t* counters, struct RefAtomics problem) {
  for (size_t i = 0; i < problem.items; ++i) counters[i] = 0;
  for (size_t i = 0; i < problem.items; ++i) {
    counters[problem.slots[i]] +=
        (uint32_t)(problem.values[i] * problem.adds + problem.adds * (problem.adds - 1) / 2);
  }
}

void ref_atomic_adds(uint32_t* counters, struct RefAtomics problem) {
  for (size_t i = 0; i < problem.items; ++i) counters[i] = 0;
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < problem.items; ++i) {
    uint32_t* counter = counters + problem.slots[i];
    const uint32_t first = problem.values[i];
    for (uint32_t add = 0; add < problem.adds; ++add) {
#pragma omp atomic
      *counter += first + add;
    }
  }
}
