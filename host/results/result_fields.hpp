#pragma once

// The JSON names of the result model, as data/results.schema.json describes them. A reader requires only the
// fields that it cannot do without, and passes over those that it does not know.

#include <algorithm>

#include "base/json.hpp"
#include "base/text.hpp"
#include "results/result.hpp"

namespace clgauge {

void fields(const auto& io, MaybeConst<DeviceInfo> auto& device) {
  io.required("id", device.id);
  io.required("backend", device.backend);
  io.optional("type", device.type);
  io.required("name", device.name);
  io.optional("vendor", device.vendor);
  io.optional("driver", device.driver);
  io.optional("uuid", device.uuid);
  io.optional("pci", device.pci);
  io.optional("serial", device.serial);
  io.optional("vbios", device.vbios);
  io.optional("driver_file", device.driver_file);
  io.optional("platform", device.platform);
  io.optional("architecture", device.architecture);
  io.optional("compute_units", device.compute_units);
  io.optional("clock_mhz", device.clock_mhz);
  io.optional("memory_bytes", device.memory_bytes);
  io.optional("memory_gb_per_second", device.memory_gb_per_second);
  io.optional("max_allocation_bytes", device.max_allocation_bytes);
  io.optional("cache_bytes", device.cache_bytes);
  io.optional("local_memory_bytes", device.local_memory_bytes);
  io.optional("max_group_size", device.max_group_size);
  io.optional("alignment_bytes", device.alignment_bytes);
  io.optional("simd_width", device.simd_width);
  io.optional("vector_bytes", device.vector_bytes);
  io.optional("fp64", device.fp64);
  io.optional("fp16", device.fp16);
  io.optional("fma", device.fma);
  io.optional("int64", device.int64);
  io.optional("rounds_toward_zero", device.rounds_toward_zero);
  io.optional("denormals", device.denormals);
  io.optional("embedded_profile", device.embedded_profile);
  io.optional("watchdog", device.watchdog);
  io.optional("is_simulator", device.is_simulator);
  io.optional("images", device.images);
  io.optional("unified_memory", device.unified_memory);
  io.optional("c_version", device.c_version);
  io.optional("c_versions", device.c_versions);
  io.optional("extensions", device.extensions);
}

void fields(const auto& io, MaybeConst<Case> auto& bench_case) {
  io.required("benchmark", bench_case.benchmark);
  io.required("variant", bench_case.variant);
  io.required("params", bench_case.params);
}

void fields(const auto& io, MaybeConst<Sustained> auto& sustained) {
  io.required("value", sustained.value);
  io.optional("work_per_joule", sustained.work_per_joule);
}

void fields(const auto& io, MaybeConst<Round> auto& round) {
  io.required("value", round.value);
  io.optional("seconds", round.seconds);
  io.optional("work", round.work);
  io.optional("bytes", round.bytes);
  io.optional("batch", round.batch);
  io.optional("iterations", round.iterations);
  io.optional("timer", round.timer);
  io.optional("cold_start", round.cold_start);
  io.optional("parts", round.parts);
  io.optional("telemetry", round.telemetry);
  io.optional("throttled_by", round.throttled_by);
  io.optional("sustained", round.sustained);
  io.optional("clock_mhz", round.clock_mhz);
  io.optional("limit", round.limit);
}

void fields(const auto& io, MaybeConst<Alternative> auto& alternative) {
  io.required("kernel_parameters", alternative.kernel_parameters);
  io.required("value", alternative.value);
}

void fields(const auto& io, MaybeConst<KernelCode> auto& code) {
  io.required("name", code.name);
  io.optional("binary_hash", code.binary_hash);
  io.optional("is_intermediate", code.is_intermediate);
  io.optional("binary_bytes", code.binary_bytes);
  io.optional("registers", code.registers);
  io.optional("private_bytes", code.private_bytes);
  io.optional("local_bytes", code.local_bytes);
}

void fields(const auto& io, MaybeConst<Check> auto& check) {
  io.optional("worst_error", check.worst_error);
  io.optional("tolerance", check.tolerance);
  io.optional("is_oracle", check.is_oracle);
}

void fields(const auto& io, MaybeConst<Launches> auto& launches) {
  io.optional("timed", launches.timed);
  io.optional("checked", launches.checked);
  io.optional("wrong", launches.wrong);
}

void fields(const auto& io, MaybeConst<KernelRecord> auto& kernel) {
  io.optional("file", kernel.file);
  io.optional("name", kernel.name);
  io.optional("build_options", kernel.build_options);
  io.optional("source_hash", kernel.source_hash);
}

void fields(const auto& io, MaybeConst<Difference> auto& difference) {
  io.optional("buffer", difference.buffer);
  io.optional("index", difference.index);
  io.optional("expected", difference.expected);
  io.optional("actual", difference.actual);
}

template <class Enum, size_t count>
void named(const JsonOut& out, Enum value, const std::array<std::string_view, count>& names) {
  out.write(names.at(static_cast<size_t>(value)));
}
template <class Enum, size_t count>
void named(const JsonIn& in, Enum& value, const std::array<std::string_view, count>& names) {
  std::string name;
  in.read(name);
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) in.reject("is none of " + join({names.begin(), names.end()}, ", "));
  value = static_cast<Enum>(found - names.begin());
}

void fields(const auto& io, MaybeConst<Status> auto& status) { named(io, status, status_names); }
void fields(const auto& io, MaybeConst<SuiteKind> auto& kind) { named(io, kind, suite_kind_names); }
void fields(const auto& io, MaybeConst<BoundBy> auto& bound) {
  named(io, bound, std::array<std::string_view, 4>{"device", "host", "link", "peer_link"});
}

void fields(const auto& io, MaybeConst<MemoryCoverage::WrongWord> auto& word) {
  io.optional("offset", word.offset);
  io.optional("expected", word.expected);
  io.optional("actual", word.actual);
}

void fields(const auto& io, MaybeConst<MemoryCoverage> auto& memory) {
  io.optional("free_bytes", memory.free_bytes);
  io.optional("wanted_bytes", memory.wanted_bytes);
  io.optional("tested_bytes", memory.tested_bytes);
  io.optional("shortfall", memory.shortfall);
  io.optional("passes", memory.passes);
  io.optional("errors", memory.errors);
  io.optional("wrong_bits", memory.wrong_bits);
  io.optional("wrong_words", memory.wrong_words);
}

void outcome_fields(const auto& io, auto& outcome) {
  io.required("status", outcome.status);
  io.optional("message", outcome.message);
  io.optional("unchecked", outcome.unchecked);
  io.optional("too_slow", outcome.too_slow);
  io.optional("answer", outcome.answer);
  io.optional("accuracy", outcome.accuracy);
  io.optional("notes", outcome.notes);
  io.optional("check", outcome.check);
  io.optional("launches", outcome.launches);
  io.optional("disturbed", outcome.disturbed);
  io.optional("disturbed_by", outcome.disturbed_by);
  io.optional("instruction", outcome.instruction);
  io.optional("unproven", outcome.unproven);
  io.optional("limit", outcome.limit);
  io.optional("kernel_parameters", outcome.kernel_parameters);
  io.optional("alternatives", outcome.alternatives);
  io.optional("kernels", outcome.kernels);
  io.optional("code", outcome.code);
  io.optional("differences", outcome.differences);
  io.optional("log", outcome.log);
  io.optional("rounds", outcome.rounds);
}

void fields(const auto& io, MaybeConst<Outcome> auto& outcome) {
  outcome_fields(io, outcome);
  io.optional("omissions", outcome.omissions);
  io.optional("memory", outcome.memory);
}

/// `value` and `interval` follow from the rounds, and so are only written.
inline void summary_fields(const JsonIn&, const Result&) {}
inline void summary_fields(const JsonOut& out, const Result& result) {
  out.required("value", result.value());
  const auto interval = result.interval();
  out.required("interval",
               interval ? std::optional{std::vector(interval->begin(), interval->end())} : std::nullopt);
}

void fields(const auto& io, MaybeConst<Attempts> auto& attempts) {
  io.optional("total", attempts.total);
  io.optional("failed", attempts.failed);
}

void fields(const auto& io, MaybeConst<Reduction> auto& finding) {
  io.required("construct", finding.construct);
  io.optional("source", finding.source);
}

void fields(const auto& io, MaybeConst<Period> auto& period) {
  io.required("start_seconds", period.start_seconds);
  io.required("end_seconds", period.end_seconds);
  io.required("value", period.value);
  io.optional("telemetry", period.telemetry);
  io.optional("throttled_by", period.throttled_by);
}

/// Only the results of a `check` have these, and the others are written without them.
inline void health_fields(const JsonIn& in, Result& result) {
  in.optional("memory", result.memory);
  in.optional("series", result.series);
}
inline void health_fields(const JsonOut& out, const Result& result) {
  if (result.memory) out.required("memory", result.memory);
  if (!result.series.empty()) out.required("series", result.series);
}

void fields(const auto& io, MaybeConst<Result> auto& result) {
  io.required("device", result.device);
  fields(io, result.bench_case);
  io.optional("revision", result.revision);
  summary_fields(io, result);
  io.optional("unit", result.unit);
  io.optional("higher_is_better", result.higher_is_better);
  io.optional("bound_by", result.bound_by);
  io.optional("rerun", result.rerun);
  io.optional("tuned", result.tuned);
  io.optional("intermittent", result.intermittent);
  io.optional("attempts", result.attempts);
  io.optional("finding", result.finding);
  outcome_fields(io, result);
  health_fields(io, result);
}

void fields(const auto& io, MaybeConst<Selection> auto& selection) {
  io.optional("patterns", selection.patterns);
  io.optional("variants", selection.variants);
  io.optional("settings", selection.settings);
  io.optional("excluded", selection.excluded);
  io.optional("shard", selection.shard);
  io.optional("shards", selection.shards);
}

void fields(const auto& io, MaybeConst<RunInfo> auto& run) {
  io.optional("host", run.host);
  io.optional("label", run.label);
  io.optional("tags", run.tags);
  io.optional("suite", run.suite);
  io.optional("kind", run.kind);
  io.optional("seed", run.seed);
  io.optional("started", run.started);
  io.optional("duration_seconds", run.duration_seconds);
  io.optional("tool_version", run.tool_version);
  io.optional("os", run.os);
  io.optional("cpu", run.cpu);
  io.optional("environment", run.environment);
  io.optional("device_selectors", run.device_selectors);
  io.optional("selection", run.selection);
  io.optional("trial", run.trial);
  io.optional("rounds", run.rounds);
  io.optional("sample_seconds", run.sample_seconds);
  io.optional("sustain_seconds", run.sustain_seconds);
  io.optional("kernel_dir", run.kernel_dir);
  io.optional("kernels", run.kernels);
  io.optional("tuning", run.tuning);
  io.optional("input", run.input);
  io.optional("mpi_launcher", run.mpi_launcher);
  io.optional("warnings", run.warnings);
  io.optional("omissions", run.omissions);
  io.optional("missing_cards", run.missing_cards);
}

void fields(const JsonIn& in, BenchmarkTable& table);
void fields(const JsonOut& out, const BenchmarkTable& table);

}  // namespace clgauge
