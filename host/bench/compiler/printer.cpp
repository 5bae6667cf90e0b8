#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <set>

#include "base/text.hpp"
#include "bench/compiler/operations.hpp"

namespace clgauge::fuzz {
namespace {

std::string literal(uint64_t bits, Type type) {
  if (type.is_real()) return fmt::format("{:a}{}", real_of(bits, type), type.bits() == 32 ? "f" : "");
  const Wide value = integer_of(bits, type);
  const std::string suffix =
      type.bits() < 32 ? "" : std::string(type.is_signed() ? "" : "u") + (type.bits() == 64 ? "L" : "");
  if (!type.is_signed())
    return bits < 1024 ? fmt::format("{}{}", bits, suffix) : fmt::format("{:#x}{}", bits, suffix);
  // Its magnitude does not fit the type.
  if (value == lowest(type) && type.bits() >= 32)
    return fmt::format("({}{} - 1)", static_cast<int64_t>(value + 1), suffix);
  return fmt::format("{}{}", static_cast<int64_t>(value), suffix);
}

bool is_operator(const Node& node) {
  return node.kind == Kind::operation && (node.name == "negate" || std::isalpha(node.name.front()) == 0);
}

class Printer {
 public:
  explicit Printer(const Tree& tree) : tree_(&tree), parameters_(parameters_of(tree)) {}

  std::string source() {
    std::string head;
    const auto nodes = nodes_of(tree_->body);
    const auto has = [&](const auto& is_it) { return std::ranges::any_of(nodes, is_it, &Node::type); };
    if (has([](Type type) { return type.lane == scalar_of<double>; }))
      head += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
    if (has([](Type type) { return type.is_real(); })) head += "#pragma OPENCL FP_CONTRACT OFF\n";

    for (const auto& [name, node] : parameters_) {
      const Type type = node->element_type();
      declare(name, fmt::format("__global {}{}*", node->is_output() ? "" : "const ",
                                type.with_width(type.width == 3 ? 1 : type.width).name()));
    }
    std::string locals;
    for (const Node* node : nodes) {
      if (node->kind != Kind::local || symbols_.contains(node->name)) continue;
      // In CUDA a pointer has no address space.
      declare(node->name, fmt::format("{} {}*", tree_->suits_cuda ? "LOCAL" : "__local", node->type.name()));
      locals += fmt::format("  __local {} {}[{}];\n", node->type.name(), node->name, tree_->group_size);
    }
    const std::string body = statements(tree_->body, 1);
    if (functions_.find("LOCAL ") != std::string::npos)
      head += "#ifndef LOCAL\n#define LOCAL __local\n#endif\n";
    const auto declared = [&](const Parameter& one) { return symbols_.at(one.name).type + " " + one.name; };
    return fmt::format("{}{}{}// Run it in {} work-groups of {}.\n__kernel void {}({}) {{\n{}{}}}\n", head,
                       structures_, functions_, tree_->groups, tree_->group_size, kernel_name,
                       join(parameters_, parameters_.size() > 4 ? ",\n    " : ", ", declared), locals, body);
  }

 private:
  struct Symbol {
    std::string type;  ///< Of an array: that of a pointer to it.
    size_t depth;      ///< Of the function that declares it; 0 for the kernel.
  };
  /// A function that is being printed.
  struct Frame {
    bool by_pointer;
    std::vector<std::string> captured;
  };

  void declare(const std::string& name, const std::string& type) { symbols_[name] = {type, frames_.size()}; }

  bool is_passed_by_pointer(const std::string& name, const Frame& frame) const {
    return frame.by_pointer && !symbols_.at(name).type.ends_with("*");
  }

  /// How the current function spells a variable, which it takes as a parameter if it is not its own.
  std::string use(const std::string& name) {
    // The reducer may have taken a member out of its struct.
    if (!symbols_.contains(name)) return use(name.substr(0, name.find('.'))) + name.substr(name.find('.'));
    if (symbols_.at(name).depth == frames_.size()) return identifier(name);
    add_once(frames_.back().captured, name);
    return is_passed_by_pointer(name, frames_.back()) ? "(*" + identifier(name) + ")" : identifier(name);
  }

  static std::string identifier(std::string name) {
    std::ranges::replace(name, '.', '_');
    return name;
  }

  /// Prints the function, and returns its call.
  std::string call(const Node& node) {
    frames_.push_back({!node.is_expression()});
    const std::string body = node.is_expression() ? "  return " + expression(node.operands[0]) + ";\n"
                                                  : statements(node.operands[0], 1);
    const Frame frame = frames_.back();
    frames_.pop_back();
    std::vector<std::string> parameters;
    std::vector<std::string> arguments;
    for (const std::string& name : frame.captured) {
      const bool by_pointer = is_passed_by_pointer(name, frame);
      parameters.push_back(symbols_.at(name).type + (by_pointer ? "* " : " ") + identifier(name));
      arguments.push_back((by_pointer ? "&" : "") + use(name));
    }
    const std::string name = fmt::format("f{}", function_count_++);
    functions_ += fmt::format("{} {}({}) {{\n{}}}\n", node.is_expression() ? node.type.name() : "void", name,
                              parameters.empty() ? "void" : join(parameters, ", "), body);
    return name + "(" + join(arguments, ", ") + ")";
  }

  std::string array_of(const Node& node) {
    return use(std::ranges::find(parameters_, &node, &Parameter::node)->name);
  }

  std::string constant(const Node& node) const {
    const Type type = node.type;
    if (type.width == 1) {
      // Under Windows CUDA's `long` has 32 bits.
      const bool has_suffix = type.bits() == 32 || (type.bits() == 64 && !tree_->suits_cuda);
      return (has_suffix ? "" : "(" + type.name() + ")") + literal(node.values[0], type);
    }
    const bool is_splat = std::set(node.values.begin(), node.values.end()).size() == 1;
    const auto lanes = std::span{node.values}.first(is_splat ? 1 : type.width);
    return fmt::format("({})({})", type.name(),
                       join(lanes, ", ", [&](uint64_t bits) { return literal(bits, type); }));
  }

  /// In parentheses, unless it binds as tightly as a name.
  std::string operand(const Node& node, bool is_swizzled = false) {
    const std::string text = expression(node);
    const bool is_loose = is_operator(node) || text.front() == '-' ||
                          (is_swizzled && (node.kind == Kind::constant || node.kind == Kind::vector));
    return is_loose ? "(" + text + ")" : text;
  }

  std::string list(const Node& node) {
    return join(node.operands, ", ", [&](const Node& each) { return expression(each); });
  }

  std::string operation(const Node& node) {
    const std::string& name = node.name;
    const std::string type = node.type.name();
    if (name == "convert" && node.type.width == 1) return "(" + type + ")" + operand(node.operands[0]);
    if (name == "as") return fmt::format("as_{}({})", type, list(node));
    if (name.starts_with("convert")) return fmt::format("convert_{}{}({})", type, name.substr(7), list(node));
    if (!is_operator(node)) return fmt::format("{}({})", name, list(node));
    const auto parts = mapped(node.operands, [&](const Node& each) { return operand(each); });
    const std::string text = parts.size() == 1   ? (name == "negate" ? "-" : name) + parts[0]
                             : parts.size() == 2 ? fmt::format("{} {} {}", parts[0], name, parts[1])
                                                 : fmt::format("{} ? {} : {}", parts[0], parts[1], parts[2]);
    // In C++ a comparison gives a `bool`, which would choose another overload.
    const bool is_truth =
        tree_->suits_cuda && node.type == int_type &&
        (name == "!" || name == "&&" || name == "||" || name == "<" || name == ">" || name.ends_with("="));
    return node.type.is_promoted() || is_truth ? fmt::format("({})({})", type, text) : text;
  }

  std::string expression(const Node& node) {
    switch (node.kind) {
      case Kind::constant:
        return constant(node);
      case Kind::input:
        return fmt::format(fmt::runtime(node.type.width == 3 ? "vload3({1}(0), {0})" : "{0}[{1}(0)]"),
                           array_of(node), node.name);
      case Kind::id:
        return "(uint)" + node.name + "(0)";
      case Kind::variable:
      case Kind::local: {
        const std::string name = use(node.name);
        return node.operands.empty() ? name : name + "[" + list(node) + "]";
      }
      case Kind::swizzle:
        return operand(node.operands[0], true) + "." + node.name;
      case Kind::vector:
        return fmt::format("({})({})", node.type.name(), list(node));
      case Kind::function:
        return call(node);
      default:
        return operation(node);
    }
  }

  static bool is_array(const Node& declaration) { return declaration.operands.size() > 1; }

  static std::string declarator(const Node& declaration, const std::string& name) {
    return declaration.operands[0].type.name() + " " + name +
           (is_array(declaration) ? fmt::format("[{}]", declaration.operands.size()) : "");
  }

  std::string initialiser(const Node& declaration) {
    return is_array(declaration) ? "{" + list(declaration) + "}" : list(declaration);
  }

  std::string declaration(const Node& node) {
    const std::string value = initialiser(node);
    declare(node.name, node.operands[0].type.name() + (is_array(node) ? "*" : ""));
    return declarator(node, identifier(node.name)) + " = " + value;
  }

  std::string structure(const Node& node) {
    const std::string type = "struct " + node.name + "_t";
    structures_ += type + " {";
    for (const Node& member : node.operands)
      structures_ += " " + declarator(member, member.name.substr(node.name.size() + 1)) + ";";
    structures_ += " };\n";
    const std::string values =
        join(node.operands, ", ", [&](const Node& member) { return initialiser(member); });
    declare(node.name, type);
    return fmt::format("{} {} = {{{}}}", type, node.name, values);
  }

  /// One that ends with a semicolon.
  std::string simple_statement(const Node& node) {
    if (node.kind == Kind::declaration) return declaration(node);
    if (node.kind == Kind::structure) return structure(node);
    if (node.kind == Kind::function) return call(node);
    if (node.kind == Kind::jump) return node.name;
    if (node.kind == Kind::barrier) return "barrier(CLK_LOCAL_MEM_FENCE)";
    const std::string array = node.is_output() ? array_of(node) : "";
    const auto parts = mapped(node.operands, [&](const Node& each) { return expression(each); });
    if (node.kind == Kind::assignment) return fmt::format("{} {}= {}", parts[0], node.name, parts[1]);
    if (node.kind == Kind::local_atomic) return fmt::format("{}(&{}, {})", node.name, parts[0], parts[1]);
    if (node.kind == Kind::global_atomic)
      return fmt::format("{}(&{}[{}], {})", node.name, array, parts[0], parts[1]);
    return node.element_type().width == 3 ? fmt::format("vstore3({}, get_global_id(0), {})", parts[0], array)
                                          : fmt::format("{}[get_global_id(0)] = {}", array, parts[0]);
  }

  std::string statements(const Node& block, size_t depth) {
    const std::string indent(2 * depth, ' ');
    const auto braced = [&](const Node& inner) {
      return "{\n" + statements(inner, depth + 1) + indent + "}";
    };
    std::string text;
    for (const Node& node : block.operands) {
      text += indent;
      if (node.kind == Kind::branch) {
        text += "if (" + expression(node.operands[0]) + ") ";
        text += braced(node.operands[1]);
        if (!node.operands[2].operands.empty()) text += " else " + braced(node.operands[2]);
      } else if (node.kind == Kind::loop) {
        declare(node.name, "uint");
        text += fmt::format("for (uint {0} = 0; {0} < {1}; ++{0}) ", node.name, operand(node.operands[0]));
        text += braced(node.operands[1]);
      } else {
        text += simple_statement(node) + ";";
      }
      text += "\n";
    }
    return text;
  }

  const Tree* tree_;
  std::vector<Parameter> parameters_;
  std::map<std::string, Symbol> symbols_;
  std::vector<Frame> frames_;
  std::string structures_;
  std::string functions_;
  size_t function_count_ = 0;
};

}  // namespace

std::string source_of(const Tree& tree) { return Printer(tree).source(); }

}  // namespace clgauge::fuzz
