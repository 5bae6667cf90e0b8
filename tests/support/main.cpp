#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdlib>

#include "support/sandbox.hpp"

namespace clgauge::test {

fs::path source_dir() { return SOURCE_DIR; }
fs::path build_dir() { return os::executable_path().parent_path().parent_path(); }
fs::path fault_layer() { return FAULT_LAYER; }

}  // namespace clgauge::test

int main(int argc, char** argv) {
  // Every test runs on PoCL alone, whatever else the machine has, and shares one cache of compiled kernels.
  setenv("OCL_ICD_VENDORS", "/etc/OpenCL/vendors/pocl.icd", 1);
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  setenv("POCL_CACHE_DIR", (clgauge::test::build_dir() / "pocl-cache").c_str(), 0);
  unsetenv("OPENCL_LAYERS");
  return doctest::Context(argc, argv).run();
}
