#include <algorithm>
#include <cctype>
#include <regex>

#include "base/text.hpp"
#include "results/installed_files.hpp"
#include "results/readings.hpp"
#include "results/result_fields.hpp"
#include "results/results_file.hpp"

namespace clgauge {
namespace {

/// Stands for a path whose presence matters, such as that of `--kernel-dir`.
constexpr const char* removed = "removed";

bool has_word(const std::string& text, const std::string& word) {
  const auto is_letter = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !is_letter(at - 1)) && !is_letter(at + word.size())) return true;
  }
  return false;
}

/// Tells whether free text may say something of a run's machine or user.
class Censor {
 public:
  explicit Censor(const Results& results) {
    const RunInfo& run = results.run;
    add(split(run.host, '.').front());
    for (const auto& [name, value] : run.environment) {
      add(name);
      // A value such as 1 is in many a harmless note.
      if (value.size() > 3) add(value);
    }
    for (const std::filesystem::path file : {run.input, run.tuning, run.kernel_dir})
      add(file.filename().string());
    for (const DeviceInfo& device : results.devices) {
      add(device.uuid.value_or(""));
      add(device.pci.value_or(""));
    }
  }

  bool objects_to(const std::string& text) const {
    const std::string lower = lower_case(text);
    return std::ranges::any_of(split(lower, ' '), is_place) ||
           std::ranges::any_of(words_, [&](const std::string& word) { return has_word(lower, word); });
  }

  /// A path may hold spaces, so no part of such a text is kept.
  void clear_if_private(std::string& text) const {
    if (objects_to(text)) text.clear();
  }

  /// Whether a word in lower case is a path, a UUID or a PCI address.
  static bool is_place(const std::string& word) {
    static const std::regex place(
        R"((^|[^a-z0-9])/|/.*/|\\|[0-9a-f]{8}-[0-9a-f]{4}-|[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])");
    constexpr size_t longest_word = 200;
    return word.size() > longest_word || std::regex_search(word, place);
  }

 private:
  void add(const std::string& word) {
    if (!word.empty()) words_.push_back(lower_case(word));
  }

  std::vector<std::string> words_;
};

/// A device's name is the point of the copy, and stays even where the host is named after it.
void remove_places(std::string& name) {
  std::vector<std::string> words = split(name, ' ');
  std::erase_if(words, [](const std::string& word) { return Censor::is_place(lower_case(word)); });
  name = join(words, " ");
}

RunInfo anonymous_run(const RunInfo& run, const Censor& censor) {
  RunInfo copy;
  copy.suite = is_shipped_suite(run.suite) || run.kind == SuiteKind::check ? run.suite : "custom";
  copy.kind = run.kind;
  copy.seed = run.seed;
  copy.started = run.started;
  copy.duration_seconds = run.duration_seconds;
  copy.tool_version = run.tool_version;
  copy.os = censor.objects_to(run.os) ? "" : run.os;
  copy.cpu = run.cpu;
  copy.rounds = run.rounds;
  copy.sample_seconds = run.sample_seconds;
  copy.sustain_seconds = run.sustain_seconds;
  copy.kernel_dir = run.kernel_dir.empty() ? "" : removed;
  copy.tuning = run.tuning.empty() ? "" : removed;
  copy.input = run.input.empty() ? "" : removed;
  return copy;
}

void make_anonymous(Result& result, const Censor& censor) {
  result.rerun.clear();
  result.log.clear();
  result.differences.clear();
  if (result.finding) result.finding->source.clear();
  // A failure's message quotes the driver, which may say anything.
  if (is_failure(result.status) || result.status == Status::not_run) {
    result.message.clear();
    result.notes.clear();
  }
  censor.clear_if_private(result.message);
  std::erase_if(result.notes, [&](const std::string& note) {
    return note.starts_with(disturbance_note) || censor.objects_to(note);
  });
  result.disturbed_by.clear();
  if (result.disturbed) result.mark_disturbed("other work");
  for (KernelRecord& kernel : result.kernels) kernel = {.source_hash = kernel.source_hash};
}

/// `--set pattern=...` is a part of a case, which cannot be kept without it. It may be any text, and with
/// `--input` the answer tells how often a private file has it.
bool has_private_param(const Result& result, const BenchmarkTable& benchmarks, const Censor& censor) {
  const Case& bench_case = result.bench_case;
  if (benchmarks.is_in_suite(bench_case, "standard") || benchmarks.is_in_suite(bench_case, "quick"))
    return false;
  return std::ranges::any_of(bench_case.params, [&](const auto& param) {
    const auto& [name, value] = param;
    const AxisInfo* axis = benchmarks.find_axis(bench_case.benchmark, name);
    if (name == "pattern") return axis == nullptr || axis->default_value != value;
    return std::holds_alternative<std::string>(value) && censor.objects_to(to_string(value));
  });
}

template <class T>
void write_if_set(const JsonOut& out, const std::string& key, const T& value) {
  if (value != T{}) out.required(key, value);
}

/// The first round stands for the others in what was counted, and holds the sensors' medians.
void write_round(const JsonOut& out, const Result& result, const Round& round) {
  out.required("value", round.value);
  out.member("seconds").make_array();
  write_if_set(out, "parts", round.parts);
  write_if_set(out, "throttled_by", round.throttled_by);
  write_if_set(out, "clock_mhz", round.clock_mhz);
  write_if_set(out, "limit", round.limit);
  if (round.sustained) out.required("sustained", round.sustained);
  if (&round != &result.rounds.front()) return;
  write_if_set(out, "work", round.work);
  write_if_set(out, "bytes", round.bytes);
  write_if_set(out, "iterations", round.iterations);
  write_if_set(out, "telemetry", median_telemetry(result));
  if (round.cold_start.contains("plan"))
    out.member("cold_start").required("plan", round.cold_start.at("plan"));
}

void write_result(const JsonOut& out, const Result& result) {
  out.required("device", result.device);
  out.write(result.bench_case);
  out.required("revision", result.revision);
  out.required("status", result.status);
  summary_fields(out, result);
  out.required("unit", result.unit);
  out.required("higher_is_better", result.higher_is_better);
  out.required("message", result.message);
  out.required("rerun", result.rerun);
  out.required("answer", result.answer);
  write_if_set(out, "accuracy", result.accuracy);
  write_if_set(out, "limit", result.limit);
  write_if_set(out, "unchecked", result.unchecked);
  write_if_set(out, "too_slow", result.too_slow);
  write_if_set(out, "tuned", result.tuned);
  write_if_set(out, "intermittent", result.intermittent);
  if (result.finding) out.required("finding", result.finding);
  write_if_set(out, "disturbed", result.disturbed);
  write_if_set(out, "disturbed_by", result.disturbed_by);
  write_if_set(out, "bound_by", result.bound_by);
  write_if_set(out, "instruction", result.instruction);
  write_if_set(out, "unproven", result.unproven);
  write_if_set(out, "notes", result.notes);
  write_if_set(out, "kernel_parameters", result.kernel_parameters);
  if (!result.alternatives.empty()) out.required("alternatives", result.alternatives);
  for (const KernelRecord& kernel : result.kernels) {
    out.member("kernels").item().required("source_hash", kernel.source_hash);
  }
  const JsonOut rounds = out.member("rounds").make_array();
  for (const Round& round : result.rounds) write_round(rounds.item(), result, round);
}

}  // namespace

Results anonymous(Results saved) {
  const Censor censor(saved);
  saved.run = anonymous_run(saved.run, censor);
  for (DeviceInfo& device : saved.devices) {
    device.uuid.reset();
    device.pci.reset();
    device.serial.clear();
    device.driver_file.clear();
    for (std::string* name : {&device.name, &device.vendor, &device.driver, &device.platform})
      remove_places(*name);
  }
  // Nobody else has a user's kernels, and their names may be private.
  std::erase_if(saved.results, [&](const Result& result) {
    return result.bench_case.category() == "user" || has_private_param(result, saved.benchmarks, censor);
  });
  BenchmarkTable built_in;
  for (const auto& [id, benchmark] : saved.benchmarks.by_id()) {
    if (!id.starts_with("user.")) built_in.add(benchmark);
  }
  saved.benchmarks = std::move(built_in);
  for (Result& result : saved.results) make_anonymous(result, censor);
  return saved;
}

std::string compact_text(const Results& saved) {
  const auto devices = mapped(saved.devices, to_json_line<DeviceInfo>);
  const auto results = mapped(saved.results, [](const Result& result) {
    return JsonOut::text(JsonOut::Layout::one_line, [&](const JsonOut& out) { write_result(out, result); });
  });
  const auto list = [](const std::vector<std::string>& lines) { return "[\n" + join(lines, ",\n") + "\n]"; };
  return R"({"format":"clgauge-results","version":1,"complete":)" + to_json_line(saved.complete) +
         ",\n\"run\":" + to_json_line(saved.run) + ",\n\"devices\":" + list(devices) +
         ",\n\"benchmarks\":" + to_json_line(saved.benchmarks) + ",\n\"results\":" + list(results) + "}\n";
}

}  // namespace clgauge
