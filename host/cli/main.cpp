// The command line. Only this file includes CLI11, which is slow to compile and to lint.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "os/terminal.hpp"
#include "runner/workers/worker.hpp"

namespace clgauge {

void print(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
}

void print_message(const std::string& text) {
  std::fwrite(text.data(), 1, text.size(), stderr);
  std::fflush(stderr);
}

Screen screen_of(std::FILE* stream) {
  const auto columns = os::terminal_columns(stream);
  return {columns && !os::variable("NO_COLOR"), columns.value_or(0)};
}

namespace {

constexpr const char* examples = R"(Examples:
  clgauge run --suite brief                      the headline figures, in a few seconds
  clgauge run -o mine.json                       the whole benchmark, with scores
  clgauge report mine.json --with h100           set it beside another card
  clgauge run --baseline mine.json               fail if anything has become slower or wrong
  clgauge run --suite smoke                      check that a driver gives right answers
  clgauge run memory --set bytes=1MiB..64MiB*4   a sweep over a category
  clgauge check                                  test every GPU's memory, answers and speed

`clgauge help COMMAND` describes a command.)";

constexpr const char* run_examples = R"(Examples:
  clgauge run --suite brief
  clgauge run 'fp*.fma' transfer -d opencl -o old.json
  clgauge run --baseline old.json -o new.json --format junit > report.xml
  clgauge run --baseline old.json --shard 2/4 --exclude transfer.bidir
  clgauge run --resume -o new.json
  clgauge run math.gemm --set n=256,1024 --set type=fp32
  clgauge run math.gemm --variant portable --set TILE_K=8,16 --dump arrays
  clgauge run --suite compiler --set program=1..5

Exit codes: 0 done; 2 bad arguments; 3 a case failed; 4 incomplete, or nothing measured.
With --baseline they are those of compare.)";

constexpr const char* compare_examples = R"(Examples:
  clgauge compare old.json new.json
  clgauge compare old.json new.json --threshold 5 --format md

Exit codes: 0 no regression; 1 a regression; 2 bad arguments; 3 a case broke, or a device vanished;
4 nothing to compare, or an incomplete run; 5 inconclusive, with --strict.)";

constexpr const char* ab_examples = R"(Examples:
  clgauge ab memory.copy --a OCL_ICD_VENDORS=old.icd --b OCL_ICD_VENDORS=new.icd
  clgauge ab fp32.fma --a LD_LIBRARY_PATH=/opt/old --b LD_LIBRARY_PATH=/opt/new -o trial.json

A is the old side. With -o trial.json the results are trial.a.json and trial.b.json.
The exit codes are those of compare.)";

constexpr const char* fleet_examples = R"(Example:
  mpirun --map-by ppr:1:node --bind-to none clgauge run -o 'results/%h-%r.json'
  clgauge fleet results

Exit codes: 0 no outlier; 1 a slow device; 2 bad arguments; 3 a case failed;
4 too few siblings to judge, or an incomplete run.)";

constexpr const char* check_examples = R"(Examples:
  clgauge check -o good.json                     on a node that is known to be good
  clgauge check --expect good.json               on the others
  clgauge check --cards 8                        fail unless eight cards are there
  clgauge check --duration 28800 --memory 95     a burn-in of eight hours

Exit codes: 0 passed; 1 a slow or degraded card; 2 bad arguments; 3 a card has failed or is missing;
4 incomplete, or no GPU.)";

constexpr const char* history_examples = R"(Examples:
  clgauge history nightly
  clgauge history nightly --threshold 5 -o history.html

Exit codes: 0 done, whatever has changed; 2 bad arguments.)";

/// An option that takes a number as axes do, so that `1e9` and `010` mean what they say.
template <class Number, class Target>
void add_number(CLI::App& command, const std::string& name, Target& target, Number min, Number max,
                const std::string& type, const std::string& help) {
  const auto read = [=, &target](const std::string& text) {
    const Value value = parse_number(text).value_or(text);
    const auto* whole = std::get_if<int64_t>(&value);
    const auto* real = std::is_integral_v<Number> ? nullptr : std::get_if<double>(&value);
    const double number = whole != nullptr ? static_cast<double>(*whole) : real != nullptr ? *real : NAN;
    if (!(number >= static_cast<double>(min) && number <= static_cast<double>(max))) {
      throw InputError(name + " takes a " + (std::is_integral_v<Number> ? "whole " : "") + "number from " +
                       to_string(number_value(min)) + " to " + to_string(number_value(max)) + ", not '" +
                       printable(text) + "'");
    }
    target = Target(static_cast<Number>(number));
  };
  command.add_option_function<std::string>(name, read, help)->type_name(type);
}

/// An option that may be repeated, and takes one argument each time.
CLI::Option* add_repeated(CLI::App& command, const std::string& name, std::vector<std::string>& target,
                          const std::string& type, const std::string& help) {
  return command.add_option(name, target, help)->allow_extra_args(false)->type_name(type);
}

/// An option whose argument `read` turns into a value, or refuses with InputError.
CLI::Option* add_parsed(CLI::App& command, const std::string& name,
                        const std::function<void(const std::string&)>& read, const std::string& type,
                        const std::string& help) {
  return command.add_option_function<std::string>(name, read, help)->type_name(type);
}

void add_optional(CLI::App& command, const std::string& name, std::optional<std::string>& target,
                  const std::string& type, const std::string& help) {
  add_parsed(command, name, [&target](const std::string& text) { target = text; }, type, help);
}

/// `add_parsed` for an option that may be repeated.
CLI::Option* add_each(CLI::App& command, const std::string& name,
                      const std::function<void(const std::string&)>& read, const std::string& type,
                      const std::string& help) {
  return add_parsed(command, name, read, type, help)->trigger_on_parse();
}

/// Workers and later runs may be in another folder.
void add_path(CLI::App& command, const std::string& name, std::filesystem::path& target,
              const std::string& type, const std::string& help) {
  add_parsed(
      command, name,
      [&target](const std::string& text) { target = text.empty() ? "" : std::filesystem::absolute(text); },
      type, help);
}

template <class Findings, class... Others>
void add_format(CLI::App& command, const std::string& help, Writer<Findings>& target,
                Writer<Others>&... others) {
  const auto read = [&](const std::string& name) {
    target = writer_named<Findings>(name);
    ((others = writer_named<Others>(name)), ...);
  };
  add_parsed(command, "--format", read, "FORMAT", join(format_names<Findings>(), ", ") + " " + help);
}

template <class Target>
void add_positional(CLI::App& command, const std::string& name, Target& target, const std::string& help) {
  command.add_option(name, target, help)->required()->type_name("");
}

void add_threshold(CLI::App& command, auto& percent, const std::string& help) {
  add_number(command, "--threshold", percent, 0.0, 99.0, "PERCENT", help);
}

void add_timeout(CLI::App& command, Seconds& timeout, const std::string& help) {
  add_number(command, "--timeout", timeout, 0.001, 1e6, "SECONDS", help);
}

/// The options that are added next stand under this heading in the help.
void begin_group(CLI::App& command, const std::string& heading) { command.option_defaults()->group(heading); }

constexpr const char* timeout_help = "Deadline for one case in one round (120)";

void add_cases(CLI::App& command, RunOptions& options, const std::string& of_suite) {
  command
      .add_option("PATTERN", options.choice.patterns,
                  "A benchmark, a category or a glob: math.gemm, memory, 'fp*.fma'")
      ->type_name("");
  add_parsed(
      command, "--suite", [&](const std::string& name) { options.suite = load_suite(name); }, "NAME|FILE",
      of_suite);
}

/// The options that say which cases are measured, and where.
void add_selection(CLI::App& command, RunOptions& options) {
  begin_group(command, "What to run");
  add_cases(command, options,
            "brief, standard, quick, full, smoke, compiler or a study (standard on a GPU, else quick)");
  add_repeated(command, "-d,--device", options.devices, "DEVICE",
               "opencl:0, cuda, cpu:0, all, a UUID, a PCI address or part of a name");
  add_each(
      command, "--set", [&](const std::string& text) { add_setting(options.choice.settings, text); },
      "AXIS=V1,V2", "Replace an axis or a kernel parameter; several values sweep");
}

void add_kernels(CLI::App& command, std::vector<std::string>& paths) {
  const auto read = [&](const std::string& text) {
    if (text.empty()) throw InputError("--kernels: the path is empty");
    paths.push_back(std::filesystem::absolute(text).string());
  };
  add_each(command, "--kernels", read, "FILE_OR_DIR",
           "Your own kernels: manifests, piglit tests, and folders of them");
}

void add_own_files(CLI::App& command, RunOptions& options) {
  begin_group(command, "Your own files");
  add_kernels(command, options.kernels);
  add_parsed(
      command, "--kernel-dir", [&](const std::string& text) { options.kernel_dir = kernel_dir_in(text); },
      "DIR", "Kernel files to use in place of clgauge's own");
}

void add_run_options(CLI::App& command, RunOptions& options) {
  add_selection(command, options);
  add_repeated(command, "--variant", options.choice.variants, "V1,V2", "Run only these variants")
      ->delimiter(',');
  add_each(
      command, "--exclude", [&](const std::string& text) { options.excluded.push_back(exclusion_in(text)); },
      "PATTERN", "Leave out these cases: memory.image, 'fft.* variant=clfft n=4096'");
  add_parsed(
      command, "--shard", [&](const std::string& text) { options.shard = shard_in(text); }, "K/N",
      "Run the K-th of N parts, the same on every machine");

  add_own_files(command, options);
  add_path(command, "--input", options.input, "FILE",
           "A PNG or JPEG for image, a Matrix Market file for irregular.spmv, any file for string");
  add_path(command, "--tuning", options.tuning, "FILE", "Kernel parameters from clgauge tune");

  begin_group(command, "How to measure");
  add_number<uint64_t>(command, "--rounds", options.rounds, 1, most_rounds, "N",
                       "Fresh processes that measure each case (5)");
  add_number<uint64_t>(command, "--seed", options.seed, 0, (uint64_t{1} << 53) - 1, "N",
                       "Seed of the inputs and of the order (1)");
  add_number(command, "--sustain", options.sustain, 0.001, 86400.0, "SECONDS",
             "Hold each case under load this long, in one round unless --rounds is given");
  add_timeout(command, options.timeout, timeout_help);
  command
      .add_option("--mpi-launcher", options.mpi_launcher,
                  "What starts MPI ranks; it is given -n RANKS (mpiexec)")
      ->type_name("COMMAND");

  begin_group(command, "Output");
  add_optional(command, "-o,--output", options.output, "FILE",
               "The results file; %h is the host and %r the rank (clgauge-<host>-<time>.json)");
  command.add_option("--label", options.label, "A name for this run in reports")->type_name("TEXT");
  add_each(
      command, "--tag", [&](const std::string& text) { add_tag(options.tags, text); }, "KEY=VALUE",
      "Save a fact with the run, such as a commit");
  add_path(command, "--dump", options.dump_dir, "DIR",
           "Write each case's arrays, pictures, kernel source and binary");
}

void add_compare_options(CLI::App& command, CompareOptions& options) {
  add_threshold(command, options.criteria.threshold_percent, "The smallest change that counts (3)");
  command.add_flag("--strict", options.criteria.strict, "Exit 5 if a case is inconclusive");
  add_parsed(
      command, "--known",
      [&](const std::string& file) {
        options.criteria.known = load_known_failures(options.known_file = file);
      },
      "FILE", "Known failures: cases that fail, are flaky or are skipped");
}

void add_side(CLI::App& command, const std::string& name, os::Environment& variables, Choice& choice,
              const std::string& help) {
  const auto read = [&, name](const std::vector<std::string>& words) {
    variables = variables_in(name, words, choice.patterns);
  };
  command.add_option_function<std::vector<std::string>>(name, read, help)->type_name("NAME=VALUE");
}

void add_check_options(CLI::App& command, CheckOptions& options) {
  add_repeated(command, "-d,--device", options.devices, "DEVICE", "As for run (every GPU and accelerator)");
  add_number(command, "--duration", options.duration, 1.0, 1e7, "SECONDS",
             "The time for the whole check (60)");
  add_number(command, "--memory", options.memory_percent, 1.0, 100.0, "PERCENT",
             "The share of the free memory to test (80)");
  add_number<uint64_t>(command, "--cards", options.cards, 1, 1024, "N",
                       "Fail if the drivers list fewer cards");
  add_optional(command, "--expect", options.expect, "FILE",
               "The saved check of a good card or node, for speeds and the number of cards");
  add_threshold(command, options.threshold_percent, "The smallest slowdown that counts (10)");
  add_format(command, "(text)", options.write);
  add_optional(command, "-o,--output", options.output, "FILE",
               "The results file; %h is the host (clgauge-<host>-<time>.json)");
  command.footer(check_examples);
}

[[noreturn]] void refuse_command(const CLI::App& app, const std::string& name) {
  throw InputError("unknown command '" + printable(name) + "'. " +
                   suggest(name, mapped(app.get_subcommands({}), &CLI::App::get_name)));
}

/// CLI11 lists what it did not expect; the user wants to know what was meant.
[[noreturn]] void refuse_extra(const CLI::App& app) {
  const std::string extra = app.remaining(true).at(0);
  const CLI::App& command = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
  std::vector<std::string> names;
  if (extra.starts_with('-')) {
    for (const CLI::Option* option : command.get_options()) {
      for (const auto& name : option->get_lnames()) names.push_back("--" + name);
    }
    throw InputError("unknown option '" + printable(extra) + "'. " +
                     suggest(extra.substr(0, extra.find('=')), names));
  }
  if (&command != &app) {
    throw InputError(command.get_name() + " takes no argument '" + printable(extra) + "'");
  }
  refuse_command(app, extra);
}

Grammar grammar_of(const CLI::App& app) {
  Grammar grammar;
  for (const CLI::App* command : app.get_subcommands({})) {
    for (const CLI::Option* option : command->get_options()) {
      auto& options = grammar[command->get_name()];
      if (option->get_positional()) options[""] = option->get_name();
      for (const auto& name : option->get_lnames())
        options["--" + name] =
            option->get_type_size() == 0 || option->get_expected_max() == 0 ? "" : option->get_type_name();
      for (const auto& name : option->get_snames())
        options["-" + name] = options.at("--" + option->get_lnames().at(0));
    }
  }
  return grammar;
}

Exit dispatch(int argc, char** argv) {
  CLI::App app{"clgauge measures GPUs and other OpenCL devices, and checks every result.", "clgauge"};
  app.set_version_flag("--version", "clgauge " CLGAUGE_VERSION);
  app.require_subcommand(0, 1);
  app.allow_windows_style_options(false);  // A word that begins with a slash is a path.
  app.get_formatter()->column_width(32);

  DevicesOptions devices_options;
  CLI::App& devices = *app.add_subcommand("devices", "List the devices, and why a driver gives none");
  devices.add_flag("--json", devices_options.json, "Print JSON");
  add_timeout(devices, devices_options.timeout, "Time for a driver to answer, from 10 to 60 (60)");
  devices.footer("Example:\n  clgauge devices --json");

  ListOptions list_options;
  CLI::App& list =
      *app.add_subcommand("list", "List the benchmarks, the axes of some, or the cases of a suite");
  add_cases(list, list_options.run, "List this suite's cases");
  add_repeated(list, "-d,--device", list_options.run.devices, "DEVICE",
               "Show which cases it cannot run, and why")
      ->needs("--suite");
  add_kernels(list, list_options.run.kernels);
  list.add_flag("--json", list_options.json, "Print JSON");
  list.add_flag("--markdown", list_options.markdown, "Print the catalogue as Markdown")
      ->excludes("--json", "--suite");
  list.footer(
      "Examples:\n  clgauge list\n  clgauge list math.gemm\n  clgauge list --suite standard -d opencl:0");

  RunOptions run_options;
  CompareOptions compare_options;
  CLI::App& run = *app.add_subcommand("run", "Measure, check and save");
  add_run_options(run, run_options);
  run.add_flag("--resume", run_options.resume, "Do what the file of -o still lacks")->needs("--output");
  run.add_flag("-q,--quiet", run_options.quiet, "Print only warnings and the closing summary");
  add_format(run, "(text)", compare_options.write, compare_options.write_alone);
  begin_group(run, "Regression testing");
  add_optional(run, "--baseline", run_options.baseline, "FILE",
               "Repeat this file's run, and compare with it");
  add_compare_options(run, compare_options);
  for (const char* name : {"--threshold", "--strict"}) run.get_option(name)->needs("--baseline");
  run.footer(run_examples);

  std::string old_file;
  std::string new_file;
  CLI::App& compare = *app.add_subcommand("compare", "Judge one results file against another");
  add_positional(compare, "OLD", old_file, "The baseline");
  add_positional(compare, "NEW", new_file, "The results to judge");
  add_compare_options(compare, compare_options);
  add_format(compare, "(text)", compare_options.write);
  compare.footer(compare_examples);

  AbOptions ab_options;
  CLI::App& ab = *app.add_subcommand("ab", "Compare two environments, in rounds that take turns");
  add_run_options(ab, ab_options.run);
  add_format(ab, "(text)", ab_options.compare.write);
  begin_group(ab, "The comparison");
  add_side(ab, "--a", ab_options.a, ab_options.run.choice, "Environment variables of the old side");
  add_side(ab, "--b", ab_options.b, ab_options.run.choice, "Environment variables of the new side");
  add_compare_options(ab, ab_options.compare);
  ab.footer(ab_examples);

  ReportOptions report_options;
  CLI::App& report = *app.add_subcommand("report", "Scores, tables and charts from results files");
  report
      .add_option("FILE_OR_DIR", report_options.files,
                  "Results of any devices, machines and drivers, and folders of them")
      ->type_name("");
  add_repeated(report, "-d,--device", report_options.devices, "DEVICE", "Report only these devices");
  add_optional(report, "--relative-to", report_options.relative_to, "DEVICE",
               "The device that the others are compared with");
  add_repeated(report, "--with", report_options.with, "NAME", "Add a card that clgauge ships results for");
  add_optional(report, "--title", report_options.title, "TEXT", "The report's heading");
  add_format(report, "(by the ending of -o, else text)", report_options.write);
  add_optional(report, "-o,--output", report_options.output, "FILE",
               "A .html, .md, .csv, .json or .prom file (the terminal)");
  report.footer(
      "Examples:\n  clgauge report --with h100 --with h200\n"
      "  clgauge report mine.json --with h100 --relative-to H100 -o review.html");

  ShareOptions share_options;
  CLI::App& share = *app.add_subcommand("share", "Copy a results file without what identifies the machine");
  add_positional(share, "FILE", share_options.file, "The results");
  share.add_option("-o,--output", share_options.output, "The copy")->required()->type_name("FILE");
  share.footer("Example:\n  clgauge share mine.json -o shared.json");

  TuneOptions tune_options;
  CLI::App& tune = *app.add_subcommand("tune", "Search for kernel parameters that beat the defaults");
  add_selection(tune, tune_options.run);
  add_own_files(tune, tune_options.run);
  begin_group(tune, "The search");
  add_timeout(tune, tune_options.run.timeout, timeout_help);
  add_number(tune, "--budget", tune_options.budget, 0.001, 86400.0, "SECONDS",
             "The time to search for one case (10)");
  add_optional(tune, "-o,--output", tune_options.run.output, "FILE", "The tuning file, for run --tuning");
  tune.get_option("--output")->required();
  tune.footer("Example:\n  clgauge tune math.transpose -d opencl:0 -o tuning.json");

  CheckOptions check_options;
  CLI::App& check =
      *app.add_subcommand("check", "Load all GPUs at once, and test their memory, answers and speed");
  add_check_options(check, check_options);

  FleetOptions fleet_options;
  CLI::App& fleet =
      *app.add_subcommand("fleet", "Find the slow and the failing devices among many results files");
  add_positional(fleet, "FILE_OR_DIR", fleet_options.files, "Results files, and folders of them");
  add_threshold(fleet, fleet_options.threshold_percent, "The smallest slowdown that counts (5)");
  add_format(fleet, "(text)", fleet_options.write);
  fleet.footer(fleet_examples);

  HistoryOptions history_options;
  CLI::App& history = *app.add_subcommand("history", "Find when each case changed, in a series of runs");
  add_positional(history, "FILE_OR_DIR", history_options.files, "Results files, and folders of them");
  add_threshold(history, history_options.threshold_percent, "The smallest change that counts (2)");
  add_format(history, "(text)", history_options.write);
  add_optional(history, "-o,--output", history_options.output, "FILE", "Also write a .html page of charts");
  history.footer(history_examples);

  RecordOptions record_options;
  CLI::App& record =
      *app.add_subcommand("record", "Save the kernels that a program launches, for run --kernels");
  add_positional(record, "PROGRAM", record_options.program, "The program and its arguments, after --");
  record.add_option("-o,--output", record_options.output, "A new or empty folder")
      ->required()
      ->type_name("DIR");
  add_number<uint64_t>(record, "--limit", record_options.limit_bytes, 1, uint64_t{1} << 40, "SIZE",
                       "The most data to keep; the heaviest kernels come first (1GiB)");
  record.footer(
      "Example:\n  clgauge record -o recorded -- python3 pipeline.py\n  clgauge run --kernels recorded\n\n"
      "The exit code is the program's, or 4 if that is 0 and the recording is empty or has lost a kernel.");

  app.footer(examples);
  std::vector<std::string> words(argv + 1, argv + argc);
  if (!words.empty() && words[0] == "--complete")
    return complete_command(grammar_of(app), {words.begin() + 1, words.end()});
  if (!words.empty() && words[0] == "help") {
    words.erase(words.begin());
    if (!words.empty() && std::ranges::count(app.get_subcommands({}), words[0], &CLI::App::get_name) == 0)
      refuse_command(app, words[0]);
    words.emplace_back("--help");
  }
  std::ranges::reverse(words);  // As CLI11 takes them.
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    return static_cast<Exit>(app.exit(request));
  } catch (const CLI::ExtrasError&) {
    refuse_extra(app);
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + ". See --help");
  }

  if (devices.parsed()) return devices_command(devices_options);
  if (list.parsed()) return list_command(list_options);
  if (run.parsed()) return run_command(run_options, compare_options);
  if (compare.parsed()) return compare_command(old_file, new_file, compare_options);
  if (ab.parsed()) return ab_command(ab_options);
  if (report.parsed()) return report_command(report_options);
  if (share.parsed()) return share_command(share_options);
  if (tune.parsed()) return tune_command(tune_options);
  if (check.parsed()) return check_command(check_options);
  if (fleet.parsed()) return fleet_command(fleet_options);
  if (history.parsed()) return history_command(history_options);
  if (record.parsed()) return record_command(record_options);
  print_message(app.help());
  return Exit::bad_input;
}

/// Runs a command, and prints the error that ends it, if any.
int exit_code_of(const std::function<Exit()>& command) {
  const auto end = [](Exit code, const char* message) {
    auto lines = split(message, '\n');
    std::ranges::transform(lines, lines.begin(), printable);
    print_message("clgauge: " + join(lines, "\n") + "\n");
    return static_cast<int>(code);
  };
  try {
    const Exit code = command();
    if (code == Exit::ok && std::ferror(stdout) != 0) {
      return end(Exit::incomplete, "cannot write to standard output");
    }
    return static_cast<int>(code);
  } catch (const InputError& error) {
    return end(Exit::bad_input, error.what());
  } catch (const Interrupted&) {
    return end(Exit::incomplete, "stopped before anything was measured");
  } catch (const std::exception& error) {
    return end(Exit::incomplete, error.what());
  }
}

}  // namespace
}  // namespace clgauge

int main(int argc, char** argv) {
  using namespace clgauge;
  const os::Console console;
  if (argc > 1 || !console.is_own_window()) return exit_code_of([&] { return dispatch(argc, argv); });

  const int code = exit_code_of(double_click_command);
  print_message("\nPress Enter to close this window.\n");
  std::getchar();
  return code;
}
