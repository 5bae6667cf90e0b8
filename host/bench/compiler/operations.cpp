#include "bench/compiler/operations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>

namespace clgauge::fuzz {
namespace {

__extension__ using UnsignedWide = unsigned __int128;

void require(bool condition, const char* what) {
  if (!condition) throw Undefined(what);
}

/// The operands of an operation on integers. `type` is that of the first.
struct Integers {
  Wide a, b, c;
  Type type;
  Type result;

  /// Only that of two `ulong` can wrap, which leaves its 128 bits right.
  Wide product() const {
    return static_cast<Wide>(static_cast<UnsignedWide>(a) * static_cast<UnsignedWide>(b));
  }
  Wide high_product() const { return integer_of(bits_of(product() >> type.bits(), type), type); }
  Wide saturated(Wide value) const { return std::clamp(value, lowest(result), highest(result)); }
  Wide truth(bool value) const { return value ? (result.width > 1 ? -1 : 1) : 0; }
  /// A vector's lane counts as true if its top bit is set.
  bool chooses(Wide value, Type its_type) const {
    return its_type.width > 1 ? bits_of(value, its_type) >> (its_type.bits() - 1) != 0 : value != 0;
  }
  size_t shift_count() const {
    // Such a shift is made in an `int`, which it could overflow.
    require(!type.is_promoted() || (b >= 0 && b < static_cast<Wide>(type.bits())), "a long shift");
    return bits_of(b, type) % type.bits();
  }
  Wide divisor() const {
    require(b != 0 && (a != lowest(type) || b != -1), "a division by zero, or one that overflows");
    return b;
  }
  Wide product_of_24_bits() const {
    const Wide limit = type.is_signed() ? 1 << 23 : 1 << 24;
    require(std::max(a, b) < limit && std::min(a, b) >= -limit, "a factor of over 24 bits");
    require(!type.is_signed() || saturated(product()) == product(), "a signed overflow");
    return product();
  }
};

Wide multiply(const Integers& x) {
  require(!x.type.is_promoted() || x.product() <= highest(int_type), "an overflow after promotion");
  return x.product();
}

Wide shift_left(const Integers& x) {
  require(x.a >= 0, "a left shift of a negative number");
  return x.a << x.shift_count();
}

Wide rotate(const Integers& x) {
  const size_t count = bits_of(x.b, x.type) % x.type.bits();
  const Wide bits = bits_of(x.a, x.type);
  return integer_of(bits_of(bits << count | bits >> (x.type.bits() - count), x.type), x.type);
}

Wide mad_sat(const Integers& x) {
  const bool is_huge = !x.type.is_signed() && (x.product() < 0 || x.product() > highest(x.type));
  return is_huge ? highest(x.type) : x.saturated(x.product() + x.c);
}

Wide clamp(const Integers& x) {
  require(x.b <= x.c, "a clamp to an empty range");
  return std::clamp(x.a, x.b, x.c);
}

using IntegerOperation = Wide (*)(const Integers&);
const std::map<std::string_view, IntegerOperation> integer_operations{
    {"+", [](const Integers& x) { return x.a + x.b; }},
    {"-", [](const Integers& x) { return x.a - x.b; }},
    {"*", multiply},
    {"/", [](const Integers& x) { return x.a / x.divisor(); }},
    {"%", [](const Integers& x) { return x.a % x.divisor(); }},
    {"&", [](const Integers& x) { return x.a & x.b; }},
    {"|", [](const Integers& x) { return x.a | x.b; }},
    {"^", [](const Integers& x) { return x.a ^ x.b; }},
    {"<<", shift_left},
    {">>", [](const Integers& x) { return x.a >> x.shift_count(); }},
    {"negate", [](const Integers& x) { return -x.a; }},
    {"~", [](const Integers& x) { return ~x.a; }},
    {"!", [](const Integers& x) { return x.truth(x.a == 0); }},
    {"&&", [](const Integers& x) { return x.truth(x.a != 0 && x.b != 0); }},
    {"||", [](const Integers& x) { return x.truth(x.a != 0 || x.b != 0); }},
    {"<", [](const Integers& x) { return x.truth(x.a < x.b); }},
    {"<=", [](const Integers& x) { return x.truth(x.a <= x.b); }},
    {">", [](const Integers& x) { return x.truth(x.a > x.b); }},
    {">=", [](const Integers& x) { return x.truth(x.a >= x.b); }},
    {"==", [](const Integers& x) { return x.truth(x.a == x.b); }},
    {"!=", [](const Integers& x) { return x.truth(x.a != x.b); }},
    {"?:", [](const Integers& x) { return x.chooses(x.a, x.type) ? x.b : x.c; }},
    {"select", [](const Integers& x) { return x.chooses(x.c, x.type) ? x.b : x.a; }},
    {"bitselect", [](const Integers& x) { return (x.a & ~x.c) | (x.b & x.c); }},
    {"abs", [](const Integers& x) { return std::max(x.a, -x.a); }},
    {"abs_diff", [](const Integers& x) { return std::max(x.a - x.b, x.b - x.a); }},
    {"add_sat", [](const Integers& x) { return x.saturated(x.a + x.b); }},
    {"sub_sat", [](const Integers& x) { return x.saturated(x.a - x.b); }},
    {"hadd", [](const Integers& x) { return (x.a + x.b) >> 1; }},
    {"rhadd", [](const Integers& x) { return (x.a + x.b + 1) >> 1; }},
    {"min", [](const Integers& x) { return std::min(x.a, x.b); }},
    {"max", [](const Integers& x) { return std::max(x.a, x.b); }},
    {"clamp", clamp},
    {"clz", [](const Integers& x) { return Wide{x.type.bits()} - std::bit_width(bits_of(x.a, x.type)); }},
    {"popcount", [](const Integers& x) { return Wide{std::popcount(bits_of(x.a, x.type))}; }},
    {"rotate", rotate},
    {"mul_hi", [](const Integers& x) { return x.high_product(); }},
    {"mad_hi", [](const Integers& x) { return x.high_product() + x.c; }},
    {"mad_sat", mad_sat},
    {"mul24", [](const Integers& x) { return x.product_of_24_bits(); }},
    {"mad24", [](const Integers& x) { return x.product_of_24_bits() + x.c; }},
    {"upsample", [](const Integers& x) { return x.a * (Wide{1} << x.type.bits()) + x.b; }},
    {"convert", [](const Integers& x) { return x.a; }},
    {"convert_sat", [](const Integers& x) { return x.saturated(x.a); }},
};

/// `mode` is the end of a conversion's name.
double rounded_to_integer(double value, std::string_view mode) {
  if (mode.ends_with("_rte")) return std::nearbyint(value);
  if (mode.ends_with("_rtp")) return std::ceil(value);
  return mode.ends_with("_rtn") ? std::floor(value) : std::trunc(value);
}

/// A `long double` holds any 64-bit integer.
template <class Real>
Real rounded_to_real(long double value, std::string_view mode) {
  const auto nearest = static_cast<Real>(value);
  const bool goes_down = mode.ends_with("_rtn") || (mode.ends_with("_rtz") && value > 0);
  const bool goes_up = mode.ends_with("_rtp") || (mode.ends_with("_rtz") && value < 0);
  constexpr Real infinity = std::numeric_limits<Real>::infinity();
  if (goes_down && nearest > value) return std::nextafter(nearest, -infinity);
  return goes_up && nearest < value ? std::nextafter(nearest, infinity) : nearest;
}

template <class Real>
Real real_operation(std::string_view name, Real x, Real y, Real z) {
  if (name == "+") return x + y;
  if (name == "-") return x - y;
  if (name == "*") return x * y;
  if (name == "negate") return -x;
  if (name == "fma") return std::fma(x, y, z);
  if (name == "fabs") return std::fabs(x);
  if (name == "floor") return std::floor(x);
  if (name == "ceil") return std::ceil(x);
  if (name == "trunc") return std::trunc(x);
  if (name == "rint") return std::nearbyint(x);
  if (name == "round") return std::round(x);
  if (name == "copysign") return std::copysign(x, y);
  require(x != 0 || y != 0, "the smaller of two zeros");
  return name == "fmin" ? std::fmin(x, y) : std::fmax(x, y);
}

/// Devices may flush denormal numbers, and the bits of a NaN are their own.
template <class Real>
uint64_t real_result(std::string_view name, Type result, Type type, std::array<uint64_t, 3> lanes) {
  const auto operand = [&](size_t i) { return static_cast<Real>(real_of(lanes.at(i), type)); };
  const auto exact = [&] {
    return type.is_real() ? static_cast<long double>(real_of(lanes[0], type))
                          : static_cast<long double>(integer_of(lanes[0], type));
  };
  const Real value = name.starts_with("convert") ? rounded_to_real<Real>(exact(), name)
                                                 : real_operation(name, operand(0), operand(1), operand(2));
  require(value == 0 || std::isnormal(value), "a real number that is not normal");
  return bits_of_real(value, result);
}

/// Of a conversion or a comparison of real numbers.
Wide integer_from_reals(std::string_view name, Type result, double x, double y) {
  if (!name.starts_with("convert")) {
    const Wide order = x < y ? -1 : x > y ? 1 : 0;
    return integer_operations.at(name)({order, 0, 0, result, result});
  }
  const auto whole = static_cast<Wide>(std::clamp(rounded_to_integer(x, name), -0x1p100, 0x1p100));
  const Wide saturated = std::clamp(whole, lowest(result), highest(result));
  require(whole == saturated || name.starts_with("convert_sat"), "a conversion out of range");
  return saturated;
}

}  // namespace

Wide lowest(Type type) { return type.is_signed() ? -(Wide{1} << (type.bits() - 1)) : 0; }
Wide highest(Type type) { return lowest(type) + (Wide{1} << type.bits()) - 1; }

Wide integer_of(uint64_t bits, Type type) {
  return bits > highest(type) ? bits - (Wide{1} << type.bits()) : Wide{bits};
}

uint64_t bits_of(Wide value, Type type) {
  return static_cast<uint64_t>(value) & UINT64_MAX >> (64 - type.bits());
}

double real_of(uint64_t bits, Type type) {
  return type.bits() == 64 ? std::bit_cast<double>(bits) : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

uint64_t bits_of_real(double value, Type type) {
  return type.bits() == 64 ? std::bit_cast<uint64_t>(value)
                           : std::bit_cast<uint32_t>(static_cast<float>(value));
}

uint64_t apply(std::string_view name, Type result, std::span<const Type> types,
               std::array<uint64_t, 3> lanes) {
  const Type type = types.front();
  if (name == "as") return lanes[0];
  if (result.is_real()) {
    return result.bits() == 64 ? real_result<double>(name, result, type, lanes)
                               : real_result<float>(name, result, type, lanes);
  }
  if (type.is_real())
    return bits_of(integer_from_reals(name, result, real_of(lanes[0], type), real_of(lanes[1], type)),
                   result);
  const auto operand = [&](size_t i) { return i < types.size() ? integer_of(lanes.at(i), types[i]) : 0; };
  const Wide value = integer_operations.at(name)({operand(0), operand(1), operand(2), type, result});
  require(!result.is_signed() || (value >= lowest(result) && value <= highest(result)), "a signed overflow");
  return bits_of(value, result);
}

}  // namespace clgauge::fuzz
