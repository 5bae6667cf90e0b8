#pragma once

#include <optional>

#include "base/random.hpp"
#include "bench/compiler/operations.hpp"

namespace clgauge::fuzz {

/// Random choices in a fixed sequence. C++ evaluates a call's arguments in any order, so no two of them may
/// draw: use braces, or separate statements.
class Dice {
 public:
  explicit Dice(uint64_t seed) : random_{Random{seed}.bits(0)} {}

  uint64_t bits() { return random_.bits(drawn_++); }
  size_t below(size_t limit) { return bits() % limit; }
  bool percent(size_t chance) { return below(100) < chance; }
  template <class T>
  T among(const std::vector<T>& choices) {
    return choices.at(below(choices.size()));
  }

 private:
  Random random_;
  uint64_t drawn_ = 0;
};

/// What an expression may read.
struct Variable {
  std::string name;
  Type type;
  size_t elements = 1;
  bool is_uniform = false;  ///< It has one value throughout a work-group.
  bool is_const = false;
  bool is_local = false;
};
using Scope = std::vector<Variable>;

Node constant(Type type, Wide value);
Node operation(const std::string& name, Type type, std::vector<Node> operands);

/// Makes expressions that are defined for all values of their variables. An operand that could overflow, or
/// be a zero divisor, is guarded by a further operation, which the reducer is free to try without.
class Expressions {
 public:
  /// It draws the few types, and the part of the operations, that one kernel uses (swarm testing).
  Expressions(Dice& dice, bool suits_cuda);

  /// Mostly one of the kernel's own.
  Type any_type();
  /// With `is_uniform`, it has one value throughout a work-group.
  Node integer(Type type, const Scope& scope, bool is_uniform, size_t depth);
  Node condition(const Scope& scope, bool is_uniform);
  /// A `uint` below `limit`.
  Node index(size_t limit, const Scope& scope, bool is_uniform);
  /// The variable, or an element of it.
  Node reference(const Variable& variable, const Scope& scope, bool is_uniform);
  /// An integer of any type and width, as one of `type`.
  Node converted(Node value, Type type);
  Node input(Type type, const std::string& id, size_t elements);
  /// With `is_place`, no lane is taken twice.
  Node swizzle(Node vector, size_t width, bool is_place);

 private:
  /// What a whole expression is made in.
  struct Context {
    const Scope& scope;
    bool is_uniform;
    size_t depth;

    Context deeper() const { return {scope, is_uniform, depth > 0 ? depth - 1 : 0}; }
  };

  uint64_t edge_value(Type type);
  Node any_constant(Type type);
  Node leaf(Type type, const Context& context);
  Node integer(Type type, const Context& context);
  std::optional<Node> arithmetic(const std::string& name, Type type, const Context& inner);
  std::optional<Node> built_in(const std::string& name, Type type, const Context& inner);
  std::optional<Node> across_lanes(const std::string& name, Type type, const Context& inner);
  Node comparison(const std::string& name, Type type, const Context& inner);
  Node from_real(Type type, const Context& inner);
  Node real(Type type, const Context& context);
  Node real_constant(Type type);

  Dice* dice_;
  bool suits_cuda_;
  std::vector<Scalar> lanes_;
  std::vector<Type> types_;
  std::vector<Scalar> reals_;
  std::vector<std::string> operations_;
};

}  // namespace clgauge::fuzz
