#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/progress.hpp"
#include "report/document/document.hpp"
#include "report/text_table.hpp"
#include "results/result_fields.hpp"
#include "runner/plan/fit.hpp"
#include "runner/setup/setup.hpp"
#include "runner/workers/selection.hpp"

namespace clgauge {
namespace {

void write_axis(const JsonOut& out, const Axis& axis) {
  out.required("name", axis.name);
  out.required("usual", axis.default_value);
  out.required("allowed", axis.allowed());
}

void write_benchmark(const JsonOut& out, const Benchmark& benchmark) {
  out.required("id", benchmark.id);
  out.required("summary", benchmark.summary);
  out.required("revision", benchmark.revision);
  out.required("unit", benchmark.unit.name);
  out.required("higher_is_better", benchmark.unit.higher_is_better);
  out.list("axes", benchmark.axes, write_axis);
  const JsonOut variants = out.member("variants");
  for (const Variant& variant : benchmark.variants) {
    const JsonOut item = variants.item();
    item.required("name", variant.name);
    item.required("backends", variant.backends);
    item.list("axes", variant.axes, write_axis);
  }
}

/// A suite's cases on one device.
struct DevicePlan {
  DeviceInfo device;
  std::vector<Case> cases;
};

std::vector<DevicePlan> plans_for(const Catalogue& catalogue, const std::vector<std::string>& selectors,
                                  const Suite& suite, const std::vector<Case>& cases) {
  if (selectors.empty()) return {};
  const Discovery found =
      discover(backends_for(selectors), os::environment(), start_timeout(default_timeout));
  std::vector<DevicePlan> plans;
  for (const Target& target : select_targets(found, selectors)) {
    std::vector<Case> own = with_fitted_cases(catalogue, cases, target.info, suite.name, {});
    std::erase_if(
        own, [&](const Case& bench_case) { return !catalogue.runs_on(bench_case, target.info.backend); });
    plans.push_back({target.info, std::move(own)});
  }
  return plans;
}

void write_plan(const Catalogue& catalogue, const JsonOut& out, const DevicePlan& plan) {
  out.write(plan.device);
  out.list("cases", plan.cases, [&](const JsonOut& item, const Case& bench_case) {
    item.write(bench_case);
    item.required("unsupported", obstacle_to(catalogue, bench_case, plan.device));
  });
}

std::string plan_text(const Catalogue& catalogue, const DevicePlan& plan, const std::vector<Case>& of_suite,
                      const Screen& screen) {
  TextTable table;
  size_t unfit = 0;
  for (const Case& bench_case : plan.cases) {
    if (const auto obstacle = obstacle_to(catalogue, bench_case, plan.device)) {
      table.add({{catalogue.info().label(bench_case), Tint::bold}, {*obstacle, Tint::caution}});
      ++unfit;
    } else if (std::ranges::count(of_suite, bench_case) == 0) {
      table.add({{catalogue.info().label(bench_case), Tint::bold}, {"runs in its place"}});
    }
  }
  return screen.paint(fmt::format("{} {}: {} would run, and {} would not", plan.device.id, plan.device.name,
                                  counted(plan.cases.size() - unfit, "case"), unfit),
                      Tint::none) +
         "\n" + table.render(screen);
}

std::string list_json(const Catalogue& catalogue, const std::vector<Case>& cases,
                      const std::vector<DevicePlan>& plans) {
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    const JsonOut benchmarks = root.member("benchmarks");
    for (const Benchmark* benchmark : catalogue.listed()) {
      if (std::ranges::count(cases, benchmark->id, &Case::benchmark) > 0) {
        write_benchmark(benchmarks.item(), *benchmark);
      }
    }
    root.required("cases", cases);
    for (const DevicePlan& plan : plans) write_plan(catalogue, root.member("devices").item(), plan);
  });
}

std::string overview_text(const Catalogue& catalogue, const Screen& screen) {
  TextTable table;
  for (const Benchmark* benchmark : catalogue.listed())
    table.add({{benchmark->id, Tint::bold}, {benchmark->summary}});
  return table.render(screen) +
         screen.paint_wrapped("`clgauge list NAME` gives a benchmark's unit, axes and variants.", Tint::dim);
}

std::string details_text(const std::vector<const Benchmark*>& benchmarks, const Screen& screen) {
  TextTable table;
  for (const Benchmark* benchmark : benchmarks) {
    table.add(
        {{benchmark->id, Tint::bold}, {benchmark->summary + " (" + std::string(benchmark->unit.name) + ")"}});
    const auto add_axes = [&](const std::vector<Axis>& axes, const std::string& scope) {
      for (const Axis& axis : axes) table.add({{}, {axis.name + scope + ": " + axis.allowed(), Tint::dim}});
    };
    add_axes(benchmark->axes, "");
    for (const Variant& variant : benchmark->variants) add_axes(variant.axes, " (" + variant.name + ")");
    table.add({{}, {"variants: " + join(benchmark->variants, ", ", &Variant::name), Tint::dim}});
  }
  return table.render(screen);
}

std::string catalogue_markdown(const std::vector<const Benchmark*>& benchmarks) {
  const auto axes_text = [](const std::vector<Axis>& axes) {
    return join(axes, "; ", [](const Axis& axis) { return "`" + axis.name + "` " + axis.allowed(); });
  };
  std::string text =
      "# Catalogue\n\nThis page is the output of `clgauge list --markdown`.\n\n"
      "| benchmark | revision | what it measures | unit | axes | variants |\n|---|--:|---|---|---|---|\n";
  for (const Benchmark* benchmark : benchmarks) {
    std::vector<std::string> variants;
    for (const Variant& variant : benchmark->variants) {
      const std::string axes =
          variant.axes.empty() || variant.name == "reference" ? "" : ": " + axes_text(variant.axes);
      variants.push_back("`" + variant.name + "` on " + join(variant.backends, ", ") + axes);
    }
    text +=
        "| " +
        join({"`" + benchmark->id + "`", std::to_string(benchmark->revision), markdown(benchmark->summary),
              std::string(benchmark->unit.name), axes_text(benchmark->axes), join(variants, "<br>")},
             " | ") +
        " |\n";
  }
  return text;
}

std::string cases_text(const Catalogue& catalogue, const std::vector<Case>& cases, const Screen& screen) {
  TextTable table;
  for (const Case& bench_case : cases) {
    const Variant& variant = *catalogue.variant_of(bench_case);
    table.add({{bench_case.benchmark, Tint::bold},
               {catalogue.info().params_label(bench_case)},
               {bench_case.variant},
               {join(variant.backends, ", "), Tint::dim}});
  }
  return table.render(screen);
}

}  // namespace

Exit list_command(ListOptions options) {
  const Screen screen = screen_of(stdout);
  RunOptions& chosen = options.run;
  const Catalogue catalogue = catalogue_for(chosen);
  const Suite suite = chosen.suite.value_or(load_suite("standard"));
  for (const auto& warning : suite.warnings) Progress{}.warn(warning);
  for (const auto& misspelling : suite.misspellings) Progress{}.warn(misspelling);
  const auto cases = plan_cases(catalogue, suite, chosen.choice);
  const auto plans = plans_for(catalogue, chosen.devices, suite, cases);
  if (options.json) {
    print(list_json(catalogue, cases, plans));
  } else if (!plans.empty()) {
    for (const DevicePlan& plan : plans) print(plan_text(catalogue, plan, cases, screen));
  } else if (options.markdown) {
    print(catalogue_markdown(match_benchmarks(catalogue, chosen.choice.patterns)));
  } else if (chosen.suite) {
    print(cases_text(catalogue, cases, screen));
  } else if (chosen.choice.patterns.empty()) {
    print(overview_text(catalogue, screen));
  } else {
    print(details_text(match_benchmarks(catalogue, chosen.choice.patterns), screen));
  }
  return Exit::ok;
}

}  // namespace clgauge
