#pragma once

// How the kernels of prefill attention divide the queries and keys of a head.

#include "bench/matrix/tiling.hpp"

namespace clgauge {

/// Declares the parameters of the instruction's kernel and their alternatives, and adds its other macros to
/// the instruction's. The tile's rows are queries.
MatrixTiling declare_attention_tiling(Run& run, Instruction& instruction, size_t head_size);

}  // namespace clgauge
