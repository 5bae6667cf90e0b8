// Whether the compiler is behind a change of speed.

#include "analysis/code_change.hpp"

#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

Result compiled_to(const KernelCode& code) {
  return {
      {.status = Status::ok, .rounds = {{.value = 1, .cold_start = {{"compile", 0.25}}}}, .code = {code}}};
}

}  // namespace

TEST_CASE("a comparison says how the code changed and does not guess") {
  using Kind = CodeChange::Kind;
  const KernelCode usual{.name = "gemm", .binary_hash = "a", .registers = 64, .private_bytes = 0};
  const auto change = [&](const KernelCode& code, bool same_driver) {
    return code_change(compiled_to(usual), compiled_to(code), same_driver, same_driver);
  };
  CHECK(change(usual, false).text == "same machine code");
  CHECK(change({.name = "gemm", .binary_hash = "b", .registers = 96, .private_bytes = 128}, false).text ==
        "the code changed in gemm (registers 64 to 96, private memory 0 to 128 B); compiling took 0.25 s, "
        "and takes 0.25");
  CHECK(change({.name = "gemm", .binary_hash = "b"}, false).kind == Kind::changed);
  CHECK(change({.name = "gemm", .binary_hash = "b"}, true).kind == Kind::unknown);
  CHECK(change({.name = "gemm", .binary_hash = "a", .is_intermediate = true}, false).kind == Kind::unknown);
  CHECK(change({.name = "gemm", .binary_hash = "a", .is_intermediate = true}, true).kind == Kind::same);

  Result unsteady = compiled_to(usual);
  unsteady.add(compiled_to({.name = "gemm", .binary_hash = "b"}));
  unsteady.add(compiled_to({.name = "gemm", .binary_hash = "b"}));
  CHECK(code_change(compiled_to(usual), unsteady, false, false).kind == Kind::unknown);
}

TEST_CASE("ab tells a compiler's options from a layer that delays launches") {
  const Sandbox sandbox;
  const std::string ab =
      "clgauge ab crypto.sha1 -d opencl --suite quick --set GROUP=16 --rounds 2 --format json ";
  CHECK_CONTAINS(sandbox.shell(ab + "--b POCL_EXTRA_BUILD_FLAGS=-cl-opt-disable").out,
                 R"("code": "changed")");
  const std::string layer = fault_layer().replace_filename("libclgauge-profile-layer.so");
  CHECK_CONTAINS(sandbox.shell(ab + "--b OPENCL_LAYERS=" + layer + " --b AS_LAUNCH_US=20000 --dump dump").out,
                 R"("code": "same")");
  sandbox.expect(0, "grep -q kernel dump/a/*/*.cl && test -s dump/b/*/*.bin");
}

}  // namespace clgauge::test
