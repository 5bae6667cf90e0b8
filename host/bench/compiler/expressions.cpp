#include "bench/compiler/expressions.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace clgauge::fuzz {
namespace {

using Names = std::vector<std::string>;
const Names operators{"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "negate", "~", "?:"};
const Names comparisons{"<", "<=", ">", ">=", "==", "!=", "!", "&&", "||"};
/// CUDA has an intrinsic for each, on 32 bits.
const Names common_built_ins{"abs",      "abs_diff", "min",   "max",  "clamp", "clz",
                             "popcount", "mul_hi",   "mul24", "hadd", "rhadd", "rotate"};
const Names further_built_ins{"add_sat", "sub_sat",  "mad_sat", "mad_hi",
                              "mad24",   "upsample", "select",  "bitselect"};
const Names lane_operations{"swizzle", "vector", "shuffle", "shuffle2", "any", "all"};
const Names rounding_modes{"", "_rte", "_rtz", "_rtp", "_rtn"};
const std::vector<size_t> widths{1, 2, 3, 4, 8, 16};

bool is_among(const Names& names, const std::string& name) { return std::ranges::count(names, name) > 0; }

Node with_constant(const std::string& name, Node value, Wide operand) {
  const Type type = value.type;
  return operation(name, type, {std::move(value), constant(type, operand)});
}

/// Applies an operation with a constant to the operand, at once if that is a constant itself.
void guard(Node& operand, const std::string& with, Wide value) {
  if (operand.kind != Kind::constant) {
    operand = with_constant(with, operand, value);
    return;
  }
  const std::array types{operand.type, operand.type};
  for (uint64_t& lane : operand.values)
    lane = apply(with, operand.type, types, {lane, bits_of(value, operand.type)});
}

bool is_safe_divisor(const Node& node) {
  return node.kind == Kind::constant && std::ranges::all_of(node.values, [&](uint64_t lane) {
           return lane != 0 && integer_of(lane, node.type) != -1;
         });
}

/// The type that comparing values of this one gives.
Type truth_of(Type type) { return type.width == 1 ? int_type : type.with_kind('i'); }

}  // namespace

Node constant(Type type, Wide value) {
  return {Kind::constant, type, "", std::vector(type.width, bits_of(value, type))};
}

Node operation(const std::string& name, Type type, std::vector<Node> operands) {
  return {Kind::operation, type, name, {}, std::move(operands)};
}

Expressions::Expressions(Dice& dice, bool suits_cuda) : dice_(&dice), suits_cuda_(suits_cuda) {
  const size_t largest = dice.percent(70) ? 8 : 4;
  for (size_t bytes = 1; bytes <= largest; bytes *= 2)
    lanes_.insert(lanes_.end(), {{'i', bytes}, {'u', bytes}});
  for (size_t i = 0; i < 4; ++i) types_.push_back({dice.among(lanes_), suits_cuda ? 1 : dice.among(widths)});

  Names all = operators;
  for (const Names* some : {&comparisons, &common_built_ins, &further_built_ins, &lane_operations}) {
    if (suits_cuda && some == &further_built_ins) break;
    all.insert(all.end(), some->begin(), some->end());
  }
  operations_ = {"^", "convert", "convert"};
  for (const std::string& name : all) {
    if (dice.percent(is_among(comparisons, name) ? 20 : 50)) operations_.push_back(name);
  }
  if (dice.percent(50)) operations_.insert(operations_.end(), 2, "function");
  if (suits_cuda || dice.percent(60)) return;
  reals_ = {scalar_of<float>};
  if (largest == 8 && dice.percent(40)) reals_.push_back(scalar_of<double>);
  operations_.insert(operations_.end(), 4, "real");
}

Type Expressions::any_type() {
  if (dice_->percent(80)) return dice_->among(types_);
  return {dice_->among(lanes_), suits_cuda_ ? 1 : dice_->among(widths)};
}

uint64_t Expressions::edge_value(Type type) {
  const Wide power = Wide{1} << dice_->below(type.bits());
  const Wide small = dice_->below(type.bits() + 2);
  const Wide any = dice_->bits();
  return bits_of(
      dice_->among<Wide>({0, 1, -1, lowest(type), highest(type), lowest(type) + 1, highest(type) - 1, power,
                          power, power - 1, -power, small, small, -small, any, any}),
      type);
}

Node Expressions::any_constant(Type type) {
  Node node = constant(type, edge_value(type));
  if (dice_->percent(50)) std::ranges::generate(node.values, [&] { return edge_value(type); });
  return node;
}

Node Expressions::input(Type type, const std::string& id, size_t elements) {
  Node node{Kind::input, type, id, std::vector<uint64_t>(elements * type.width)};
  for (uint64_t& lane : node.values) {
    const Wide any = integer_of(bits_of(dice_->bits(), type), type);
    const size_t shift = dice_->percent(30) ? dice_->below(type.bits()) : 0;
    lane = dice_->percent(30) ? edge_value(type) : bits_of(any >> shift, type);
  }
  return node;
}

Node Expressions::swizzle(Node vector, size_t width, bool is_place) {
  const size_t from = vector.type.width;
  Node node{Kind::swizzle, vector.type.with_width(width), "", {}, {std::move(vector)}};
  if (2 * width == from && dice_->percent(50)) {
    node.name = dice_->among<std::string>({"lo", "hi", "even", "odd"});
    const bool is_half = node.name.size() == 2;
    const size_t first = node.name == "hi" ? width : node.name == "odd" ? 1 : 0;
    for (size_t i = 0; i < width; ++i) node.values.push_back(first + (is_half ? i : 2 * i));
    return node;
  }
  const bool by_letter = from <= 4 && width <= 4 && dice_->percent(70);
  node.name = by_letter ? "" : "s";
  while (node.values.size() < width) {
    const size_t lane = dice_->below(from);
    if (is_place && std::ranges::count(node.values, lane) > 0) continue;
    node.values.push_back(lane);
    node.name += std::string_view(by_letter ? "xyzw" : "0123456789ABCDEF")[lane];
  }
  return node;
}

Node Expressions::converted(Node value, Type type) {
  if (value.type == type) return value;
  if (value.type.width > 1 && value.type.width != type.width)
    return converted(swizzle(std::move(value), type.width, false), type);
  if (value.type.width != type.width)
    return {Kind::vector, type, "", {}, {converted(std::move(value), type.with_width(1))}};
  if (!suits_cuda_ && dice_->percent(15)) return operation("convert_sat", type, {std::move(value)});
  if (value.type.bits() == type.bits()) return operation("as", type, {std::move(value)});
  // What a signed type makes of a value beyond its range is left to the implementation.
  if (type.is_signed() && type.bits() < value.type.bits())
    return operation("as", type, {operation("convert", type.with_kind('u'), {std::move(value)})});
  return operation("convert", type, {std::move(value)});
}

Node Expressions::index(size_t limit, const Scope& scope, bool is_uniform) {
  if (dice_->percent(25)) return constant(uint_type, dice_->below(limit));
  return with_constant("%", integer(uint_type, scope, is_uniform, 0), limit);
}

Node Expressions::reference(const Variable& variable, const Scope& scope, bool is_uniform) {
  Node node{variable.is_local ? Kind::local : Kind::variable, variable.type, variable.name};
  if (variable.elements == 1) return node;
  Scope simple = scope;
  std::erase_if(simple, [](const Variable& other) { return other.elements > 1; });
  node.operands = {index(variable.elements, simple, is_uniform)};
  return node;
}

Node Expressions::leaf(Type type, const Context& context) {
  Scope choices;
  for (const Variable& variable : context.scope) {
    if (context.is_uniform && !variable.is_uniform) continue;
    const size_t weight = variable.type == type || variable.is_local ? 12 : variable.is_uniform ? 1 : 2;
    choices.insert(choices.end(), weight, variable);
  }
  if (choices.empty() || dice_->percent(5)) {
    const std::string id = context.is_uniform ? group_id : dice_->among<std::string>({global_id, local_id});
    return converted({Kind::id, uint_type, id}, type);
  }
  return converted(reference(dice_->among(choices), context.scope, context.is_uniform), type);
}

Node Expressions::integer(Type type, const Scope& scope, bool is_uniform, size_t depth) {
  return integer(type, {scope, is_uniform, depth});
}

Node Expressions::integer(Type type, const Context& context) {
  const Context inner = context.deeper();
  while (context.depth > 0) {
    const std::string name = dice_->among(operations_);
    if (name == "function") return {Kind::function, type, "", {}, {integer(type, context)}};
    if (name == "real") return from_real(type, inner);
    if (is_among(comparisons, name)) return converted(comparison(name, type, inner), type);
    if (name == "convert") {
      const Type from{dice_->among(lanes_), type.width};
      return converted(integer(from, context), type);
    }
    auto node = is_among(operators, name)         ? arithmetic(name, type, inner)
                : is_among(lane_operations, name) ? across_lanes(name, type, inner)
                                                  : built_in(name, type, inner);
    if (!node) continue;
    return converted(*std::move(node), type);
  }
  return leaf(type, context);
}

Node Expressions::condition(const Scope& scope, bool is_uniform) {
  const Type type{dice_->among(lanes_), 1};
  if (dice_->percent(50))
    return comparison(dice_->among<std::string>({"<", ">="}), type, {scope, is_uniform, 0});
  Node value = integer(type, scope, is_uniform, 1);
  return with_constant("&", std::move(value), dice_->among<Wide>({1, 2, 3, 6}));
}

Node Expressions::comparison(const std::string& name, Type type, const Context& inner) {
  Node node = operation(name, truth_of(type), {integer(type, inner)});
  if (name != "!") node.operands.push_back(dice_->percent(25) ? any_constant(type) : integer(type, inner));
  return node;
}

std::optional<Node> Expressions::arithmetic(const std::string& name, Type type, const Context& inner) {
  if (name == "<<") type = type.with_kind('u');
  const auto bits = static_cast<Wide>(type.bits());
  Node a = integer(type, inner);
  if (name == "~") return operation(name, type, {a});
  if (name == "negate") return operation(name, type, {type.is_signed() ? with_constant(">>", a, 1) : a});

  // A scalar may stand beside a vector.
  const Type second = name != "?:" && dice_->percent(15) ? type.with_width(1) : type;
  Node b = dice_->percent(35) ? any_constant(second) : integer(second, inner);
  if (name == "?:") {
    Node chooses =
        dice_->percent(50) ? condition(inner.scope, inner.is_uniform) : comparison("<", type, inner.deeper());
    return operation(name, type, {chooses, a, b});
  }
  if (name == "/" || name == "%") {
    if (!is_safe_divisor(b)) {
      guard(b, "|", Wide{1} << dice_->below(type.bits() - 1));
      if (type.is_signed()) guard(a, "|", 1);
    }
  } else if (name == "<<" || name == ">>") {
    if (type.is_promoted() || suits_cuda_ || dice_->percent(30)) guard(b, "&", bits - 1);
  } else if (type.is_signed() && (name == "+" || name == "-" || name == "*")) {
    const Wide shift = name == "*" ? bits / 2 : 1;
    guard(a, ">>", shift);
    guard(b, ">>", shift);
  } else if (name == "*" && type.is_promoted() && bits == 16) {
    guard(b, ">>", 1);
  }
  return operation(name, type, {a, b});
}

std::optional<Node> Expressions::built_in(const std::string& name, Type type, const Context& inner) {
  if (suits_cuda_ || name.ends_with("24")) type.lane.bytes = 4;
  if (name == "upsample" && type.bits() == 8) return std::nullopt;
  const auto argument = [&](Type its_type) {
    return dice_->percent(30) ? any_constant(its_type) : integer(its_type, inner);
  };
  if (name == "upsample") {
    const Type half{{type.lane.kind, type.lane.bytes / 2}, type.width};
    return operation(name, type, {integer(half, inner), argument(half.with_kind('u'))});
  }
  const bool takes_scalars = (name == "min" || name == "max" || name == "clamp") && dice_->percent(30);
  const Type others = takes_scalars ? type.with_width(1) : type;
  const size_t arity = name == "abs" || name == "clz" || name == "popcount"                     ? 1
                       : name.starts_with("mad") || name.ends_with("select") || name == "clamp" ? 3
                                                                                                : 2;
  std::vector<Node> arguments{dice_->percent(8) ? any_constant(type) : integer(type, inner)};
  while (arguments.size() < arity) arguments.push_back(argument(others));

  if (name == "clamp") {
    const Node middle = any_constant(others);
    arguments[1] = operation("min", others, {arguments[1], middle});
    arguments[2] = operation("max", others, {arguments[2], middle});
  }
  if (name.ends_with("24")) {
    // A signed product must also fit 32 bits, with room for the sum.
    arguments[0] = with_constant(">>", arguments[0], 8);
    arguments[1] = with_constant(">>", arguments[1], type.is_signed() ? 25 : 8);
  }
  if (type.is_signed() && (name == "mad_hi" || name == "mad24"))
    arguments[2] = with_constant(">>", arguments[2], 2);
  return operation(name, name.starts_with("abs") ? type.with_kind('u') : type, arguments);
}

std::optional<Node> Expressions::across_lanes(const std::string& name, Type type, const Context& inner) {
  const Type from = type.with_width(dice_->among<size_t>({2, 3, 4, 8, 16}));
  if (name == "swizzle") return swizzle(integer(from, inner), type.width, false);
  if (name == "any" || name == "all") return operation(name, int_type, {integer(from.with_kind('i'), inner)});
  if (type.width == 1) return std::nullopt;
  if (name == "vector") {
    Node node{Kind::vector, type};
    for (size_t left = type.width; left > 0;) {
      const size_t width = dice_->among(widths);
      if (width > left || width == type.width || (left > 4 && width < 3)) continue;
      node.operands.push_back(integer(type.with_width(width), inner.deeper()));
      left -= width;
    }
    return node;
  }
  if (!std::has_single_bit(type.width) || !std::has_single_bit(from.width)) return std::nullopt;
  Node node = operation(name, type, {integer(from, inner)});
  if (name == "shuffle2") node.operands.push_back(integer(from, inner));
  const Type mask = type.with_kind('u');
  node.operands.push_back(dice_->percent(50) ? any_constant(mask) : integer(mask, inner.deeper()));
  return node;
}

/// Never 0, below 2^8, and a multiple of 2^-12.
Node Expressions::real_constant(Type type) {
  const double any = std::ldexp(static_cast<double>(1 + dice_->below(0xFFFFF)), -12);
  const double value = dice_->among<double>({0.5, 1, 1.5, 2, 0.25, any, any, any});
  return {Kind::constant, type, "",
          std::vector(type.width, bits_of_real(dice_->percent(30) ? -value : value, type))};
}

/// Values begin as integers of up to 64 bits, and each of at most three levels multiplies them by a constant
/// or by 16 bits. So none is infinite, or denormal.
Node Expressions::real(Type type, const Context& context) {
  const auto from_integer = [&](Scalar lane) {
    const std::string name = "convert" + dice_->among(rounding_modes);
    return operation(name, type, {leaf({lane, type.width}, context)});
  };
  if (context.depth == 0) return from_integer(dice_->among(lanes_));
  const Context inner = context.deeper();
  const auto factor = [&] {
    return dice_->percent(60) ? real_constant(type) : from_integer(scalar_of<int16_t>);
  };
  const std::string name =
      dice_->among<std::string>({"+", "-", "*", "*", "fma", "negate", "fabs", "floor", "ceil", "trunc",
                                 "rint", "round", "fmin", "fmax", "copysign", "convert"});
  if (name == "convert") {
    const Type from{dice_->among(reals_), type.width};
    Node value = real(from, inner);
    return from == type ? value : operation(name + dice_->among(rounding_modes), type, {value});
  }
  Node node = operation(name, type, {real(type, inner)});
  if (name == "*" || name == "fma" || name == "copysign") node.operands.push_back(factor());
  if (name == "+" || name == "-" || name == "fma") node.operands.push_back(real(type, inner));
  if (name == "fmin" || name == "fmax") node.operands.push_back(real_constant(type));
  // An integer would leave these nothing to round.
  if (node.operands.size() == 1 && inner.depth == 0)
    node.operands[0] = operation("*", type, {node.operands[0], real_constant(type)});
  return node;
}

Node Expressions::from_real(Type type, const Context& inner) {
  const Type real_type{dice_->among(reals_), type.width};
  const Context context{inner.scope, inner.is_uniform, 1 + dice_->below(2)};
  Node value = real(real_type, context);
  const size_t way = dice_->below(5);
  if (way < 2) return converted(operation("as", real_type.with_kind('u'), {value}), type);
  if (way < 4) return operation("convert_sat" + dice_->among(rounding_modes), type, {value});
  const std::string name = dice_->among<std::string>({"<", "<=", "==", ">"});
  return converted(operation(name, truth_of(real_type), {value, real(real_type, context.deeper())}), type);
}

}  // namespace clgauge::fuzz
