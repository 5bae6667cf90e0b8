// The parts of the manual that can go out of date by themselves, and the packages.

#include <algorithm>
#include <regex>
#include <set>
#include <sstream>

#include "base/text.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// Installs the build into the sandbox's `prefix`, and returns the folder of its README.
fs::path install_manual(const Sandbox& sandbox) {
  // Naming the component keeps the build's install_manifest.txt, which may be that of a real installation.
  sandbox.expect(0, "cmake --install " + shell_word(build_dir().string()) +
                        " --component Unspecified --prefix " + shell_word(sandbox.path("prefix").string()));
  return sandbox.path("prefix/share/doc/clgauge");
}

/// The lines of a Markdown page, without its fenced code.
std::vector<std::string> lines_of(const fs::path& page) {
  std::istringstream text(os::read_file(page, 1));
  std::vector<std::string> lines;
  bool fenced = false;
  for (std::string line; std::getline(text, line);) {
    if (line.starts_with("```")) fenced = !fenced;
    if (!fenced) lines.push_back(line);
  }
  return lines;
}

/// The anchors that GitHub gives to a page's headings.
std::set<std::string> anchors_of(const fs::path& page) {
  const std::regex dropped("^#+ |[^a-z0-9 _-]");
  std::set<std::string> anchors;
  for (const std::string& line : lines_of(page)) {
    if (!line.starts_with('#')) continue;
    std::string anchor = std::regex_replace(lower_case(line), dropped, "");
    std::ranges::replace(anchor, ' ', '-');
    anchors.insert(anchor);
  }
  return anchors;
}

/// Checks the relative links of a page, and returns their number.
size_t check_links(const fs::path& page) {
  const std::regex link(R"(\]\(([^)#:]*)(?:#([^)]*))?\))");
  const std::string text = join(lines_of(page), "\n");
  size_t links = 0;
  for (std::sregex_iterator found(text.begin(), text.end(), link); found != std::sregex_iterator(); ++found) {
    INFO(page.string() << ": " << found->str());
    const fs::path target = found->length(1) == 0 ? page : page.parent_path() / found->str(1);
    const bool exists = fs::exists(target);
    CHECK(exists);
    if (exists && found->length(2) > 0) CHECK(anchors_of(target).contains(found->str(2)));
    ++links;
  }
  return links;
}

std::vector<std::string> commands_in_help() {
  const std::string help = Sandbox{}.expect(0, "clgauge --help").out;
  const std::regex entry("\n  ([a-z]+)  +[A-Z]");
  std::vector<std::string> commands{std::sregex_token_iterator(help.begin(), help.end(), entry, 1), {}};
  REQUIRE(commands.size() >= 12);
  return commands;
}

}  // namespace

TEST_CASE("scripts/run passes on every command") {
  const std::string script = os::read_file(source_dir() / "scripts/run", 1);
  for (const std::string& command : commands_in_help()) CHECK_CONTAINS(script, " " + command + " | ");
}

TEST_CASE("docs/catalogue.md is what clgauge list --markdown prints") {
  CHECK(Sandbox{}.expect(0, "clgauge list --markdown").out ==
        os::read_file(source_dir() / "docs/catalogue.md", 1));
}

TEST_CASE("the man page and the manual name every option") {
  const std::string man =
      std::regex_replace(os::read_file(source_dir() / "docs/clgauge.1", 1), std::regex(R"(\\-)"), "-");
  std::string pages;
  for (const fs::path& page : fs::directory_iterator(source_dir() / "docs")) {
    if (page.extension() == ".md") pages += os::read_file(page, 1);
  }
  const std::string each_help =
      "for command in " + join(commands_in_help(), " ") + "; do clgauge $command --help";
  const std::string help = Sandbox{}.expect(0, each_help + " | sed '/^Example/,$d'; done").out;
  const std::regex option("--[a-z][a-z-]*");
  for (std::sregex_iterator found(help.begin(), help.end(), option); found != std::sregex_iterator();
       ++found) {
    CHECK_MESSAGE(man.find(found->str()) != std::string::npos, found->str());
    CHECK_MESSAGE(pages.find(found->str()) != std::string::npos, found->str());
  }
}

TEST_CASE("help describes a command with its options in groups and list has a line for each benchmark") {
  const Sandbox sandbox;
  const std::string help = sandbox.expect(0, "clgauge help run").out;
  CHECK(help == sandbox.expect(0, "clgauge run --help").out);
  CHECK_CONTAINS(help, "Regression testing:\n  --baseline");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge help").out, "Examples:\n  clgauge run --suite brief");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge help rum").err, "Did you mean run");
  CHECK(static_cast<size_t>(std::ranges::count(sandbox.expect(0, "clgauge list").out, '\n')) ==
        built_in().listed().size() + 1);
  CHECK_CONTAINS(sandbox.expect(0, "clgauge list math.gemm").out, "variants: portable");
}

TEST_CASE("bash and zsh and fish complete commands and benchmarks and suites and devices and files") {
  Sandbox sandbox;
  install_manual(sandbox);
  sandbox.write("mine.json", "");
  sandbox.python("commands/completion.py", "check_shells", {sandbox.path("prefix/share").string()});
}

TEST_CASE("every example in the help that needs no GPU runs" * doctest::test_suite("slow")) {
  Sandbox sandbox;
  // What the examples take for granted.
  sandbox.environment["PATH"] = "/usr/bin:" + sandbox.environment["PATH"];
  sandbox.expect(0, "cp /etc/OpenCL/vendors/pocl.icd old.icd; cp old.icd new.icd; mkdir nightly results");
  sandbox.write("pipeline.py", "import os\nos.system(os.environ['PROGRAM'])\n");
  sandbox.environment["PROGRAM"] = python_program("opencl_program.py");
  sandbox.expect(0, run_three() + "; cp r.json nightly/; cp r.json results/");
  std::vector<std::string> commands = commands_in_help();
  std::erase(commands, "check");
  commands.insert(commands.begin(), "");
  const std::regex whole_suite("clgauge run (--suite (brief|smoke)|-o )");
  for (const std::string& command : commands) {
    for (const std::string& line : split(sandbox.expect(0, "clgauge help " + command).out, '\n')) {
      if (!line.starts_with("  clgauge ")) continue;
      const std::string example = line.substr(0, line.find("   ", 2));
      const Finished finished =
          sandbox.shell(example + (std::regex_search(example, whole_suite) ? " fp32.fma" : ""));
      // On a busy host, any verdict on speed may come.
      CHECK_MESSAGE((finished.code <= 1 || finished.code == 4), line << "\n" << finished.err);
    }
  }
}

TEST_CASE("every link of the installed manual leads to an installed file and to a heading that it has") {
  const Sandbox sandbox;
  size_t links = 0;
  for (const fs::path& file : fs::recursive_directory_iterator(install_manual(sandbox))) {
    if (file.extension() == ".md") links += check_links(file);
  }
  CHECK(links > 0);
}

TEST_CASE("the installed README's commands work with the installed clgauge") {
  Sandbox sandbox;
  const fs::path readme = install_manual(sandbox) / "README.md";
  sandbox.environment["PATH"] = sandbox.path("prefix/bin").string() + ":" + sandbox.environment["PATH"];
  // The pattern narrows a run that has none, and gives the baseline a case in common with the run after it.
  const std::string tiny = " math.vector_add --suite smoke --variant portable --rounds 1";
  std::string section;
  size_t commands = 0;
  for (const std::string& line : lines_of(readme)) {
    if (line.starts_with('#')) section = line;
    if (section != "## Building from a checkout") {
      CHECK_MESSAGE(line.find("scripts/") == std::string::npos, line);
    }
    if (!line.starts_with("    clgauge ")) continue;
    const std::string command = line.substr(0, line.find('#'));
    if (command.find("--baseline") != std::string::npos) sandbox.slow_down("before.json");
    const std::string narrowing =
        command.find("--suite") == std::string::npos ? tiny : " fp32.fma --rounds 1";
    sandbox.expect(0, command.starts_with("    clgauge run") ? command + narrowing : command);
    ++commands;
  }
  CHECK(commands > 0);
}

TEST_CASE("the archive runs wherever it is unpacked and the .deb needs neither CUDA nor MPI" *
          doctest::test_suite("slow")) {
  const Sandbox sandbox;
  sandbox.expect(
      0, "cpack --config " + shell_word((build_dir() / "CPackConfig.cmake").string()) +
             " -B . && mkdir 'a folder' && tar xf clgauge-*.tar.gz -C 'a folder' --strip-components 1");
  CHECK_CONTAINS(sandbox.expect(0, "ldd 'a folder/bin/clgauge'").out,
                 "a folder/bin/../lib/clgauge/libpugixml");
  sandbox.expect(0,
                 "'a folder/bin/clgauge' run math.gemm --suite smoke -o r.json && 'a folder/bin/clgauge' "
                 "report r.json -o r.html");

  const std::string depends = sandbox.expect(0, "dpkg-deb --field clgauge_*.deb Depends").out;
  CHECK_CONTAINS(depends, "libpugixml");
  CHECK_FALSE(std::regex_search(depends, std::regex("mpi|cuda|nvrtc|fftw")));
  const std::string files = sandbox.expect(0, "dpkg-deb --contents clgauge_*.deb").out;
  CHECK_CONTAINS(files, "usr/share/man/man1/clgauge.1");
  CHECK(files.find("lib/clgauge/") == std::string::npos);
}

}  // namespace clgauge::test
