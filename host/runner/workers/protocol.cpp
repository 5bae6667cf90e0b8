#include "runner/workers/protocol.hpp"

#include "results/result_fields.hpp"

namespace clgauge {

void fields(const auto& io, MaybeConst<Job> auto& job) {
  fields(io, job.bench_case);
  io.required("seed", job.seed);
  io.required("round", job.round);
  io.required("rounds", job.rounds);
  io.required("earlier_launches", job.earlier_launches);
  io.required("earlier_iterations", job.earlier_iterations);
  io.required("earlier_launch_seconds", job.earlier_launch_seconds);
  io.required("longest_launch_seconds", job.longest_launch_seconds);
  io.required("sample_seconds", job.sample_seconds);
  io.required("sustain_seconds", job.sustain_seconds);
  io.required("soaks", job.soaks);
  io.required("memory_bytes", job.memory_bytes);
  io.required("allocation_seconds", job.allocation_seconds);
  io.required("memory_may_page", job.memory_may_page);
  io.required("peers", job.peers);
  io.required("from_peer", job.from_peer);
  io.required("to_peer", job.to_peer);
  io.required("kernel_parameters", job.kernel_parameters);
  io.required("kernel_dir", job.kernel_dir);
  io.required("kernel_file", job.kernel_file);
  io.required("revision", job.revision);
  io.required("reference_dir", job.reference_dir);
  io.required("makes_reference", job.makes_reference);
  io.required("input", job.input);
  io.required("reduced_kernel", job.reduced_kernel);
  io.required("records_code", job.records_code);
  io.required("dump_dir", job.dump_dir);
}

namespace protocol {

void fields(const auto& io, MaybeConst<Open> auto& open) {
  io.required("device_index", open.device_index);
  io.required("store_folder", open.store_folder);
  io.required("watches_condition", open.watches_condition);
}

void fields(const auto& io, MaybeConst<Build> auto& build) { io.required("job", build.job); }

void fields(const auto& io, MaybeConst<Measure> auto& measure) { io.required("job", measure.job); }

void fields(const auto& io, MaybeConst<Reply> auto& reply) {
  io.required("stage", reply.stage);
  io.required("devices", reply.devices);
  io.required("outcome", reply.outcome);
  io.optional("compile_seconds", reply.compile_seconds);
  io.optional("condition", reply.condition);
}

std::string encode(const Request& request) {
  return JsonOut::text(JsonOut::Layout::one_line, [&](const JsonOut& root) {
    std::visit(
        [&](const auto& held) {
          root.required(std::array{"open", "build", "measure"}.at(request.index()), held);
        },
        request);
  });
}

Request decode_request(const std::string& line) {
  Request request;
  JsonIn::parse(line, "the supervisor's request", [&](const JsonIn& root) {
    if (const auto open = root.find("open")) return open->read(request.emplace<Open>());
    if (const auto build = root.find("build")) return build->read(request.emplace<Build>());
    root.at("measure").read(request.emplace<Measure>());
  });
  return request;
}

std::string encode(const Reply& reply) { return to_json_line(reply); }
Reply decode_reply(const std::string& line) { return from_json<Reply>(line, "the worker's reply"); }

}  // namespace protocol
}  // namespace clgauge
