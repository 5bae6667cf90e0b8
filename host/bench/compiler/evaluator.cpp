// Runs all work-items in lockstep, under a mask of those that are active. A kernel without races gives the
// same result in any other order.

#include "bench/compiler/evaluator.hpp"

#include <algorithm>
#include <utility>

#include "base/containers.hpp"
#include "bench/compiler/operations.hpp"

namespace clgauge::fuzz {
namespace {

constexpr uint64_t most_trips = 16;

/// The active work-items, in order.
using Mask = std::vector<size_t>;
/// The lanes of each work-item.
using Lanes = std::vector<uint64_t>;

/// An element of local memory, with who has touched it since its work-group's last barrier.
struct LocalCell {
  Elements lanes;
  std::optional<size_t> writer;
  Mask readers;
  const Node* atomic = nullptr;
};

uint64_t atomic_result(const Node& atomic, uint64_t old, uint64_t value) {
  static const std::map<std::string, std::string> operations{
      {"atomic_add", "+"}, {"atomic_sub", "-"}, {"atomic_min", "min"}, {"atomic_max", "max"},
      {"atomic_and", "&"}, {"atomic_or", "|"},  {"atomic_xor", "^"}};
  const Type type = atomic.operands.back().type;
  return apply(operations.at(atomic.name), type, std::array{type, type}, {old, value});
}

class Evaluator {
 public:
  explicit Evaluator(const Tree& tree) : tree_(&tree) {}

  Evaluation run() && {
    Mask all(tree_->items());
    for (size_t item = 0; item < all.size(); ++item) all[item] = item;
    execute(tree_->body, all);
    return std::move(evaluation_);
  }

 private:
  uint64_t id_of(const std::string& function, size_t item) const {
    if (function == global_id) return item;
    return function == local_id ? item % tree_->group_size : item / tree_->group_size;
  }

  Lanes value_of(const Node& node, const Mask& mask) {
    const size_t width = node.type.width;
    const auto operands = mapped(node.operands, [&](const Node& operand) { return value_of(operand, mask); });
    if (node.kind == Kind::variable && !variables_.contains(node.name)) throw Undefined("an unknown name");
    Lanes lanes(tree_->items() * width);
    Elements& first = evaluation_.first_values[&node];
    first.resize(lanes.size());
    for (const size_t item : mask) {
      for (size_t lane = 0; lane < width; ++lane) {
        const size_t at = item * width + lane;
        lanes[at] = lane_of(node, operands, item, lane);
        if (!first[at]) first[at] = lanes[at];
      }
    }
    return lanes;
  }

  uint64_t lane_of(const Node& node, const std::vector<Lanes>& operands, size_t item, size_t lane) {
    const size_t width = node.type.width;
    // A scalar stands for every lane.
    const auto operand = [&](size_t i, size_t its_lane) {
      const size_t its_width = node.operands[i].type.width;
      return operands[i][item * its_width + (its_width > 1 ? its_lane : 0)];
    };
    const auto concatenated = [&](size_t place) {
      size_t i = 0;
      while (place >= node.operands[i].type.width) place -= node.operands[i++].type.width;
      return operand(i, place);
    };
    switch (node.kind) {
      case Kind::constant:
        return node.values[lane];
      case Kind::input:
        return node.values[id_of(node.name, item) * width + lane];
      case Kind::id:
        return id_of(node.name, item);
      case Kind::variable:
        return element(node.name, operands.empty() ? 0 : operand(0, 0))[item * width + lane];
      case Kind::local:
        return read_local(cell(node, item, operand(0, 0)), item, lane);
      case Kind::swizzle:
        return operand(0, node.values[lane]);
      case Kind::vector:
        return operands.size() == 1 ? operand(0, lane) : concatenated(lane);
      case Kind::function:
        return operand(0, lane);
      default:
        break;
    }
    const size_t first_width = node.operands.front().type.width;
    if (node.name.starts_with("shuffle"))
      return concatenated(operand(operands.size() - 1, lane) % (first_width * (operands.size() - 1)));
    if (node.name == "any" || node.name == "all") {
      size_t negatives = 0;
      for (size_t i = 0; i < first_width; ++i)
        negatives += operand(0, i) >> (node.operands[0].type.bits() - 1);
      return (node.name == "any" ? negatives > 0 : negatives == first_width) ? 1 : 0;
    }
    std::array<Type, 3> types;
    std::array<uint64_t, 3> lanes{};
    for (size_t i = 0; i < operands.size(); ++i) {
      types.at(i) = node.operands[i].type;
      lanes.at(i) = operand(i, lane);
    }
    const bool shifts = node.name == "<<" || node.name == ">>";
    if (tree_->suits_cuda && shifts && lanes[1] >= node.type.bits()) throw Undefined("a long shift in C++");
    return apply(node.name, node.type, std::span{types}.first(operands.size()), lanes);
  }

  Lanes& element(const std::string& name, uint64_t index) {
    std::vector<Lanes>& elements = variables_.at(name);
    if (index >= elements.size()) throw Undefined("an index out of bounds");
    return elements[index];
  }

  LocalCell& cell(const Node& local, size_t item, uint64_t index) {
    if (index >= tree_->group_size) throw Undefined("an index out of bounds");
    LocalCell& found = local_memory_[id_of(group_id, item)][{local.name, index}];
    found.lanes.resize(local.type.width);
    return found;
  }

  static uint64_t read_local(LocalCell& cell, size_t item, size_t lane) {
    if (cell.writer.value_or(item) != item || cell.atomic != nullptr) throw Undefined("a race");
    add_once(cell.readers, item);
    const auto& bits = cell.lanes[lane];
    if (!bits) throw Undefined("a read of local memory that was never written");
    return *bits;
  }

  static void write_local(LocalCell& cell, size_t item, size_t lane, uint64_t bits) {
    const bool others_read = std::ranges::any_of(cell.readers, [&](size_t reader) { return reader != item; });
    if (cell.writer.value_or(item) != item || others_read || cell.atomic != nullptr)
      throw Undefined("a race");
    cell.writer = item;
    cell.lanes[lane] = bits;
  }

  void assign(const Node& assignment, const Mask& mask) {
    const Node& place = assignment.operands[0];
    const Node& whole = place.kind == Kind::swizzle ? place.operands[0] : place;
    if (whole.kind == Kind::variable && !variables_.contains(whole.name)) throw Undefined("an unknown name");
    const Lanes values = value_of(assignment.operands[1], mask);
    const Lanes old = assignment.name.empty() ? Lanes{} : value_of(place, mask);
    const Lanes indices = whole.operands.empty() ? Lanes(tree_->items()) : value_of(whole.operands[0], mask);
    for (const size_t item : mask) {
      for (size_t i = 0; i < place.type.width; ++i) {
        const size_t at = item * place.type.width + i;
        const size_t lane = place.kind == Kind::swizzle ? place.values[i] : i;
        const uint64_t bits = old.empty() ? values[at]
                                          : apply(assignment.name, place.type,
                                                  std::array{place.type, place.type}, {old[at], values[at]});
        if (whole.kind == Kind::local) {
          write_local(cell(whole, item, indices[item]), item, lane, bits);
        } else {
          element(whole.name, indices[item])[item * whole.type.width + lane] = bits;
        }
      }
    }
  }

  void store(const Node& output, const Mask& mask) {
    const Lanes values = value_of(output.operands[0], mask);
    const size_t width = output.element_type().width;
    Elements& elements = evaluation_.outputs[&output];
    elements.resize(values.size());
    for (const size_t item : mask) {
      for (size_t at = item * width; at < (item + 1) * width; ++at) elements[at] = values[at];
    }
  }

  void update_local(const Node& atomic, const Mask& mask) {
    const Node& place = atomic.operands[0];
    const Lanes indices = value_of(place.operands[0], mask);
    const Lanes values = value_of(atomic.operands[1], mask);
    for (const size_t item : mask) {
      LocalCell& target = cell(place, item, indices[item]);
      const bool commutes = target.atomic == nullptr || target.atomic->name == atomic.name;
      auto& bits = target.lanes[0];
      if (target.writer || !target.readers.empty() || !commutes || !bits) throw Undefined("a race");
      target.atomic = &atomic;
      bits = atomic_result(atomic, *bits, values[item]);
    }
  }

  void update_global(const Node& atomic, const Mask& mask) {
    const Lanes indices = value_of(atomic.operands[0], mask);
    const Lanes values = value_of(atomic.operands[1], mask);
    Elements& elements = evaluation_.outputs[&atomic];
    elements.resize(counters, counter_start);
    for (const size_t item : mask) {
      if (indices[item] >= counters) throw Undefined("an index out of bounds");
      auto& bits = elements[indices[item]];
      bits = atomic_result(atomic, bits.value_or(0), values[item]);
    }
  }

  void synchronise(const Mask& mask) {
    std::map<size_t, size_t> arrived;
    for (const size_t item : mask) ++arrived[id_of(group_id, item)];
    for (const auto& [group, items] : arrived) {
      if (items != tree_->group_size) throw Undefined("a divergent barrier");
      for (auto& [address, touched] : local_memory_[group]) touched = {std::move(touched.lanes)};
    }
  }

  static Mask united(Mask some, const Mask& others) {
    some.insert(some.end(), others.begin(), others.end());
    std::ranges::sort(some);
    return some;
  }

  Mask branch(const Node& node, const Mask& mask) {
    const Lanes conditions = value_of(node.operands[0], mask);
    std::array<Mask, 2> sides;
    for (const size_t item : mask) sides.at(conditions[item] != 0 ? 0 : 1).push_back(item);
    const Mask taken = execute(node.operands[1], sides[0]);
    return united(execute(node.operands[2], sides[1]), taken);
  }

  /// A body that no work-item enters is walked too, for its names.
  void loop(const Node& node, Mask mask) {
    Mask continued;
    Mask* outer = std::exchange(continued_, &continued);
    for (uint64_t trip = 0; trip == 0 || !mask.empty(); ++trip) {
      if (trip > most_trips) throw Undefined("a long loop");
      variables_[node.name] = {Lanes(tree_->items(), trip)};
      const Lanes bounds = value_of(node.operands[0], mask);
      std::erase_if(mask, [&](size_t item) { return trip >= bounds[item]; });
      mask = execute(node.operands[1], mask);
      mask = united(mask, std::exchange(continued, {}));
    }
    variables_.erase(node.name);
    continued_ = outer;
  }

  Mask block(const Node& node, Mask mask) {
    const size_t outer = declared_.size();
    for (const Node& statement : node.operands) mask = execute(statement, mask);
    for (; declared_.size() > outer; declared_.pop_back()) variables_.erase(declared_.back());
    return mask;
  }

  void declare(const Node& node, const Mask& mask) {
    auto elements = mapped(node.operands, [&](const Node& value) { return value_of(value, mask); });
    variables_[node.name] = std::move(elements);
    declared_.push_back(node.name);
  }

  /// Returns the work-items that go on to the next statement.
  Mask execute(const Node& node, const Mask& mask) {
    switch (node.kind) {
      case Kind::block:
        return block(node, mask);
      case Kind::branch:
        return branch(node, mask);
      case Kind::jump:
        if (continued_ == nullptr) throw Undefined("a jump outside a loop");
        if (node.name == "continue") *continued_ = united(*continued_, mask);
        return {};
      case Kind::function: {
        Mask* outer = std::exchange(continued_, nullptr);
        execute(node.operands[0], mask);
        continued_ = outer;
        break;
      }
      case Kind::structure:
        for (const Node& member : node.operands) declare(member, mask);
        break;
      case Kind::declaration:
        declare(node, mask);
        break;
      case Kind::assignment:
        assign(node, mask);
        break;
      case Kind::output:
        store(node, mask);
        break;
      case Kind::local_atomic:
        update_local(node, mask);
        break;
      case Kind::global_atomic:
        update_global(node, mask);
        break;
      case Kind::loop:
        loop(node, mask);
        break;
      case Kind::barrier:
        synchronise(mask);
        break;
      default:
        throw std::logic_error("an expression stands in a statement's place");
    }
    return mask;
  }

  const Tree* tree_;
  Evaluation evaluation_;
  std::map<std::string, std::vector<Lanes>> variables_;  ///< Each with its elements.
  std::vector<std::string> declared_;
  std::map<size_t, std::map<std::pair<std::string, uint64_t>, LocalCell>> local_memory_;  ///< By work-group.
  Mask* continued_ = nullptr;  ///< Those that wait for the innermost loop's next trip. Null outside a loop.
};

}  // namespace

Evaluation evaluate(const Tree& tree) { return Evaluator(tree).run(); }

}  // namespace clgauge::fuzz
