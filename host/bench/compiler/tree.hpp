#pragma once

// The syntax tree of a random kernel. One tree is printed for the driver, evaluated as the oracle, and edited
// by the reducer.

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/scalar.hpp"

namespace clgauge::fuzz {

struct Type {
  Scalar lane = scalar_of<uint32_t>;
  size_t width = 0;  ///< 1 for a scalar, and 0 for a statement.

  bool operator==(const Type&) const = default;
  size_t bits() const { return 8 * lane.bytes; }
  bool is_signed() const { return lane.kind == 'i'; }
  bool is_real() const { return lane.kind == 'f'; }
  /// A scalar that C widens to `int` before it applies an operator.
  bool is_promoted() const { return width == 1 && lane.bytes < 4; }
  Type with_kind(char kind) const { return {{kind, lane.bytes}, width}; }
  Type with_width(size_t lanes) const { return {lane, lanes}; }
  std::string name() const { return kernel_type(lane) + (width > 1 ? std::to_string(width) : ""); }
};
constexpr Type int_type{scalar_of<int32_t>, 1};
constexpr Type uint_type{scalar_of<uint32_t>, 1};

/// The comments give what a node's `name`, `values` and `operands` hold.
enum class Kind {
  // Expressions. None has a side effect, so the order of evaluation does not matter.
  constant,   ///< values: the lanes
  input,      ///< name: the id that indexes it; values: the lanes of each element
  id,         ///< name: a work-item function
  variable,   ///< name, with a dot for a struct's member; operands: the index, if it is an array
  local,      ///< name of an array with an element for each work-item; operands: the index
  operation,  ///< name: as operations.hpp has it
  swizzle,    ///< name: `xy`, `s0F` or `hi`; values: the lanes that it takes
  vector,     ///< operands: its parts, or one scalar for all lanes
  // Its operand, an expression or a block, is moved into a function. The variables that it uses are passed by
  // value to an expression, and by pointer to a block.
  function,
  // Statements.
  block,
  declaration,    ///< name; operands: the value, or those of an array's elements
  structure,      ///< name; operands: the declarations of its members
  assignment,     ///< name: the operator of a compound assignment; operands: the place and the value
  output,         ///< operands: what each work-item stores to an array of its own
  local_atomic,   ///< name; operands: the place and the value
  global_atomic,  ///< name; operands: the index in an array of `counters` of its own, and the value
  branch,         ///< operands: the condition and two blocks
  loop,           ///< name of the counter; operands: its bound and a block
  jump,           ///< name: `break` or `continue`
  barrier,
};

constexpr const char* global_id = "get_global_id";
constexpr const char* local_id = "get_local_id";
constexpr const char* group_id = "get_group_id";
constexpr size_t counters = 4;
constexpr uint32_t counter_start = 0x5A5A5A5A;

struct Node {
  Kind kind = Kind::block;
  Type type;
  std::string name;
  std::vector<uint64_t> values;  ///< Each holds a lane's bits.
  std::vector<Node> operands;

  bool is_expression() const { return type.width > 0; }
  bool is_output() const { return kind == Kind::output || kind == Kind::global_atomic; }
  /// Of an argument of the kernel.
  Type element_type() const { return is_output() ? operands.back().type : type; }
};

struct Tree {
  size_t group_size = 1;
  size_t groups = 1;
  /// It has only scalars, and only what cl/compiler/cuda.h supplies.
  bool suits_cuda = false;
  Node body;

  size_t items() const { return groups * group_size; }
};

/// What the specification leaves undefined, or to the implementation.
struct Undefined : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Each node before its operands.
std::vector<const Node*> nodes_of(const Node& root);
std::vector<Node*> nodes_of(Node& root);

/// An array that the kernel is given.
struct Parameter {
  std::string name;
  const Node* node;
};
/// The outputs, and then the inputs.
std::vector<Parameter> parameters_of(const Tree& tree);

std::string encode(const Tree& tree);
Tree decode(const std::string& text);

/// The kernel of this number. It is the same on every machine, and changes only with the benchmark's
/// revision.
Tree generate(uint64_t number);

constexpr const char* kernel_name = "random_kernel";
/// OpenCL C that needs no header.
std::string source_of(const Tree& tree);

}  // namespace clgauge::fuzz
