#pragma once

#include <map>
#include <optional>

#include "bench/compiler/tree.hpp"

namespace clgauge::fuzz {

/// The lanes of each element. Those that no work-item has written are empty.
using Elements = std::vector<std::optional<uint64_t>>;

struct Evaluation {
  std::map<const Node*, Elements> outputs;
  /// What each expression gave each work-item the first time.
  std::map<const Node*, Elements> first_values;
};

/// The oracle. Throws Undefined for undefined behaviour of any kind, races and divergent barriers among it,
/// and for a tree that would not compile or end.
Evaluation evaluate(const Tree& tree);

}  // namespace clgauge::fuzz
