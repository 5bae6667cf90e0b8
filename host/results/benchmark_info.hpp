#pragma once

// What a results file says of its benchmarks, so that it can be read without the build that wrote it.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/containers.hpp"
#include "results/case.hpp"

namespace clgauge {

enum class AxisRole {
  problem,  ///< It says what is computed.
  setting,  ///< It says how one variant computes it.
  threads   ///< A setting that counts the CPU's threads or processes, and so follows the machine.
};

struct AxisInfo {
  std::string name;
  AxisRole role = AxisRole::problem;
  std::optional<Value> default_value;
  bool in_bytes = false;
  bool hidden_when_default = false;
  bool numbers_cases = false;  ///< Its values are the numbers of generated cases, which have no order.
};

/// The candidates for a user's problem are ranked, and checked against its reference kernel.
enum class VariantRole { plain, candidate, reference_kernel };

struct VariantInfo {
  std::string name;
  bool from_library = false;
  std::vector<AxisInfo> axes;
  VariantRole role = VariantRole::plain;
};

struct BenchmarkInfo {
  std::string id;
  std::string summary;
  std::vector<AxisInfo> axes;  ///< In the order of labels, where a variant's axes follow them.
  std::vector<VariantInfo> variants;
  /// The problems that the suites `quick` and `standard` have. They stand for the benchmark among a sweep.
  std::map<std::string, std::vector<Params>> suite_problems;
};

/// Benchmarks by id, and what follows from them for a case. A case of a benchmark that is not in the table
/// has its params in alphabetical order, and all but `threads` and kernel parameters make its problem.
class BenchmarkTable {
 public:
  /// Of a benchmark that the table has already, it takes only the variants that are new.
  void add(const BenchmarkInfo& benchmark);
  const std::map<std::string, BenchmarkInfo>& by_id() const { return by_id_; }

  // Each is null if there is none.
  const BenchmarkInfo* find(const std::string& id) const { return find_in(by_id_, id); }
  const VariantInfo* variant_of(const Case& bench_case) const;
  /// Among the axes of the benchmark and of all its variants.
  const AxisInfo* find_axis(const std::string& benchmark, const std::string& name) const;
  /// The axis that holds the number of a generated case.
  const AxisInfo* numbering_axis(const Case& bench_case) const;

  /// A kernel parameter is a setting.
  AxisRole role_of(const std::string& benchmark, const std::string& param) const;
  /// What the variants and the settings of one problem have in common: the case without either.
  Case problem_of(const Case& bench_case) const;
  /// The problem with its variant: what the settings of one variant have in common.
  Case without_settings(const Case& bench_case) const;
  /// Whether `quick` or `standard` has the case's problem.
  bool is_in_suite(const Case& bench_case, const std::string& suite) const;

  /// A param's value as a person reads it: `64MiB`.
  std::string value_text(const std::string& benchmark, const std::string& name, const Value& value) const;
  /// A case's params as a person reads them: `type=fp32 n=4096`.
  std::string params_label(const Case& bench_case) const;
  /// `math.gemm type=fp32 n=4096 [cublas]`.
  std::string label(const Case& bench_case) const;

 private:
  std::map<std::string, BenchmarkInfo> by_id_;
};

}  // namespace clgauge
