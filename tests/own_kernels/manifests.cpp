// `--kernels` with manifests.

#include <regex>

#include "base/errors.hpp"
#include "base/random.hpp"
#include "own_kernels/support.hpp"
#include "results/results_file.hpp"
#include "user/readers.hpp"

namespace clgauge::test {
namespace {

/// The message with which a manifest is refused; empty if it is read.
std::string refusal_of(const fs::path& manifest) {
  try {
    user::read_manifest(manifest).revision();
  } catch (const InputError& error) {
    return error.what();
  }
  return "";
}

std::string block_of(const std::string& language) {
  return guide_block("From a `.cl` file to a gate", language);
}

struct Saxpy : Sandbox {
  Saxpy() {
    write("saxpy.cl", block_of("c"));
    write("saxpy.json", block_of("json"));
    write("arrays.py", block_of("python"));
    expect(0, "/usr/bin/python3 arrays.py");
  }
};

}  // namespace

TEST_CASE("the guide's kernel passes its gate and fails it when it is slower or wrong") {
  Saxpy sandbox;
  const std::vector<std::string> commands = split(block_of("sh"), '\n');
  sandbox.expect(0, commands.at(0) + " --rounds 1");
  sandbox.validate("before.json");
  const std::vector<Result> results = sandbox.results("before.json").results;
  REQUIRE(results.size() == 1);
  CHECK(results[0].bench_case.benchmark == "user.saxpy");
  CHECK(results[0].unit == "GB/s");
  CHECK(results[0].rounds.at(0).work == 12582912);
  CHECK(results[0].launches.value_or(Launches{1, 0}).checked ==
        results[0].launches.value_or(Launches{1, 0}).timed);
  CHECK_CONTAINS(sandbox.expect(0, "clgauge report before.json -o r.html && clgauge report before.json").out,
                 "saxpy");
  CHECK(sandbox.expect(0, "clgauge share before.json -o s.json && cat s.json").out.find("saxpy") ==
        std::string::npos);

  sandbox.expect(0, "cp before.json fast.json");
  sandbox.slow_down("before.json");
  sandbox.expect(0, commands.at(1));
  sandbox.inject("runs_nothing", "saxpy");
  CHECK_CONTAINS(sandbox.expect(3, commands.at(1)).out, "1 broken");
  sandbox.write("known.txt", "user.saxpy, fail\n");
  sandbox.expect(0, commands.at(1) + " --known known.txt");
  sandbox.heal();
  Results fast = sandbox.results("fast.json");
  fast.results.at(0).rounds.at(0).value = 1e9;
  fast.run.sample_seconds = 0;
  sandbox.write("fast.json", results_text(fast));
  sandbox.expect(1, "clgauge run --baseline fast.json");
}

TEST_CASE("a kernel that reads and writes a buffer has every launch checked") {
  Saxpy sandbox;
  for (const char* fault : {"skips_every_second", "skips_a_tenth"}) {
    sandbox.inject(fault, "saxpy");
    sandbox.expect(3, "clgauge run --kernels saxpy.json --rounds 1 --sustain 1 -o r.json");
    CHECK(sandbox.results().results.at(0).status == Status::wrong);
  }
}

TEST_CASE("every kind of argument reaches the kernel and every kind of output is checked") {
  const EveryArgument sandbox;
  const Result right = sandbox.run(0);
  CHECK(right.status == Status::ok);
  CHECK(right.unit == "us");
  CHECK(right.kernels.at(0).build_options == "-DADD=100");
  sandbox.expect(0, right.rerun + " --dump dump && ls dump/*/twice.before.npy");

  for (const auto& [array, index, operation, operand, element] :
       std::vector<std::array<std::string, 5>>{{"grid", "15", "add", "1", "grid[15]"},
                                               {"after", "3", "multiply", "1.00001", "twice[3]"},
                                               {"specials", "0", "set", "0", "specials[0]"},
                                               {"specials", "1", "set", "inf", "specials[1]"},
                                               {"specials", "2", "set", "nan", "specials[2]"},
                                               {"specials", "5", "add_ulps", "2", "specials[5]"},
                                               {"triples", "6", "set", "0", "triples[6]"},
                                               {"drawn", "17", "set", "0", "drawn[17]"}}) {
    fs::copy_file(sandbox.path(array + ".npy"), sandbox.path("kept.npy"));
    sandbox.python("own_kernels/manifests.py", "change_element", {array + ".npy", index, operation, operand});
    CHECK_CONTAINS(sandbox.run(3).message, element);
    CHECK_CONTAINS(sandbox.expect(1, reproduce).out, "wrong: " + element);
    sandbox.expect(0, "mv kept.npy " + array + ".npy");
  }
}

TEST_CASE("a NaN that is expected must be written and an input that is written is named") {
  const EveryArgument sandbox;
  sandbox.edit("every.cl", "specials[i] =", "if (i > 0) specials[i] =");
  CHECK_CONTAINS(sandbox.run(3).message, "specials[0] is poison");
  CHECK_CONTAINS(sandbox.expect(1, reproduce).out, "specials[0] is nan (never written)");
  sandbox.edit("every.json", R"(, "scratch": true)", "");
  CHECK_CONTAINS(sandbox.run(3).message, "changed its input 'counter'");
}

TEST_CASE("--set passes a macro as it is spelt and replaces the manifest's own") {
  const EveryArgument sandbox;
  sandbox.expect(3, "clgauge run --kernels . --suite smoke --set ADD=0x64,99.0 -o r.json");
  for (const Result& result : sandbox.results().results) {
    const std::string value = to_string(result.bench_case.params.at("ADD"));
    CHECK(result.kernels.at(0).build_options == "-DADD=" + value);
    CHECK(result.status == (value == "0x64" ? Status::ok : Status::wrong));
    CHECK_CONTAINS(result.rerun, "ADD=" + value);
  }
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --kernels . --set ABSENT=1").err,
                 "no axis or kernel parameter 'ABSENT'");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --kernels . --set 'ADD=1 -DB'").err, "without spaces");
}

TEST_CASE("a kernel stays comparable until its problem changes and is found again when it has moved") {
  const EveryArgument sandbox;
  const int revision = sandbox.run(0).revision;
  sandbox.expect(0, "mv r.json old.json");
  sandbox.slow_down("old.json");
  sandbox.edit("every.json", R"("ulp": 1)", R"("ulp": 3)");
  sandbox.edit("lib/settings.h", "typedef", "\ntypedef");
  CHECK_CONTAINS(sandbox.expect(2, "cp old.json r.json; clgauge run -o r.json --resume").err, "has changed");
  sandbox.expect(0, "mkdir moved && mv every.* *.npy lib moved");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --baseline old.json").err, "name them with --kernels");
  sandbox.expect(0, "clgauge run --baseline old.json --kernels moved -o r.json");
  CHECK(sandbox.results().results.at(0).revision == revision);
  sandbox.edit("moved/every.json", R"("local_bytes": 8)", R"("local_bytes": 16)");
  CHECK_CONTAINS(sandbox.expect(4, "clgauge run --baseline old.json --kernels moved").out, "incomparable");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --kernels moved -o moved/grid.npy").err, "would overwrite");
}

TEST_CASE("what a device lacks makes a user's kernel unsupported and is no failure") {
  const EveryArgument sandbox;
  const std::string manifest = sandbox.read("every.json");
  for (const auto& [from, to, reason] : std::vector<std::array<std::string, 3>>{
           {R"("kernel":)", R"("extensions": ["cl_none"], "kernel":)", "lacks cl_none"},
           {R"("local_bytes": 8)", R"("local_bytes": 1000000000)", "local memory"},
           {R"([4, 2, 2], "local": [2,)", R"([65536, 2, 2], "local": [65536,)", "work-groups of 65536"},
           {"ADD=100", "ADD=100 -cl-std=CL9.0", "OpenCL C 9.0"}}) {
    sandbox.write("every.json", manifest);
    sandbox.edit("every.json", from, to);
    const Result result = sandbox.run(4);
    CHECK(result.status == Status::unsupported);
    CHECK_CONTAINS(result.message, reason);
  }
}

TEST_CASE("a bad manifest is refused with its file and the place and the cause") {
  const EveryArgument sandbox;
  const std::string manifest = sandbox.read("every.json");
  for (const auto& [from, to, complaint] : std::vector<std::array<std::string, 3>>{
           {R"("version": 1)", R"("version": 2)", "from a newer clgauge"},
           {R"("name": "every")", R"("name": "../x")", ".name must be 1 to 100 letters"},
           {R"("name": "grid")", R"("name": "twice")", ".arguments[1] has the name of an earlier"},
           {"every.cl", "gone.cl", ".source is of no use: cannot"},
           {"[4, 2, 2]", "[4, 2, 2, 1]", ".global has more than three"},
           {"[4, 2, 2]", "[4, 0, 2]", ".global[1] must be from 1"},
           {"[4, 2, 2]", "[4e9, 2e9, 2]", "more than 2^48"},
           {"[2, 1, 1]", "[3, 1, 1]", ".local must divide"},
           {"[10, 2, 3]", "[10]", ".offset must have as many"},
           {R"("tolerance": {"ulp")", R"("tolerence": {"ulp")",
            ".arguments[3].tolerence means nothing here. Did you mean tolerance"},
           {R"("zero.npy")", R"("zero.npy", "as": "double")", ".as takes 8 bytes for each element"},
           {R"("ulp": 1)", R"("ulp": -1)", ".ulp must be 0 or more"},
           {R"("grid.npy")", R"("grid.npy", "tolerance": {"ulp": 1})", "cannot count"},
           {"after.npy", "zero.npy", ".arguments[1].expect has 4 bytes"},
           {R"("same_as": "twice")", R"("same_as": "drawn")", "must name an earlier buffer"},
           {"float3", "float5", "'float5' is not a type"},
           {"[1, 2, 4]", "[1, 2]", "must be 3 numbers"},
           {R"("char", "value": 5)", R"("char", "value": 128)", "'128' does not fit in a char"},
           {R"("18446744073709551615")", "9007199254740993", "write it in quotes"},
           {R"("hex": "00)", R"("hex": "0)", "two hexadecimal digits"},
           {R"("width": 4)", R"("width": 5)", ".image takes 160 bytes"},
           {"NEAREST", "CUBIC", "is none of NEAREST, LINEAR"},
           {"}]}", "}]", "is not JSON"}}) {
    sandbox.write("every.json", manifest);
    sandbox.edit("every.json", from, to);
    CHECK_CONTAINS(refusal_of(sandbox.path("every.json")), complaint);
    CHECK_CONTAINS(refusal_of(sandbox.path("every.json")), "every.json");
  }
  const std::string start = manifest.substr(0, manifest.find(R"("arguments")"));
  sandbox.write("every.json", start + R"("arguments": [{"in": "grid.npy"}]})");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge run --kernels every.json").err, "nothing to check");
  sandbox.write("every.json", "\xEF\xBB\xBF" + std::regex_replace(manifest, std::regex(", "), ",\r\n"));
  CHECK(refusal_of(sandbox.path("every.json")) == "");
  CHECK_CONTAINS(sandbox.expect(2, "cp every.json twin.json; clgauge list --kernels .").err,
                 "would both be user.every");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge list --kernels every.cl").err, "in a manifest");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge list --kernels lib").err, "holds no manifest");
}

TEST_CASE("an array as NumPy saves it is read or refused by name") {
  const EveryArgument sandbox;
  const fs::path manifest = sandbox.path("every.json");
  const int revision = user::read_manifest(manifest).revision();
  sandbox.python("own_kernels/manifests.py", "write_every_kind_of_array");
  for (const std::string name : {"swapped", "pairs", "column", "version2", "version3"}) {
    sandbox.expect(0, "cp " + name + ".npy before.npy");
    CHECK_MESSAGE(user::read_manifest(manifest).revision() == revision, name);
  }
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"fortran", "Fortran order"},
                                                                      {"structured", "structured array"},
                                                                      {"objects", "Python objects"},
                                                                      {"text", "'<U4'"},
                                                                      {"empty", "empty array"},
                                                                      {"long", "'<f16'"},
                                                                      {"archive", ".npz"},
                                                                      {"cut", "63 of its array's 64 bytes"},
                                                                      {"huge", "more than 16 GiB"},
                                                                      {"future", "version 4"}}) {
    sandbox.expect(0, "cp " + name + ".npy before.npy");
    CHECK_CONTAINS(refusal_of(manifest), cause);
    CHECK_CONTAINS(refusal_of(manifest), ".arguments[1].in");
  }
}

TEST_CASE("a damaged manifest or array is read or refused and nothing else") {
  const EveryArgument sandbox;
  size_t refused = 0;
  for (const char* file : {"every.json", "before.npy"}) {
    const std::string whole = sandbox.read(file);
    for (uint64_t seed = 0; seed < 200; ++seed) {
      std::string damaged = whole;
      const Random random{seed};
      damaged.replace(random.bits(0) % whole.size(), random.bits(1) % 3, 1,
                      whole[random.bits(2) % whole.size()]);
      sandbox.write(file, damaged);
      refused += refusal_of(sandbox.path("every.json")).empty() ? 0 : 1;
    }
    sandbox.write(file, whole);
  }
  CHECK(refused > 200);
}

}  // namespace clgauge::test
