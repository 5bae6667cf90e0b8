// Test-case reduction on the syntax tree: program slicing, then hierarchical delta debugging. Each attempt
// costs a build, so the large steps come first, and the evaluator turns away what would be undefined at no
// cost.

#include "bench/compiler/reducer.hpp"

#include <algorithm>
#include <cctype>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "bench/compiler/evaluator.hpp"
#include "bench/compiler/expressions.hpp"

namespace clgauge::fuzz {
namespace {

/// Half of the pointers that a kernel may always take.
constexpr size_t most_parameters = 64;

bool reads_memory(const Node& node) { return node.kind == Kind::variable || node.kind == Kind::local; }

/// Of an assignment or an atomic.
const Node& target_of(const Node& statement) {
  const Node& place = statement.operands[0];
  return place.kind == Kind::swizzle ? place.operands[0] : place;
}

/// Every edit makes this smaller, so that the reduction ends.
size_t size_of(const Tree& tree) {
  size_t size = 0;
  for (const Node* node : nodes_of(tree.body)) {
    const bool is_compound = node->kind == Kind::assignment && !node->name.empty();
    size += node->kind == Kind::constant ? 1 : node->kind == Kind::input ? 2 : is_compound ? 4 : 3;
  }
  return size;
}

/// Puts the statements of a block that stands in a block in its place.
void flatten(Node& node) {
  std::ranges::for_each(node.operands, flatten);
  if (node.kind != Kind::block) return;
  std::vector<Node> statements;
  for (Node& inner : node.operands) {
    if (inner.kind != Kind::block)
      statements.push_back(std::move(inner));
    else
      std::ranges::move(inner.operands, std::back_inserter(statements));
  }
  node.operands = std::move(statements);
}

/// The statements that the outputs depend on.
class Slice {
 public:
  Slice(const Node& body, bool keeps_barriers) : keeps_barriers_(keeps_barriers) {
    for (size_t known = SIZE_MAX; known != live_.size();) {
      known = live_.size();
      mark(body);
    }
  }

  void prune(Node& node) const {
    if (node.kind == Kind::block || node.kind == Kind::structure)
      std::erase_if(node.operands, [&](const Node& statement) { return !is_live(statement); });
    for (Node& operand : node.operands) prune(operand);
  }

 private:
  /// A jump does not keep the loop that it leaves.
  bool is_live(const Node& node, bool jumps_count = true) const {
    switch (node.kind) {
      case Kind::declaration:
        return live_.contains(node.name);
      case Kind::assignment:
      case Kind::local_atomic:
        return live_.contains(target_of(node).name);
      case Kind::barrier:
        return keeps_barriers_;
      case Kind::jump:
        return jumps_count;
      default:
        return node.is_output() || std::ranges::any_of(node.operands, [&](const Node& inner) {
                 return !inner.is_expression() && is_live(inner, jumps_count && node.kind != Kind::loop);
               });
    }
  }

  void mark(const Node& node) {
    if (!node.is_expression() && !is_live(node)) return;
    if (reads_memory(node)) live_.insert(node.name);
    for (const Node& operand : node.operands) mark(operand);
  }

  bool keeps_barriers_;
  std::set<std::string> live_;
};

Tree sliced(Tree tree, bool keeps_barriers) {
  Slice(tree.body, keeps_barriers).prune(tree.body);
  return tree;
}

class Reducer {
 public:
  Reducer(Tree tree, std::string wrong_output, const StillFails& still_fails)
      : tree_(std::move(tree)),
        evaluation_(evaluate(tree_)),
        wrong_output_(std::move(wrong_output)),
        still_fails_(&still_fails) {}

  void run() {
    keep_wrong_output();
    if (isolate_expressions()) keep_wrong_output();
    for (size_t before = SIZE_MAX; size_of(tree_) < std::exchange(before, size_of(tree_));) {
      visit([this](size_t at) { return remove_statements(at); });
      visit([this](size_t at) { return replace(at, simpler_statements(node(at))); });
      visit([this](size_t at) { return replace(at, simpler_expressions(at)); });
    }
  }

 private:
  const Node& node(size_t at) const { return *nodes_of(tree_.body).at(at); }

  /// From the root down. It stays at a node for as long as that gets smaller.
  void visit(const std::function<bool(size_t)>& shrink) const {
    for (size_t at = 0; at < nodes_of(tree_.body).size();) {
      if (!shrink(at)) ++at;
    }
  }

  bool attempt(Tree candidate, bool may_grow = false) {
    flatten(candidate.body);
    const auto parameters = parameters_of(candidate);
    if (parameters.empty() || !parameters.front().node->is_output() || parameters.size() > most_parameters)
      return false;
    if (!may_grow && size_of(candidate) >= size_of(tree_)) return false;
    try {
      evaluate(candidate);
    } catch (const Undefined&) {
      return false;
    }
    if (!tried_.insert(stable_hash(encode(candidate))).second) return false;
    const auto wrong = (*still_fails_)(candidate);
    if (!wrong) return false;
    tree_ = std::move(candidate);
    evaluation_ = evaluate(tree_);
    wrong_output_ = *wrong;
    return true;
  }

  /// What an edit leaves unused goes with it, unless the failure has been seen to need dead code.
  bool attempt_edit(const Tree& candidate) {
    const bool has_dead_code = size_of(sliced(tree_, true)) < size_of(tree_);
    return attempt(has_dead_code ? candidate : sliced(candidate, true));
  }

  bool replace(size_t at, const std::vector<Node>& replacements) {
    return std::ranges::any_of(replacements, [&](const Node& replacement) {
      Tree candidate = tree_;
      *nodes_of(candidate.body).at(at) = replacement;
      return attempt_edit(candidate);
    });
  }

  void keep_wrong_output() {
    Tree candidate = tree_;
    std::set<const Node*> others;
    for (const auto& [name, its_node] : parameters_of(candidate)) {
      if (its_node->is_output() && !wrong_output_.empty() && name != wrong_output_) others.insert(its_node);
    }
    // From the end, so that no node moves before its turn.
    const auto nodes = nodes_of(candidate.body);
    std::for_each(nodes.rbegin(), nodes.rend(), [&](Node* each) {
      if (others.contains(each)) *each = {};
    });
    if (!attempt(sliced(candidate, false)) && !attempt(sliced(candidate, true))) attempt(candidate);
  }

  /// What the expression gave: as a constant, if that is the same for all, and as an input.
  std::vector<Node> recorded(const Node& expression) const {
    const auto found = evaluation_.first_values.find(&expression);
    if (found == evaluation_.first_values.end()) return {};
    const Elements& lanes = found->second;
    const size_t width = expression.type.width;
    const auto first = static_cast<size_t>(
        std::ranges::find_if(lanes, [](auto lane) { return lane.has_value(); }) - lanes.begin());
    Node input{Kind::input, expression.type, global_id};
    Node by_group{Kind::input, expression.type, group_id};
    Node same{Kind::constant, expression.type};
    for (size_t at = 0; at < lanes.size(); ++at) {
      const uint64_t bits = lanes[at].value_or(lanes[(first + at % width) % lanes.size()].value_or(0));
      input.values.push_back(bits);
      if (at / width % tree_.group_size == 0) by_group.values.push_back(bits);
      if (at < width) same.values.push_back(bits);
    }
    const auto repeats = [&](const Node& some, size_t items) {
      for (size_t at = 0; at < lanes.size(); ++at) {
        if (input.values[at] != some.values[at / width / items * width + at % width]) return false;
      }
      return true;
    };
    if (repeats(same, tree_.items())) return {same, by_group};
    return {repeats(by_group, tree_.group_size) ? by_group : input};
  }

  Node with_recorded_operands(const Node& expression) const {
    if (reads_memory(expression)) return recorded(expression).back();
    Node copy = expression;
    copy.operands =
        mapped(expression.operands, [this](const Node& operand) { return with_recorded_operands(operand); });
    return copy;
  }

  /// Most faults lie in one expression. This stores each, from the values that it had, with no code between.
  bool isolate_expressions() {
    std::vector<Tree> batches;
    for (const Node* statement : nodes_of(std::as_const(tree_.body))) {
      if (statement->is_expression()) continue;
      for (const Node& operand : statement->operands) {
        if (!operand.is_expression() || operand.operands.empty() ||
            !evaluation_.first_values.contains(&operand))
          continue;
        const Tree own{tree_.group_size,
                       tree_.groups,
                       tree_.suits_cuda,
                       {.operands = {{Kind::output, {}, "", {}, {with_recorded_operands(operand)}}}}};
        if (batches.empty() ||
            parameters_of(batches.back()).size() + parameters_of(own).size() > most_parameters) {
          batches.push_back(own);
        } else {
          batches.back().body.operands.push_back(own.body.operands[0]);
        }
      }
    }
    return std::ranges::any_of(batches, [this](const Tree& batch) { return attempt(batch, true); });
  }

  /// Halves of a block, then quarters, and so on. Later statements go first, since they free the earlier
  /// ones.
  bool remove_statements(size_t at) {
    if (node(at).kind != Kind::block && node(at).kind != Kind::structure) return false;
    const size_t count = node(at).operands.size();
    for (size_t chunk = (count + 1) / 2; chunk > 0; chunk /= 2) {
      for (size_t end = count; end > 0; end -= std::min(end, chunk)) {
        Tree candidate = tree_;
        Node& parent = *nodes_of(candidate.body).at(at);
        // Slicing removes a declaration with its last use.
        const auto is_spared = [](const Node& one) {
          return one.kind == Kind::declaration || one.kind == Kind::structure;
        };
        const auto first = parent.operands.begin() + static_cast<ptrdiff_t>(end - std::min(end, chunk));
        const auto last = parent.operands.begin() + static_cast<ptrdiff_t>(end);
        parent.operands.erase(chunk == 1 ? first : std::stable_partition(first, last, is_spared), last);
        if (parent.kind == Kind::structure && parent.operands.empty()) parent = {};
        if (attempt_edit(candidate)) return true;
      }
    }
    return false;
  }

  static std::vector<Node> simpler_statements(const Node& statement) {
    const auto& operands = statement.operands;
    if (statement.is_expression()) return {};
    switch (statement.kind) {
      case Kind::function:
        return {operands[0]};
      case Kind::branch:
        return {operands[1], operands[2]};
      case Kind::structure:
        return {{.operands = operands}};
      case Kind::loop:
        return {{.operands = {{Kind::declaration, {}, statement.name, {}, {constant(uint_type, 0)}},
                              operands[1]}}};
      case Kind::assignment:
        return {{Kind::assignment, {}, "", {}, operands}};
      case Kind::global_atomic:
        return {{Kind::output, {}, "", {}, {operands[1]}}};
      case Kind::output:
        // An output may have any type.
        return mapped(operands[0].operands,
                      [](const Node& part) { return Node{Kind::output, {}, "", {}, {part}}; });
      default:
        return {};
    }
  }

  std::vector<Node> simpler_expressions(size_t at) const {
    const Node& expression = node(at);
    const auto is_written_by = [&](const Node* statement) {
      return (statement->kind == Kind::assignment || statement->kind == Kind::local_atomic) &&
             (&statement->operands[0] == &expression || &target_of(*statement) == &expression);
    };
    if (!expression.is_expression() || std::ranges::any_of(nodes_of(tree_.body), is_written_by)) return {};
    std::vector<Node> simpler = recorded(expression);
    for (const Node& operand : expression.operands) {
      if (operand.type == expression.type) simpler.push_back(operand);
    }
    return simpler;
  }

  Tree tree_;
  Evaluation evaluation_;
  std::string wrong_output_;
  const StillFails* still_fails_;
  std::set<uint64_t> tried_;
};

/// The loops and branches around the most deeply nested node of a kind: " in a branch in a loop".
std::optional<std::string> nesting_of(Kind kind, const Node& node, const std::string& around = "") {
  if (node.kind == kind) return around;
  const std::string own = node.kind == Kind::loop     ? " in a loop"
                          : node.kind == Kind::branch ? " in a branch"
                                                      : "";
  std::optional<std::string> deepest;
  for (const Node& operand : node.operands) {
    const auto inner =
        nesting_of(kind, operand, around.find(own) == std::string::npos ? own + around : around);
    if (inner && (!deepest || inner->size() > deepest->size())) deepest = inner;
  }
  return deepest;
}

bool is_built_in(const Node& operation) {
  const bool is_cast = operation.name == "convert" && !operation.type.is_real();
  return std::isalpha(operation.name.front()) != 0 && !is_cast && operation.name != "negate";
}

/// A conversion's rounding mode is seldom what matters.
std::string operation_text(const Node& operation) {
  const std::string type = kernel_type(operation.operands[operation.name == "?:" ? 1 : 0].type.lane);
  if (!operation.name.starts_with("convert")) return operation.name + " on " + type;
  return (operation.type.is_real() ? "a conversion to floating point" : operation.name) + " from " + type;
}

}  // namespace

void reduce(Tree tree, const std::string& wrong_output, const StillFails& still_fails) {
  Reducer(std::move(tree), wrong_output, still_fails).run();
}

std::string construct_of(const Tree& tree) {
  if (const auto around = nesting_of(Kind::barrier, tree.body)) return "a barrier" + *around;
  // From what is most likely to be at fault to what is least.
  std::array<std::set<std::string>, 4> ranks;
  for (const Node* node : nodes_of(tree.body)) {
    if (node->kind == Kind::local_atomic || node->kind == Kind::global_atomic) ranks[0].insert(node->name);
    if (node->kind == Kind::operation && node->name != "as")
      ranks.at(is_built_in(*node) ? 0 : 2).insert(operation_text(*node));
    if (node->kind == Kind::structure) ranks[1].insert("a struct");
    if (node->kind == Kind::function) ranks[1].insert("a function");
    if (node->kind == Kind::loop) ranks[1].insert("a loop");
    if (node->kind == Kind::declaration && node->operands.size() > 1) ranks[1].insert("a private array");
    if (node->kind == Kind::branch) ranks[3].insert("a branch");
    if (node->kind == Kind::swizzle) ranks[3].insert("a swizzle");
    if (node->kind == Kind::vector) ranks[3].insert("a vector literal");
  }
  for (const auto& names : ranks) {
    if (!names.empty()) return join({names.begin(), names.end()}, " and ");
  }
  return "a store";
}

}  // namespace clgauge::fuzz
