#include "bench/compiler/tree.hpp"

#include "base/containers.hpp"
#include "base/json.hpp"

namespace clgauge::fuzz {
namespace {

template <class N>
void collect(N& node, std::vector<N*>& nodes) {
  nodes.push_back(&node);
  for (N& operand : node.operands) collect(operand, nodes);
}

void write_node(const JsonOut& out, const Node& node) {
  out.required("shape", std::vector<uint64_t>{static_cast<uint64_t>(node.kind),
                                              static_cast<uint64_t>(node.type.lane.kind),
                                              node.type.lane.bytes, node.type.width});
  out.required("name", node.name);
  // JSON's numbers have only 53 bits.
  out.required("values", mapped(node.values, [](uint64_t bits) { return std::to_string(bits); }));
  out.list("operands", node.operands, write_node);
}

Node read_node(const JsonIn& in) {
  std::vector<uint64_t> shape;
  std::vector<std::string> values;
  in.required("shape", shape);
  in.required("values", values);
  Node node{static_cast<Kind>(shape.at(0)), {{static_cast<char>(shape.at(1)), shape.at(2)}, shape.at(3)}};
  in.required("name", node.name);
  node.values = mapped(values, [](const std::string& bits) -> uint64_t { return std::stoull(bits); });
  in.at("operands").each_item([&](const JsonIn& item) { node.operands.push_back(read_node(item)); });
  return node;
}

}  // namespace

std::vector<const Node*> nodes_of(const Node& root) {
  std::vector<const Node*> nodes;
  collect(root, nodes);
  return nodes;
}

std::vector<Node*> nodes_of(Node& root) {
  std::vector<Node*> nodes;
  collect(root, nodes);
  return nodes;
}

std::vector<Parameter> parameters_of(const Tree& tree) {
  std::vector<Parameter> outputs;
  std::vector<Parameter> inputs;
  for (const Node* node : nodes_of(tree.body)) {
    if (node->is_output()) outputs.push_back({"out" + std::to_string(outputs.size()), node});
    if (node->kind == Kind::input) inputs.push_back({"in" + std::to_string(inputs.size()), node});
  }
  outputs.insert(outputs.end(), inputs.begin(), inputs.end());
  return outputs;
}

std::string encode(const Tree& tree) {
  return JsonOut::text(JsonOut::Layout::one_line, [&](const JsonOut& root) {
    root.required("group_size", tree.group_size);
    root.required("groups", tree.groups);
    root.required("suits_cuda", tree.suits_cuda);
    write_node(root.member("body"), tree.body);
  });
}

Tree decode(const std::string& text) {
  Tree tree;
  JsonIn::parse(text, "the reduced kernel", [&](const JsonIn& root) {
    root.required("group_size", tree.group_size);
    root.required("groups", tree.groups);
    root.required("suits_cuda", tree.suits_cuda);
    tree.body = read_node(root.at("body"));
  });
  return tree;
}

}  // namespace clgauge::fuzz
