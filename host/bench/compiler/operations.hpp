#pragma once

// What OpenCL C's operators, conversions and built-in functions give for one lane.

#include <array>
#include <span>
#include <string_view>

#include "bench/compiler/tree.hpp"

namespace clgauge::fuzz {

/// It holds the value of any lane, and any sum of two.
__extension__ using Wide = __int128;

Wide lowest(Type type);
Wide highest(Type type);
/// A lane's value from its bits, and the reverse. An integer wraps, and a real number is rounded.
Wide integer_of(uint64_t bits, Type type);
uint64_t bits_of(Wide value, Type type);
double real_of(uint64_t bits, Type type);
uint64_t bits_of_real(double value, Type type);

/// Throws Undefined unless the specification gives exactly one result. `name` is an operator, `?:`, a
/// built-in function, `as`, or `convert` with its modifiers.
uint64_t apply(std::string_view name, Type result, std::span<const Type> types,
               std::array<uint64_t, 3> lanes);

}  // namespace clgauge::fuzz
