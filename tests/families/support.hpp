#pragma once

#include "support/sandbox.hpp"

namespace clgauge::test {

template <class T>
void save(const Sandbox& sandbox, const std::string& name, const std::vector<T>& values) {
  sandbox.write(name, {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)});
}

/// With `faulty` in place of `right` in a kernel file, every selected case must be wrong.
inline void require_caught(const std::string& selection, const std::string& file, const std::string& right,
                           const std::string& faulty) {
  INFO(file << ": " << faulty);
  const Sandbox sandbox;
  sandbox.edit_kernel(file, right, faulty);
  sandbox.expect(
      3,
      "clgauge run -d opencl:0 --suite smoke --variant portable --kernel-dir kernels -o r.json " + selection);
  for (const Result& result : sandbox.results().results)
    CHECK_MESSAGE(result.status == Status::wrong, label(result.bench_case));
}

}  // namespace clgauge::test
