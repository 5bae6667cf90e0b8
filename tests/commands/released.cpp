// What was written against a release keeps working, and the files that it saved keep their meaning.
// Nothing in tests/data is ever edited to make these pass.

#include <array>

#include "base/text.hpp"
#include "results/results_file.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

constexpr std::array releases{"0.1.0", "0.2.0", "0.3.0"};

fs::path folder_of(const std::string& release) { return source_dir() / "tests/data" / release; }

void require_as_in(const std::string& release, const std::string& topic) {
  Sandbox{}.expect(0, "/usr/bin/python3 " +
                          shell_word((source_dir() / "tests/commands/released.py").string()) + " " +
                          shell_word(folder_of(release).string()) + " " + topic);
}

void require_as_released(const std::string& topic) {
  for (const char* release : releases) require_as_in(release, topic);
}

}  // namespace

TEST_CASE("the released commands keep their exit codes and their JSON fields and their CSV columns") {
  require_as_released("commands");
}

TEST_CASE("every released option is still there") { require_as_released("options"); }

TEST_CASE("every released benchmark keeps its unit and its axes and its variants") {
  require_as_released("catalogue");
}

TEST_CASE("released suite files plan the cases that they did") { require_as_released("suites"); }

TEST_CASE("a released tuning file still sets its kernel parameters") { require_as_in("0.1.0", "tuning"); }

TEST_CASE("released results files keep their values") { require_as_released("values"); }

TEST_CASE("released results files keep their scores") { require_as_released("scores"); }

TEST_CASE("released results files lose no field when they are read and saved again") {
  const Sandbox sandbox;
  fs::create_directory(sandbox.path("old"));
  for (const std::string release : releases) {
    for (const fs::path& file : fs::directory_iterator(folder_of(release) / "results"))
      fs::copy(file, sandbox.path("old/" + release + file.filename().string()));
  }
  fs::copy(source_dir() / "tests/data/results-v1.json", sandbox.path("old"));
  for (const fs::path& file : fs::directory_iterator(sandbox.path("old"))) {
    sandbox.write("new.json", results_text(load_results(file)));
    sandbox.python("support/json_files.py", "check_no_field_is_lost", {file.string(), "new.json"});
  }
}

}  // namespace clgauge::test
