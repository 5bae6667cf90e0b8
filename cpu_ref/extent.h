#pragma once

#include <stddef.h>

static inline size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/// The index from 0 to `count` - 1 that is nearest to `at`.
static inline size_t clamped(ptrdiff_t at, size_t count) {
  return at < 0 ? 0 : smaller((size_t)at, count - 1);
}
