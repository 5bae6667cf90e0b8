#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Item i adds values[i], values[i] + 1, and so on, `adds` times to counter slots[i]. There is a counter for
/// each item.
struct RefAtomics {
  const uint32_t* slots;
  const uint32_t* values;
  size_t items;
  size_t adds;
};

/// By the formula for the sum.
void ref_atomic_totals(uint32_t* counters, struct RefAtomics problem);
/// By doing them, on all threads.
void ref_atomic_adds(uint32_t* counters, struct RefAtomics problem);

#ifdef __cplusplus
}
#endif
