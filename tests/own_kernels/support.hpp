#pragma once

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {

/// A sandbox with every.json, from tests/support/own_kernel.py.
struct EveryArgument : Sandbox {
  EveryArgument() { expect(0, python_program("own_kernel.py")); }

  /// Replaces one piece of text in a file.
  void edit(const std::string& file, const std::string& from, const std::string& to) const {
    std::string text = read(file);
    REQUIRE_MESSAGE(text.find(from) != std::string::npos, from);
    write(file, text.replace(text.find(from), from.size(), to));
  }
  Result run(int code, const std::string& more = "") const {
    expect(code, "clgauge run --kernels every.json --suite smoke -o r.json " + more);
    return results().results.at(0);
  }
};

/// Builds and runs the reproducer of the only failure in r.json.
constexpr const char* reproduce = "cd r.json.failures/* && cc -Wall -Werror repro.c -lOpenCL && ./a.out";

/// The first block of code in a language under a heading of the guide.
inline std::string guide_block(const std::string& heading, const std::string& language) {
  const std::string guide = os::read_file(source_dir() / "docs/own-kernels.md", 1);
  const size_t first = guide.find("```" + language + "\n", guide.find("## " + heading)) + language.size() + 4;
  return guide.substr(first, guide.find("```", first) - first);
}

}  // namespace clgauge::test
