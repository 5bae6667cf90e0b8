#include "device/machine_code.hpp"

#include <cstring>
#include <set>

#include "base/text.hpp"

namespace clgauge {
namespace {

/// 0 beyond the end.
template <class T>
T field_at(std::string_view bytes, uint64_t offset) {
  T value{};
  if (offset < bytes.size() && bytes.size() - offset >= sizeof value)
    std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

/// The executable sections of each 64-bit ELF file within a binary. A driver may pack several, in any order.
std::set<std::string_view> executable_sections(std::string_view binary) {
  constexpr std::string_view magic = "\177ELF\2";
  constexpr uint64_t executable_flag = 4;
  std::set<std::string_view> sections;
  for (size_t at = binary.find(magic); at != std::string_view::npos; at = binary.find(magic, at + 1)) {
    const std::string_view file = binary.substr(at);
    const auto headers = field_at<uint64_t>(file, 0x28);
    const uint64_t header_bytes = field_at<uint16_t>(file, 0x3A);
    for (uint64_t i = 0; i < field_at<uint16_t>(file, 0x3C); ++i) {
      const uint64_t header = headers + i * header_bytes;
      const auto offset = field_at<uint64_t>(file, header + 0x18);
      if ((field_at<uint64_t>(file, header + 0x08) & executable_flag) != 0 && offset < file.size())
        sections.insert(file.substr(offset, field_at<uint64_t>(file, header + 0x20)));
    }
  }
  return sections;
}

}  // namespace

KernelCode code_of(const std::string& name, const Program& program) {
  KernelCode code = program.resources();
  code.name = name;
  const std::string binary = program.binary();
  if (binary.empty()) return code;
  std::string instructions;
  for (const std::string_view section : executable_sections(binary)) instructions += section;
  code.is_intermediate = instructions.empty();
  // PTX begins with comments that name the compiler.
  if (code.is_intermediate)
    instructions = binary.substr(binary.starts_with("//") ? std::min(binary.find("\n."), binary.size()) : 0);
  code.binary_hash = stable_hash_hex(instructions);
  code.binary_bytes = instructions.size();
  return code;
}

}  // namespace clgauge
