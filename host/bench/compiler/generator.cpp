// Random kernels for testing compilers, in the line of Csmith, CLsmith and YARPGen. They are free of
// undefined behaviour by construction: a barrier stands only where a whole work-group arrives, and local
// memory is written, updated by one kind of atomic and read in phases that barriers part.

#include <algorithm>

#include "bench/compiler/expressions.hpp"

namespace clgauge::fuzz {
namespace {

constexpr size_t deepest = 4;
constexpr size_t most_local_arrays = 4;
constexpr size_t most_global_atomics = 2;

/// Where a statement stands.
struct Position {
  Scope scope;
  size_t depth = 0;
  bool is_divergent = false;  ///< Only a part of a work-group may arrive.
  bool may_jump = false;
};

Node statement(Kind kind, std::string name = "", std::vector<Node> operands = {}) {
  return {kind, {}, std::move(name), {}, std::move(operands)};
}

class Generator {
 public:
  explicit Generator(uint64_t number)
      : dice_(number),
        tree_{dice_.among<size_t>({8, 24, 64, 128}), 3, number % 4 == 0},
        expressions_(dice_, tree_.suits_cuda) {
    kinds_ = {Kind::assignment, Kind::assignment, Kind::assignment};
    for (const Kind kind :
         {Kind::branch, Kind::loop, Kind::jump, Kind::function, Kind::declaration, Kind::local}) {
      if (dice_.percent(65)) kinds_.push_back(kind);
    }
    for (const Kind kind : {Kind::barrier, Kind::global_atomic}) {
      if (dice_.percent(25)) kinds_.push_back(kind);
    }
  }

  Tree run() && {
    Position position;
    std::vector<Node>& body = tree_.body.operands;
    for (size_t i = 0; i < 2; ++i) body.push_back(from_inputs({name("u"), uint_type, 1, true}, position));
    for (size_t i = 0; i < 4; ++i)
      body.push_back(from_inputs({name("v"), expressions_.any_type()}, position));
    if (dice_.percent(50)) body.push_back(array(name("a"), position));
    if (dice_.percent(50)) body.push_back(structure(position));
    while (statements_left_ > 0) add_statement(body, position);
    for (const Variable& variable : position.scope) {
      if (!variable.is_uniform) body.push_back(output(variable));
    }
    return std::move(tree_);
  }

 private:
  std::string name(const std::string& prefix) { return prefix + std::to_string(names_++); }

  Node value(Type type, const Position& position, bool is_uniform = false) {
    return expressions_.integer(type, position.scope, is_uniform, 1 + dice_.below(2));
  }

  Node from_inputs(const Variable& variable, Position& position) {
    position.scope.push_back(variable);
    return statement(Kind::declaration, variable.name,
                     {variable.is_uniform ? expressions_.input(variable.type, group_id, tree_.groups)
                                          : expressions_.input(variable.type, global_id, tree_.items())});
  }

  Type small_type() {
    const Type type = expressions_.any_type();
    return type.width * type.lane.bytes > 16 ? type.with_width(2) : type;
  }

  Node array(const std::string& its_name, Position& position) {
    const Variable variable{its_name, small_type(), 2 + dice_.below(4)};
    Node node = statement(Kind::declaration, its_name);
    while (node.operands.size() < variable.elements)
      node.operands.push_back(expressions_.integer(variable.type, position.scope, false, 0));
    position.scope.push_back(variable);
    return node;
  }

  /// No member's value reads another member.
  Node structure(Position& position) {
    Node node = statement(Kind::structure, name("s"));
    const Position outside = position;
    for (size_t members = 2 + dice_.below(3); members > 0; --members) {
      Position own = outside;
      const std::string member = node.name + "." + name("m");
      node.operands.push_back(dice_.percent(25) ? array(member, own)
                                                : from_inputs({member, small_type()}, own));
      position.scope.push_back(own.scope.back());
    }
    return node;
  }

  static Node output(const Variable& variable) {
    const auto element = [&](size_t index) {
      Node node{Kind::variable, variable.type, variable.name};
      if (variable.elements > 1) node.operands = {constant(uint_type, index)};
      return node;
    };
    Node all = element(0);
    for (size_t i = 1; i < variable.elements; ++i) all = operation("^", variable.type, {all, element(i)});
    return statement(Kind::output, "", {all});
  }

  /// Mostly it keeps the old value in the new, so that no earlier mistake is lost.
  Node assignment(const Position& position) {
    Scope targets = position.scope;
    const bool is_uniform = !position.is_divergent && dice_.percent(10);
    std::erase_if(targets, [&](const Variable& one) { return one.is_const || one.is_uniform != is_uniform; });
    Node place = expressions_.reference(dice_.among(targets), position.scope, false);
    if (place.type.width > 1 && dice_.percent(20)) {
      const size_t width = std::min(dice_.among<size_t>({1, 2, 3, 4, 8}), place.type.width);
      place = expressions_.swizzle(place, width, true);
    }
    const std::string compound = dice_.percent(8)                               ? ""
                                 : !place.type.is_signed() && dice_.percent(60) ? "+"
                                                                                : "^";
    return statement(Kind::assignment, compound, {place, value(place.type, position, is_uniform)});
  }

  Node block(Position position, size_t statements) {
    ++position.depth;
    Node node;
    for (size_t i = 0; i < statements; ++i) add_statement(node.operands, position);
    return node;
  }

  Node branch(Position position) {
    const bool is_uniform = !position.is_divergent && dice_.percent(50);
    Node condition = expressions_.condition(position.scope, is_uniform);
    // The others might wait at a barrier of the loop.
    if (!is_uniform && !position.is_divergent) position.may_jump = false;
    position.is_divergent = !is_uniform;
    return statement(Kind::branch, "",
                     {condition, block(position, 1 + dice_.below(2)), block(position, dice_.below(2))});
  }

  Node loop(Position position) {
    const bool is_uniform = !position.is_divergent && dice_.percent(60);
    const Node limit = expressions_.index(4, position.scope, is_uniform);
    const Node bound = dice_.percent(70) ? operation("+", uint_type, {limit, constant(uint_type, 1)}) : limit;
    const std::string counter = name("i");
    position.scope.push_back({counter, uint_type, 1, is_uniform, true});
    position.is_divergent = !is_uniform;
    position.may_jump = true;
    return statement(Kind::loop, counter, {bound, block(position, 1 + dice_.below(3))});
  }

  Node jump(const Position& position) {
    const Node leaving = statement(Kind::jump, dice_.percent(50) ? "break" : "continue");
    return statement(Kind::branch, "",
                     {expressions_.condition(position.scope, !position.is_divergent),
                      statement(Kind::block, "", {leaving}), Node{}});
  }

  /// Its result does not depend on the order of the work-items.
  Node atomic(Kind kind, Node place, Type type, const Position& position) {
    std::vector<std::string> names{"atomic_min", "atomic_max", "atomic_xor"};
    if (!type.is_signed()) names.insert(names.end(), {"atomic_add", "atomic_sub", "atomic_and", "atomic_or"});
    const std::string chosen = dice_.among(names);
    Node update = statement(kind, chosen, {std::move(place), value(type, position)});
    if (dice_.percent(50)) return update;
    return statement(
        Kind::branch, "",
        {expressions_.condition(position.scope, false), statement(Kind::block, "", {update}), Node{}});
  }

  /// Each work-item writes an element of a new array, and all read it between two barriers.
  void add_exchange(std::vector<Node>& body, Position position) {
    const bool has_atomic = dice_.percent(30);
    const Type type = !has_atomic ? small_type() : dice_.percent(50) ? int_type : uint_type;
    const Variable local{name("l"), type, tree_.group_size, false, true, true};
    Node own{Kind::id, uint_type, local_id};
    if (dice_.percent(50)) {
      own = operation("+", uint_type, {own, constant(uint_type, dice_.below(tree_.group_size))});
      own = operation("%", uint_type, {own, constant(uint_type, tree_.group_size)});
    }
    const Node barrier = statement(Kind::barrier);
    body.push_back(
        statement(Kind::assignment, "", {{Kind::local, type, local.name, {}, {own}}, value(type, position)}));
    body.push_back(barrier);
    if (has_atomic) {
      const Node place = expressions_.reference(local, position.scope, false);
      body.push_back(atomic(Kind::local_atomic, place, type, position));
      body.push_back(barrier);
    }
    Scope targets = position.scope;
    std::erase_if(targets, [](const Variable& one) { return one.is_const || one.is_uniform; });
    const Node place = expressions_.reference(dice_.among(targets), position.scope, false);
    const Node read =
        expressions_.converted(expressions_.reference(local, position.scope, false), place.type);
    body.push_back(statement(Kind::assignment, "^", {place, read}));

    position.scope.push_back(local);
    position.may_jump = false;
    for (size_t i = dice_.below(3); i > 0; --i) add_statement(body, position);
    body.push_back(barrier);
  }

  void add_statement(std::vector<Node>& body, Position& position) {
    const Kind kind =
        statements_left_ > 0 && position.depth < deepest ? dice_.among(kinds_) : Kind::assignment;
    if (statements_left_ > 0) --statements_left_;
    if (kind == Kind::branch) return body.push_back(branch(position));
    if (kind == Kind::loop) return body.push_back(loop(position));
    if (kind == Kind::jump && position.may_jump) return body.push_back(jump(position));
    if (kind == Kind::barrier && !position.is_divergent) return body.push_back(statement(kind));
    if (kind == Kind::local && !position.is_divergent && local_arrays_++ < most_local_arrays)
      return add_exchange(body, position);
    if (kind == Kind::function) {
      Position inside = position;
      inside.may_jump = false;
      return body.push_back(statement(kind, "", {block(inside, 1 + dice_.below(3))}));
    }
    if (kind == Kind::global_atomic && global_atomics_++ < most_global_atomics) {
      const Type type = dice_.percent(50) ? int_type : uint_type;
      return body.push_back(
          atomic(kind, expressions_.index(counters, position.scope, false), type, position));
    }
    if (kind == Kind::declaration && position.depth > 0) {
      const Variable variable{name("t"), expressions_.any_type(), 1, false, true};
      body.push_back(statement(kind, variable.name, {value(variable.type, position)}));
      position.scope.push_back(variable);
    }
    body.push_back(assignment(position));
  }

  Dice dice_;
  Tree tree_;
  Expressions expressions_;
  std::vector<Kind> kinds_;  ///< Of the statements that this kernel may have.
  size_t statements_left_ = 16;
  size_t names_ = 0;
  size_t local_arrays_ = 0;
  size_t global_atomics_ = 0;
};

}  // namespace

Tree generate(uint64_t number) { return Generator(number).run(); }

}  // namespace clgauge::fuzz
