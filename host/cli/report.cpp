#include "analysis/run_set_choice.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "os/files.hpp"
#include "report/writers.hpp"
#include "results/results_file.hpp"
#include "runner/input_guard.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

/// The user named only the folder, and so has not agreed to lose a file in it.
void refuse_users_file(const fs::path& file) {
  constexpr size_t limit_mib = 256;
  if (std::error_code absent; !fs::is_regular_file(file, absent)) return;
  if (is_report_file(os::read_file(file, limit_mib))) return;
  throw InputError(printable("-o would overwrite " + file.string() +
                             ", which is no report of clgauge's. Name another folder"));
}

/// Every file is checked before any is written.
void write_files(const std::map<fs::path, std::string>& files, const std::vector<fs::path>& inputs) {
  InputGuard guard;
  for (const fs::path& input : inputs) guard.add_results("the results", input);
  as_input_error<std::system_error>("", [&] {
    for (const auto& [file, text] : files) {
      guard.check_output(file);
      os::require_replaceable(file);
      refuse_results_file(file);
    }
    for (const auto& [file, text] : files) os::replace_file(file, {text});
  });
}

/// Returns the report's own file.
fs::path write_folder(const fs::path& folder, const std::map<std::string, std::string>& texts,
                      const std::vector<fs::path>& inputs) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw InputError(printable("cannot make the folder " + folder.string() + ": " + error.message()));
  std::map<fs::path, std::string> files;
  for (const auto& [name, text] : texts) {
    refuse_users_file(folder / name);
    files[folder / name] = text;
  }
  write_files(files, inputs);
  return folder / "report.md";
}

}  // namespace

Exit report_command(const ReportOptions& options) {
  if (options.files.empty() && options.with.empty())
    throw InputError("report needs a results file, or --with and a card's name");
  const bool to_folder =
      options.output && !options.output->empty() && !fs::path(*options.output).has_filename();
  if (to_folder && options.write != nullptr && options.write != writer_named<RunSet>("md")) {
    throw InputError("-o FOLDER/ is for Markdown with charts. For another format, name a file");
  }
  const Writer<RunSet> write =
      options.write != nullptr
          ? options.write
          : writer_named<RunSet>(options.output && !to_folder ? format_by_ending(*options.output) : "text");
  const std::vector<fs::path> inputs = results_files_in(options.files);
  RunSet run_set;
  load_run_set(run_set, {inputs, options.devices, options.with, options.relative_to});

  const WriterOptions how{.screen = options.output ? Screen{} : screen_of(stdout), .title = options.title};
  if (!options.output) {
    print(write(run_set, how));
    return Exit::ok;
  }
  fs::path report = *options.output;
  if (to_folder) {
    report = write_folder(report, report_files(run_set, how), inputs);
  } else {
    write_files({{report, write(run_set, how)}}, inputs);
  }
  print_message("The report is in " + printable(report.string()) + "\n");
  return Exit::ok;
}

}  // namespace clgauge
