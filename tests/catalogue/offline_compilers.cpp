// Walks the registry through the offline compilers for AMD's and Intel's GPUs. Their code is not run.

#include <fmt/format.h>

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "support/devices.hpp"
#include "support/drivers.hpp"

namespace clgauge::test {
namespace {

/// `clang` is the command with its device libraries. The facts are those that ROCm reports.
void compile_for_amd(const Sandbox& sandbox, const std::string& clang, const std::string& architecture,
                     size_t wavefront, const std::vector<std::string>& suites) {
  DeviceInfo device = gpu("opencl", wavefront, 256, 64, true);
  device.architecture = architecture;
  device.images = architecture != "gfx942";  // It has no image instructions.
  for (const auto& [bench_case, source] : kernels_for(device, suites)) {
    INFO(architecture << ": " << label(bench_case));
    sandbox.write("k.cl", source.text);
    // The pedantic mode finds what is not OpenCL C 1.2.
    const std::string command =
        fmt::format("{} -x cl -target amdgcn-amd-amdhsa -mcpu={} -O3 -Wall -Werror -pedantic {} k.cl", clang,
                    architecture, join(source.options, " "));
    sandbox.expect(0, command + " -o k.hsaco");
    if (bench_case.variant == "intrinsic" && source.name != "add_partials") {
      const std::string assembly = sandbox.expect(0, command + " -w -S -o -").out;
      CHECK_CONTAINS(assembly, bench_case.benchmark == "int8.dot" ? "v_dot4"
                               : wavefront == 64                  ? "v_mfma_"
                                                                  : "v_wmma_");
    }
    // The code object's notes are MessagePack, in which a count of zero is one byte.
    const std::string code = sandbox.read("k.hsaco");
    for (const std::string key : {".vgpr_spill_count", ".private_segment_fixed_size"}) {
      REQUIRE(code.find(key) != std::string::npos);
      for (size_t at = code.find(key); at != std::string::npos; at = code.find(key, at + 1)) {
        CHECK_MESSAGE(code.at(at + key.size()) == '\0', key);
      }
    }
  }
}

/// With the system's clang, which links too, and so finds undefined functions.
void compile_for_amd(const std::string& architecture, size_t wavefront,
                     const std::vector<std::string>& suites) {
  compile_for_amd(Sandbox{},
                  AMD_CLANG " --rocm-device-lib-path=$(dirname $(find /usr/lib -name ocml.bc -print -quit))",
                  architecture, wavefront, suites);
}

void compile_for_intel(const std::string& device, bool fp64, const std::vector<std::string>& suites,
                       size_t simd_width = 8) {
  Sandbox sandbox;
  DeviceInfo info = gpu("opencl", simd_width, 1024, 64, fp64);
  info.extensions = "cl_intel_subgroup_matrix_multiply_accumulate";
  // Intel's driver offers this extension on these GPUs, and ocloc leaves it out.
  const char* as_the_driver = " -internal_options -Dcl_intel_subgroup_local_block_io";
  const fs::path ocloc = tools("intel-opencl-icd") / "usr/bin/ocloc";
  for (const auto& [bench_case, source] : kernels_for(info, suites)) {
    INFO(label(bench_case));
    sandbox.write("k.cl", source.text);
    const bool uses_dpas = bench_case.variant == "intrinsic" && source.name != "add_partials";
    const std::string dump =
        uses_dpas ? "rm -rf dump; IGC_ShaderDumpEnable=1 IGC_DumpToCustomDir=dump/ " : "";
    const Finished built =
        sandbox.expect(0, dump + libraries_of("intel-opencl-icd") + shell_word(ocloc.string()) +
                              " compile -file k.cl -device " + device + as_the_driver + " -options " +
                              shell_word(join(source.options, " ")) + " 2>&1");
    CHECK_CONTAINS(built.out, "Build succeeded");
    CHECK_MESSAGE(lower_case(built.out).find("spill") == std::string::npos, built.out);
    if (uses_dpas) sandbox.expect(0, "grep -q dpas.8x8 dump/*.asm");
  }
}

}  // namespace

TEST_CASE("every kernel compiles for AMD gfx90a without spills") {
  compile_for_amd("gfx90a", 64, {"standard"});
}

TEST_CASE("every kernel compiles for AMD gfx1030 without spills") {
  compile_for_amd("gfx1030", 32, {"standard"});
}

#ifdef __x86_64__
TEST_CASE("every kernel compiles for Intel dg2 without spills") {
  compile_for_intel("dg2", false, {"standard"});
}

TEST_CASE("every kernel compiles for Intel Max without spills" * doctest::test_suite("slow")) {
  compile_for_intel("pvc", true, {"standard"}, 16);
}

TEST_CASE("the sweeps and odd sizes compile for Intel GPUs without spills" * doctest::test_suite("slow")) {
  compile_for_intel("dg2", false, {"smoke", "full"});
}
#endif

TEST_CASE("the sweeps and odd sizes compile for AMD GPUs without spills" * doctest::test_suite("slow")) {
  compile_for_amd("gfx90a", 64, {"smoke", "full"});
  compile_for_amd("gfx1030", 32, {"smoke", "full"});
}

#ifdef __x86_64__
TEST_CASE("every kernel compiles for AMD gfx942 and gfx1100 and gfx1201 without spills" *
          doctest::test_suite("slow")) {
  const Sandbox sandbox;
  const std::string llvm = shell_word((tools("trixie") / "usr/lib/llvm-").string());
  const std::string clang =
      fmt::format("{0}{1}19/bin/clang -resource-dir {1}19/lib/clang/19 -c --rocm-device-lib-path=bitcode ",
                  on_trixie(sandbox), llvm);
  // Debian's device libraries are older than gfx1201. All that they have for one GPU is its number.
  sandbox.write("version.c", "const __attribute__((address_space(4))) int __oclc_ISA_version = 12001;\n");
  sandbox.expect(0, "cp -r " + llvm + "17/lib/clang/17/amdgcn/bitcode . && " + clang +
                        "-target amdgcn-amd-amdhsa -nogpulib -emit-llvm version.c "
                        "-o bitcode/oclc_isa_version_1201.bc");
  compile_for_amd(sandbox, clang, "gfx942", 64, {"standard"});
  compile_for_amd(sandbox, clang, "gfx1100", 32, {"standard"});
  compile_for_amd(sandbox, clang, "gfx1201", 32, {"standard"});
}
#endif

}  // namespace clgauge::test
