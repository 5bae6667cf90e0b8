#include "core/measure/verification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "base/content_hash.hpp"
#include "base/text.hpp"
#include "core/measure/dump.hpp"
#include "device/host_memory.hpp"

namespace clgauge {
namespace {

bool has_gaps(std::span<const std::byte> expected) {
  const std::span words{reinterpret_cast<const uint32_t*>(expected.data()), expected.size() / 4};
  return std::ranges::find(words, poison_pattern) != words.end();
}

using Version = OutputLog::Version;

/// The launches that did not write the right output.
struct Faults {
  uint64_t count = 0;
  uint64_t unchecked = 0;  ///< Those of which nothing can be said.
  const Version* first = nullptr;
  std::optional<OutputCheck> example;  ///< Of the first whose contents were kept.
  const Version* example_version = nullptr;

  void add(const Version& version, std::optional<OutputCheck> check) {
    count += version.count;
    if (first == nullptr) first = &version;
    if (example || !check || check->passed()) return;
    example = std::move(check);
    example_version = &version;
  }
};

/// The steps of `verify`.
struct Verification {
  const Declaration& declared;
  Workspace& workspace;
  Workbench& workbench;
  const Audit& audit;
  const Array& output;
  Tolerance tolerance;
  const Reference<std::byte>& reference;
  Outcome& outcome;
  std::shared_ptr<const os::Pages> expected;

  std::shared_ptr<const os::Pages> make_expected() const {
    if (const auto* known = output.expected()) return known->values;
    const ArraySpec& spec = output.spec();
    const size_t bytes = reference.period > 0 ? reference.period * spec.type.bytes : spec.bytes();
    const auto make = [&](std::span<std::byte> to) {
      fill_parallel(to, poison_pattern);
      if (reference.partial) workbench.read_into(output.region(), to);
      reference.oracle(to.data());
    };
    if (reference.shared) return workbench.store().get(declared.problem_key(spec.name), bytes, make);
    auto pages = std::make_shared<os::Pages>(bytes);
    make(pages->bytes());
    return pages;
  }

  std::optional<OutputCheck> compare(const Version& version, std::span<const std::byte> with,
                                     Tolerance allowed) const {
    if (!version.contents) return std::nullopt;
    OutputCheck check(output.spec().name, output.spec().type, allowed, with, audit.blank());
    check.add(*version.contents);
    return check;
  }

  /// One flipped bit may be well within the tolerance, so launches must agree in every bit. The right version
  /// is the most frequent of those that the reference accepts.
  Faults unlike_the_right_one(bool last_passed) const {
    const OutputLog& log = *audit.log_of(output);
    const Version* right = nullptr;
    for (const Version& version : log.versions()) {
      if (right != nullptr && version.count <= right->count) continue;
      const auto passes = [&] {
        if (version.digest == audit.last_digest_of(output)) return last_passed;
        const auto check = compare(version, expected->bytes(), tolerance);
        return check && check->passed();
      };
      if (passes()) right = &version;
    }

    Faults faults{.count = log.unlisted()};
    std::vector<std::byte> right_contents;
    if (right != nullptr && log.versions().size() > 1) {
      right_contents = right->contents.value_or(std::vector<std::byte>(output.spec().bytes()));
      if (!right->contents) workbench.read_into(output.region(), right_contents);
    }
    for (const Version& version : log.versions()) {
      if (&version == right) continue;
      faults.add(version,
                 right == nullptr || faults.example ? std::nullopt : compare(version, right_contents, exact));
    }
    return faults;
  }

  /// For outputs that may rightly differ. A version whose contents were not kept does not count as checked.
  Faults beyond_the_tolerance(bool last_passed) const {
    const OutputLog& log = *audit.log_of(output);
    const uint64_t last_launch = workspace.launch_number;
    Faults faults{.unchecked = log.unlisted()};
    for (const Version& version : log.versions()) {
      if (declared.outputs_vary ? version.launch == last_launch
                                : version.digest == audit.last_digest_of(output)) {
        if (!last_passed) faults.add(version, std::nullopt);
        continue;
      }
      workspace.launch_number = version.launch;
      const auto own = declared.outputs_vary && version.contents ? make_expected() : expected;
      const auto check = compare(version, own->bytes(), tolerance);
      if (!check) faults.unchecked += version.count;
      if (check && !check->passed()) faults.add(version, check);
    }
    workspace.launch_number = last_launch;
    return faults;
  }

  Faults found_by_the_judge() const {
    const OutputLog& log = *audit.log_of(output);
    Faults faults{.count = log.unlisted()};
    for (const Version& version : log.versions()) {
      const auto& [values, allowed] = output.expected_by_set.at(version.set);
      faults.add(version, faults.example ? std::nullopt : compare(version, values->bytes(), allowed));
    }
    return faults;
  }

  Faults find_faults(bool last_passed) const {
    if (audit.log_of(output) == nullptr) return {};
    if (audit.log_of(output)->is_judged()) return found_by_the_judge();
    // OpenMP adds its threads' sums in no fixed order.
    if (declared.outputs_vary || declared.job.bench_case.variant == "reference")
      return beyond_the_tolerance(last_passed);
    // Memory that a timed launch allocates for itself may hold anything where the launch does not write.
    if (audit.log_of(output)->versions().size() > 1 && declared.job.bench_case.has("timing", "total") &&
        has_gaps(expected->bytes())) {
      return {.count = last_passed ? 0U : 1U, .unchecked = audit.counts().checked - 1};
    }
    return unlike_the_right_one(last_passed);
  }

  void dump_arrays(bool passed) const {
    if (declared.job.dump_dir.empty()) return;
    try {
      dump(declared.job.dump_dir, workspace.arrays, output,
           passed ? std::span<std::byte>{} : expected->bytes());
      dump(declared.job.dump_dir, workspace.kernels);
    } catch (const std::system_error& failure) {
      outcome.omissions.push_back(std::string("the dump is incomplete: ") + failure.what());
    }
  }

  [[noreturn]] void reject(const Faults& faults, const OutputCheck& last) const {
    Launches launches = outcome.launches.value_or(Launches{});
    launches.wrong = std::max<uint64_t>(faults.count, 1);
    outcome.launches = launches;
    outcome.differences = faults.example.value_or(last).differences();
    if (!last.passed() && (faults.first == nullptr || faults.count >= launches.checked)) {
      outcome.differences = last.differences();
      throw WrongResult(last.message());
    }

    std::string message = fmt::format("{} of the {} launches that were checked {} wrong", launches.wrong,
                                      launches.checked, launches.wrong == 1 ? "is" : "are");
    if (faults.first != nullptr) {
      message += fmt::format(", the first {:.3f} s after the timing began", faults.first->when.count());
    }
    if (faults.example) {
      message += faults.example_version == faults.first ? ". In it, " : ". In a later one, ";
      throw WrongResult(message + faults.example->message());
    }
    throw WrongResult(last.passed() ? message + ". Its '" + output.spec().name + "' differs from the others'"
                                    : message + ". In the last, " + last.message());
  }

  /// A large output's reference takes longer than its launches. If the rounds have the same inputs, it need
  /// not judge the same bytes twice.
  bool is_worth_remembering() const {
    constexpr size_t large_bytes = 1 << 20;
    return output.spec().bytes() >= large_bytes && !reference.partial && output.expected() == nullptr &&
           !declared.outputs_vary && !workspace.iterations && !declared.runs_users_code;
  }

  std::string key_of(const ContentHash& contents) const {
    return fmt::format("accepted {} {} {} {} {}", declared.job.bench_case.file_name(declared.device.name),
                       declared.problem_key(output.spec().name), tolerance.limit, contents.text(),
                       fmt::join(declared.kernel_parameters | std::views::values, " "));
  }

  /// The worst error, if every checked launch wrote what the reference has accepted in an earlier round.
  std::optional<double> accepted_before() const {
    const OutputLog* log = audit.log_of(output);
    if (declared.job.round == 0 || !is_worth_remembering() || log == nullptr || log->versions().size() != 1 ||
        log->unlisted() > 0 || !audit.found_planted_error()) {
      return std::nullopt;
    }
    ContentHash contents;
    output.read([&](auto piece) { contents.add(piece); });
    OutputCheck guards(output.spec().name, output.spec().type, tolerance, {});
    output.compare_guards(guards);
    const auto kept = guards.passed() ? workbench.store().find(key_of(contents)) : std::nullopt;
    const auto worst_error = kept ? parse_number(*kept) : std::nullopt;
    return worst_error ? std::optional{real_of(*worst_error)} : std::nullopt;
  }

  void record_check(double worst_error) const {
    outcome.check = {worst_error, tolerance.limit,
                     declared.job.bench_case.variant == "reference" && !reference.tuned};
  }

  double run() {
    if (const auto worst_error = accepted_before()) {
      record_check(*worst_error);
      return *worst_error;
    }
    const Stopwatch making;
    expected = make_expected();
    outcome.rounds.at(0).cold_start["reference"] += making.elapsed().count();
    OutputCheck last(output.spec().name, output.spec().type, tolerance, expected->bytes());
    const bool remembers = is_worth_remembering() && declared.job.round + 1 < declared.job.rounds;
    ContentHash contents;
    output.read([&](auto piece) {
      last.add(piece);
      if (remembers) contents.add(piece);
    });
    output.compare_guards(last);
    record_check(last.worst_error());
    dump_arrays(last.passed());

    // Truncation errors add up where rounding errors cancel, so only exact checks can accuse such a device.
    if (declared.device.rounds_toward_zero && tolerance.limit > 0 && !last.passed()) {
      outcome.differences = last.differences();
      throw Unchecked(
          "the device rounds toward zero, and misses a tolerance that is meant for rounding to nearest: " +
          last.message());
    }
    const Faults faults = find_faults(last.passed());
    if (auto& launches = outcome.launches)
      launches->checked = std::min(launches->checked, audit.counts().checked - faults.unchecked);
    if (!last.passed() || faults.count > 0) reject(faults, last);
    if (!audit.found_planted_error()) {
      throw WrongResult(
          "the device's digest of an output missed a bit that was flipped on purpose, so the timed "
          "launches cannot be checked");
    }
    if (remembers) workbench.store().put(key_of(contents), fmt::format("{}", last.worst_error()));
    return last.worst_error();
  }
};

}  // namespace

double verify(const Declaration& declared, Workspace& workspace, Workbench& workbench, const Audit& audit,
              const Array& output, Tolerance tolerance, const Reference<std::byte>& reference,
              Outcome& outcome) {
  return Verification{declared, workspace, workbench, audit, output, tolerance, reference, outcome}.run();
}

}  // namespace clgauge
