#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace clgauge {

/// The type of an array's elements, as NumPy describes it.
struct Scalar {
  char kind;  ///< `u`nsigned, signed `i`nteger or `f`loating point.
  size_t bytes;

  bool operator==(const Scalar&) const = default;
  /// `f4`, `u1`.
  std::string code() const { return kind + std::to_string(bytes); }
};

template <class T>
constexpr Scalar scalar_of{std::is_integral_v<T> ? (std::is_signed_v<T> ? 'i' : 'u') : 'f', sizeof(T)};

/// Calls `use` with a value of the C++ type that `type` describes.
template <class Use>
decltype(auto) visit(Scalar type, Use&& use) {
  if (type == scalar_of<float>) return use(float{});
  if (type == scalar_of<double>) return use(double{});
  if (type == scalar_of<int32_t>) return use(int32_t{});
  if (type == scalar_of<uint8_t>) return use(uint8_t{});
  if (type == scalar_of<uint16_t>) return use(uint16_t{});
  if (type == scalar_of<uint32_t>) return use(uint32_t{});
  return use(uint64_t{});
}

/// The type's name in a kernel.
inline std::string kernel_type(Scalar type) {
  if (type.kind == 'f') return type.bytes == 8 ? "double" : "float";
  const char* name = type.bytes == 8 ? "long" : type.bytes == 4 ? "int" : type.bytes == 2 ? "short" : "char";
  return (type.kind == 'u' ? "u" : "") + std::string(name);
}

}  // namespace clgauge
