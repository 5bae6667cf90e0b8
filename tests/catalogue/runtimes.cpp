// Runs the `smoke` cases on OpenCL runtimes other than the tests' own PoCL.

#include "base/text.hpp"
#include "os/machine.hpp"
#include "support/drivers.hpp"

namespace clgauge::test {

TEST_CASE("every kernel is right on every runtime that is installed or named in CLGAUGE_TEST_DRIVERS" *
          doctest::test_suite("slow")) {
  const Sandbox sandbox;
  sandbox.shell(
      "OCL_ICD_VENDORS=/etc/OpenCL/vendors OCL_ICD_FILENAMES=$CLGAUGE_TEST_DRIVERS clgauge run -d "
      "opencl -o r.json" +
      own_smoke_suite());
  const Results results = sandbox.results();
  const auto named = os::variable("CLGAUGE_TEST_DRIVERS");
  CHECK(results.devices.size() > (named ? split(*named, ':').size() : 0));
  require_ok_or_unsupported(results);
}

TEST_CASE("every kernel is right on rusticl" * doctest::test_suite("slow")) {
  const Sandbox sandbox;
  sandbox.expect(0, libraries_of("mesa-opencl-icd") +
                        "RUSTICL_ENABLE=llvmpipe OCL_ICD_VENDORS=libRusticlOpenCL.so.1 " +
                        "clgauge run -d opencl -o r.json" + own_smoke_suite());
  CHECK(sandbox.results().devices.at(0).platform == "rusticl");
  require_ok_or_unsupported(sandbox.results());
}

#ifdef __x86_64__
TEST_CASE("every kernel is right on Vulkan through rusticl and zink" * doctest::test_suite("slow")) {
  Sandbox sandbox;
  sandbox.environment["OCL_ICD_VENDORS"] = "libRusticlOpenCL.so.1";
  sandbox.environment["VK_DRIVER_FILES"] = tools("trixie") / "usr/share/vulkan/icd.d/lvp_icd.json";
  sandbox.environment["LIBGL_ALWAYS_SOFTWARE"] = "1";
  // rusticl offers zink only for a render node. lavapipe does the work, so any shim will do.
  wrap_worker(sandbox, on_mesa(sandbox, "zink", "nouveau"));
  // This runtime does not round every half-precision fma(): see docs/driver-faults.md.
  sandbox.write("known.txt", "fp16.fma, fail");
  sandbox.expect(0, "bin/clgauge run -d opencl --known known.txt -o r.json" + own_smoke_suite());
  const Results results = sandbox.results();
  CHECK(results.devices.at(0).name.starts_with("zink Vulkan"));
  require_ok_or_unsupported(results, "fp16.fma");
}
#endif

}  // namespace clgauge::test
