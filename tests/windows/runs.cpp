// Whole runs of the ZIP for Windows, under Wine.

#include <algorithm>
#include <csignal>
#include <set>

#include "base/text.hpp"
#include "results/results_file.hpp"
#include "windows/wine.hpp"

namespace clgauge::test {
namespace {

std::string run_three_on_windows(const std::string& more = "") {
  return "clgauge.exe run" + (three_cases + (" -o r.json " + more));
}

size_t finished_rounds(const Results& results) {
  size_t rounds = 0;
  for (const Result& result : results.results) rounds += result.rounds.size();
  return rounds;
}

/// The variants that the ZIP lacks.
bool is_left_out(const Result& result) {
  const std::set<std::string> variants{"clblast", "clfft", "fftw", "mpi", "openssl"};
  return result.status == Status::unsupported && variants.contains(result.bench_case.variant) &&
         result.message.starts_with("clgauge was built without ");
}

/// The command that starts clgauge in a console of its own, to which tests/windows/programs/console.cpp's
/// steps are added.
std::string in_console(const Wine& wine, const std::string& program, const std::string& arguments = "") {
  return "wine " + shell_word(Wine::built("console.exe").string()) + " " +
         shell_word('"' + wine.windows_path(program) + '"' + arguments) + " ";
}

const std::string unpacked_program = Wine::unpacked + std::string("/bin/clgauge.exe");

}  // namespace

TEST_SUITE("windows") {
  TEST_CASE("on Windows smoke is right wherever it is on Linux and the two files compare and make a report") {
    const Wine wine;
    wine.register_driver("vendor.dll");
    // Wine's OpenCL has no callbacks.
    const std::string smoke = " run --suite smoke --exclude 'api.call call=callback' -o ";
    wine.expect(0, "clgauge" + smoke + "linux.json");
    wine.expect(0, "mkdir 'мои итоги' && clgauge.exe" + smoke + "'мои итоги\\окна.json'");
    wine.validate("мои итоги/окна.json");
    const Results on_linux = wine.results("linux.json");
    const Results on_windows = wine.results("мои итоги/окна.json");
    CHECK(on_windows.run.os.starts_with("Windows "));
    CHECK(on_windows.run.os.ends_with("(Wine)"));
    REQUIRE(on_windows.devices.size() == 2);
    CHECK(on_windows.results.size() == on_linux.results.size());
    require_all_ok(on_windows, [&](const Result& result) {
      return is_left_out(result) || std::ranges::any_of(on_linux.results, [&](const Result& same) {
               return same.device == result.device && same.bench_case == result.bench_case &&
                      same.status == Status::unsupported && result.status == Status::unsupported;
             });
    });

    const std::string comparison = " compare linux.json 'мои итоги/окна.json' --format json";
    const Finished by_linux = wine.shell("clgauge" + comparison);
    const Finished by_windows = wine.shell("clgauge.exe" + comparison);
    CHECK(by_windows.code == by_linux.code);
    wine.write("by_linux.json", by_linux.out);
    wine.write("by_windows.json", by_windows.out);
    wine.python("windows/runs.py", "check_same_verdicts");

    wine.expect(0, "clgauge.exe report linux.json 'мои итоги' -o 'мои итоги/отчёт.html'");
    const std::string page = wine.read("мои итоги/отчёт.html");
    for (const std::string& part : {on_windows.run.os, on_linux.run.os, std::string("</html>")})
      CHECK_CONTAINS(page, part);
    wine.expect(0, "clgauge.exe report 'мои итоги' -o 'страница\\'");
    CHECK_CONTAINS(wine.read("страница/report.md"), "math.gemm");
  }

  TEST_CASE("on Windows a worker's crash or hang costs one case and leaves no process") {
    Wine wine;
    wine.register_driver("vendor.dll");
    wine.expect(0, run_three_on_windows());  // With the kernels in PoCL's cache, a short deadline is safe.
    for (const auto& [fault, status, message] :
         {std::tuple{"crash", Status::crashed, "exception 0xC0000005 (access violation)"},
          {"hang", Status::timed_out, "no answer within 10 s"}}) {
      wine.strike(fault);
      wine.expect(3, run_three_on_windows("--timeout 10"));
      const Results results = wine.results();
      CHECK(results.complete);
      CHECK(std::ranges::count(results.results, Status::ok, &Result::status) == 2);
      const Result& victim = result_of(results, "math.vector_add");
      CHECK(victim.status == status);
      CHECK_CONTAINS(victim.message, message);
      CHECK_CONTAINS(
          wine.read("r.json.failures/" + victim.bench_case.file_name(victim.device) + "/report.txt"),
          message);
      CHECK(eventually([&] { return wine.workers_alive() == 0; }));
    }
  }

  TEST_CASE("on Windows a killed run takes its worker with it and --resume does the rest") {
    Wine wine;
    wine.register_driver("vendor.dll");
    wine.strike("hang");
    const auto process = wine.start("exec " + run_three_on_windows("--rounds 2 --seed 1"));
    REQUIRE(eventually([&] { return fs::exists(wine.path("struck")); }));
    CHECK(wine.workers_alive() == 1);
    CHECK_CONTAINS(wine.expect(2, run_three_on_windows()).err, "another clgauge is writing r.json");
    kill(process->id(), SIGKILL);
    CHECK(eventually([&] { return wine.workers_alive() == 0; }));
    const Results stopped = wine.results();
    CHECK_FALSE(stopped.complete);
    REQUIRE(finished_rounds(stopped) == 2);
    const std::string list_folders = R"(find "$WINEPREFIX/drive_c" -name 'clgauge-work-*')";
    CHECK(wine.expect(0, list_folders).out != "");

    wine.environment.erase("ICD_FAULT");
    wine.expect(0, "clgauge.exe run --resume -o r.json");
    const Results resumed = wine.results();
    CHECK(resumed.complete);
    CHECK(finished_rounds(resumed) == 6);
    CHECK(result_of(resumed, "memory.copy").rounds.at(0).seconds ==
          result_of(stopped, "memory.copy").rounds.at(0).seconds);
    CHECK(wine.expect(0, list_folders + "; find . -name '.clgauge-*' -o -name '*.journal'").out == "");
  }

  TEST_CASE("on Windows Ctrl-C saves what has finished and the console shows UTF-8") {
    Wine wine;
    wine.register_driver("vendor.dll");
    wine.strike("hang");
    const std::string arguments = " run" + std::string(three_cases) + " --seed 1 -o итоги.json";
    const std::string screen =
        wine.expect(4, in_console(wine, unpacked_program, arguments) + "file=struck ctrl-c").out;
    CHECK_CONTAINS(screen, "Stopped.");
    CHECK_CONTAINS(screen, "итоги.json");
    CHECK(finished_rounds(wine.results("итоги.json")) == 2);
    CHECK(eventually([&] { return wine.workers_alive() == 0; }));
  }

  TEST_CASE("a double click starts a run and writes its report beside the results and waits for Enter") {
    Wine wine;
    // The whole run would take many minutes, so the user stops it.
    wine.expect(4, in_console(wine, unpacked_program) +
                       "'file=clgauge-*.json' text=/s ctrl-c 'text=Press Enter' enter");
    const std::string name = trimmed(wine.expect(0, "ls clgauge-*.json").out);
    const Results results = wine.results(name);
    CHECK(results.run.suite == "quick");
    CHECK(finished_rounds(results) > 0);
    CHECK_CONTAINS(wine.read(fs::path(name).replace_extension(".html")), results.devices.at(0).name);

    wine.write("alone/bin/clgauge.exe", wine.read(unpacked_program));
    const std::string alone = in_console(wine, "alone/bin/clgauge.exe") + "pause 'text=Press Enter' enter";
    CHECK_CONTAINS(wine.expect(2, alone).out, "Extract the whole ZIP");

    // From a shell it prints its help, as on Linux.
    CHECK_CONTAINS(wine.expect(2, "clgauge.exe").err, "Usage:");
  }

  TEST_CASE("on Windows files with Cyrillic names are read and bad ones are refused with the cause") {
    const Wine wine;
    wine.python("windows/runs.py", "write_pictures", {"фото 😀.png", "фото 😀.jpg"});
    wine.write("текст.txt", "the text\r\nand\x1a the rest of the text\r\n");
    for (const char* input : {"image.histogram --input 'фото 😀.png'",
                              "image.histogram --input 'фото 😀.jpg'", "string.match --input текст.txt"}) {
      const std::string arguments =
          " run " + std::string(input) + " --suite smoke --variant portable -d opencl -o ";
      wine.expect(0, "clgauge.exe" + arguments + "r.json && clgauge" + arguments + "linux.json");
      // A case has the digest of its input.
      CHECK(wine.results().results.at(0).bench_case == wine.results("linux.json").results.at(0).bench_case);
    }

    wine.expect(0, "mkdir папка && head -c 99 'фото 😀.png' > cut.png && head -c 99 'фото 😀.jpg' > cut.jpg");
    for (const auto& [arguments, cause] : std::map<std::string, std::string>{
             {"report нет.json", "cannot read нет.json: File not found"},
             {"report /absent.json", "cannot read /absent.json"},
             {"report r.json -o r.json", "would overwrite the results"},
             {"run memory.copy -o папка", "is not a regular file"},
             {"run memory.copy -o NUL", "is not a regular file"},
             {"run memory.copy -o нет/r.json", "cannot write нет/r.json: Path not found"},
             {"run string.match --input папка", "Is a directory"},
             {"run image.histogram --input cut.png", "cut.png as a picture"},
             {"run image.histogram --input cut.jpg", "cut.jpg as a picture"},
             {"record -o recorded -- cmd", "record is unsupported on Windows"}}) {
      CHECK_CONTAINS(wine.expect(2, "clgauge.exe " + arguments).err, cause);
    }
    CHECK_FALSE(fs::exists(wine.path("recorded")));
    CHECK_CONTAINS(
        wine.expect(2, "cd " + shell_word(Wine::unpacked) +
                           R"( && wine cmd /c 'bin\clgauge run memory.copy -o out.json > out.json')")
            .err,
        "is an open stream");
  }

  TEST_CASE("on Windows patterns select the benchmarks that they do on Linux") {
    const Wine wine;
    for (const char* pattern :
         {"*", "math", "m*.*e*", "fp??.fma", "fp[13][26].*", "[!a-l]*.[^a-f]*", "math\\.gemm", "*.gemm*"}) {
      const std::string arguments = " list " + shell_word(pattern);
      CHECK(wine.expect(0, "clgauge.exe" + arguments).out == wine.expect(0, "clgauge" + arguments).out);
    }
    for (const char* pattern : {"fp?.fma", "math.[gemm", "MATH.*"})
      wine.expect(2, "clgauge.exe list " + shell_word(pattern));
  }

  TEST_CASE("the programs for Windows need only DLLs that it has") {
    const std::string imports =
        "cd " + shell_word(Wine::unpacked) +
        " && x86_64-w64-mingw32-objdump -p bin/* libexec/clgauge/* | sed -n 's/.*DLL Name: //p' | sort -u";
    CHECK(Wine{}.expect(0, imports + " | xargs").out ==
          "ADVAPI32.dll CFGMGR32.dll KERNEL32.dll SETUPAPI.dll USER32.dll msvcrt.dll ucrtbase.dll\n");
  }

  TEST_CASE("on Windows the C references give Linux's outputs with and without AVX2") {
    const Wine wine;
    const std::string source = shell_word(source_dir().string());
    wine.expect(0, "gcc -std=c11 -O1 -ffp-contract=off -fopenmp -I " + source + " " + source +
                       "/cpu_ref/*/*.c " + source + "/tests/cross/exercise.c -lm && ./a.out > here");
    for (const char* program : {"exercise-clgauge_ref.exe", "exercise-ref-x86-64.exe"}) {
      wine.expect(0, "wine " + shell_word(Wine::built(program).string()) + " > there && /usr/bin/python3 " +
                         source + "/tests/cross/same_outputs.py here there");
      wine.expect(0, "diff --strip-trailing-cr <(grep _fma here) <(grep _fma there)");  // These are exact.
    }
  }

  TEST_CASE("on Windows cpu:0 uses the vector units that it does on Linux") {
    const Wine wine;
    const std::string arguments = " run fp32.fma -d cpu --set threads=1 -o ";
    wine.expect(0, "clgauge" + arguments + "linux.json && clgauge.exe" + arguments + "r.json");
    // Without them it is hundreds of times slower, so a busy host cannot fail this.
    CHECK(wine.results().results.at(0).value().value_or(0) >
          wine.results("linux.json").results.at(0).value().value_or(0) / 5);
    wine.expect(0, "x86_64-w64-mingw32-objdump -d " + shell_word(Wine::unpacked) +
                       "/libexec/clgauge/clgauge-worker-cpu.exe | grep -c 'vfmadd.*zmm'");
  }
}

}  // namespace clgauge::test
