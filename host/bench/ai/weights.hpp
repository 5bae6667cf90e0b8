#pragma once

// The matrices and the kernel parameters of cl/ai/gemv.h.

#include "core/run.hpp"
#include "cpu_ref/ai/ai.h"

namespace clgauge {

/// Of a weight, by the axis `weights`.
unsigned weight_bits(const Run& run);

/// A matrix of random weights, in fp16 or quantised.
struct Weights {
  /// `columns` is a whole number of blocks. `range` is that of the weights in fp16, and else of the scales.
  static Weights random(Run& run, const std::string& prefix, uint32_t rows, uint32_t columns, Uniform range);
  /// The same values, in memory of their own.
  Weights repeated(Run& run, const std::string& prefix) const;

  /// The length of a row, in vectors of 16 bytes.
  uint32_t vectors() const { return columns * bits / 128; }
  size_t bytes() const { return size_t{rows} * vectors() * 16 + (bits < 16 ? 2 * scales.size() : 0); }
  RefWeights for_reference() const;

  Buffer<uint8_t> levels;  ///< Or halves.
  Buffer<Fp16> scales;     ///< In fp16 there is one, which is not read.
  uint32_t rows;
  uint32_t columns;
  unsigned bits;
};

/// For a work-group.
size_t usual_gemv_rows(const Run& run);

struct GemvPlan {
  /// Declares the parameters besides GROUP.
  GemvPlan(Run& run, size_t group, size_t usual_rows);
  Grid grid(const Weights& weights) const { return {divide_up(weights.rows, rows) * group, group}; }
  /// The macros of a kernel that multiplies by this matrix.
  Defines defines_for(const Weights& weights) const;

  size_t group;
  size_t rows;  ///< For a work-group.
  Defines defines;
};

}  // namespace clgauge
