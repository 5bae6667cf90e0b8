#pragma once

#include <optional>

#include "bench/compiler/tree.hpp"

namespace clgauge::fuzz {

/// Runs a kernel. If it fails as the first one did, returns the name of a wrong output, or an empty text.
using StillFails = std::function<std::optional<std::string>(const Tree&)>;

/// Tries ever smaller kernels, each free of undefined behaviour. The last that still fails is the smallest.
void reduce(Tree tree, const std::string& wrong_output, const StillFails& still_fails);

/// What is left in a reduced kernel, without what varies by chance: "mad_sat on long", "a barrier in a loop".
std::string construct_of(const Tree& tree);

}  // namespace clgauge::fuzz
