// Reads the axes and the candidates of a manifest. A case's launch is read later, with that case's values.

#include <cctype>

#include "base/containers.hpp"
#include "results/case.hpp"
#include "user/manifest_fields.hpp"

namespace clgauge::user {
namespace fs = std::filesystem;

namespace {

using Lists = std::map<std::string, std::vector<int64_t>>;
using Values = Problem::Values;

constexpr size_t most_sizes = 10'000;

/// Names that begin with a capital are parameters, and the others axes.
Lists lists_in(const std::optional<JsonIn>& in, bool are_parameters) {
  Lists lists;
  if (!in) return lists;
  in->each_member([&](const std::string& name, const JsonIn& member) {
    const bool is_name = !name.empty() && plain_name(name, "") == name && std::isalpha(name.front()) != 0;
    if (!is_name || is_kernel_parameter(name) != are_parameters) {
      member.reject(are_parameters
                        ? "must have a macro's name that begins with a capital"
                        : "must have a name of letters, digits and _ that begins with a small letter");
    }
    if (std::set<std::string>{"variant", "input", "threads", "timing", "ceil", "min", "max"}.contains(name))
      member.reject("has a name that clgauge uses itself");
    const auto add = [&](const JsonIn& item) {
      add_once(lists[name],
               static_cast<int64_t>(Names{}.size(item, are_parameters ? 0 : 1, most_work_items)));
    };
    member.is_array() ? member.each_item(add) : add(member);
    if (lists[name].empty()) member.reject("is empty");
  });
  return lists;
}

Values first_of(const Lists& lists) {
  Values values;
  for (const auto& [name, list] : lists) values[name] = list.front();
  return values;
}

std::vector<Values> combinations_of(const Lists& axes, const JsonIn& root) {
  std::vector<Values> all(1);
  for (const auto& [name, list] : axes) {
    if (all.size() * list.size() > most_sizes)
      root.at("axes").reject(fmt::format("make more than {} cases", most_sizes));
    for (const Values& some : std::exchange(all, {})) {
      for (const int64_t value : list) all.emplace_back(some)[name] = value;
    }
  }
  return all;
}

Values joined(Values axes, const Values& parameters) {
  axes.insert(parameters.begin(), parameters.end());
  return axes;
}

/// Calls `use` with each kernel's object, its name, and whether it is the reference.
void each_kernel(const JsonIn& root,
                 const std::function<void(const JsonIn&, const std::string&, bool)>& use) {
  if (const auto candidates = root.find("candidates")) {
    candidates->each_item([&](const JsonIn& item) { use(item, name_in(item.at("name"), ".+-"), false); });
  } else {
    use(root, "portable", false);
  }
  if (const auto reference = root.find("reference")) use(*reference, "reference_kernel", true);
}

/// All that the problem's speeds depend on, apart from the axes' values and the candidates.
std::string definition_of(const JsonIn& root, const Test& test) {
  std::string text;
  for (const char* key : {"work", "caches"}) text += root.find(key) ? root.at(key).text() : "";
  root.at("arguments").each_item([&](const JsonIn& argument) {
    argument.each_member([&](const std::string& key, const JsonIn& member) {
      if (key != "name" && key != "tolerance" && key != "expect" && key != "in") text += key + member.text();
    });
  });
  for (const Parameter& parameter : test.parameters) text += parameter.in ? parameter.in->hash() : " ";
  return text;
}

void require_fitting_expectations(const JsonIn& root, const Test& test) {
  const bool is_generated =
      std::ranges::any_of(test.parameters, [](const Parameter& each) { return each.random.has_value(); });
  size_t index = 0;
  bool uses_reference = false;
  root.at("arguments").each_item([&](const JsonIn& argument) {
    const auto& expect = test.parameters.at(index++).expect;
    if (!expect) return;
    uses_reference |= expect->is_from_reference();
    if (expect->is_from_reference() && argument.find("image"))
      argument.at("expect").reject("must be a file, for an image");
    if (is_generated && !expect->is_from_reference())
      argument.at("expect").reject(R"(must be "reference", since an input is random)");
  });
  if (root.find("reference") && !uses_reference)
    root.at("reference").reject(R"(is of no use: no argument has "expect": "reference")");
  if (root.find("caches") && !is_generated) root.at("caches").reject("is only for random inputs");
}

class ProblemReader {
 public:
  ProblemReader(const fs::path& file, const JsonIn& root) : file_(&file), root_(&root) {
    problem_.axes = lists_in(root.find("axes"), false);
  }

  UserKernel read(const std::string& text) {
    if (const auto recorded = root_->find("recorded"))
      recorded->reject("is only for a manifest of one launch");
    for (const char* key : {"source", "kernel", "parameters", "global", "local", "offset"}) {
      if (root_->find("candidates") && root_->find(key))
        root_->at(key).reject("belongs in each of the candidates");
    }
    each_kernel(*root_, [&](const JsonIn& in, const std::string& name, bool is_reference) {
      add(in, name, is_reference);
    });
    if (std::ranges::all_of(problem_.candidates, &Candidate::is_reference))
      root_->at("candidates").reject("is empty");
    for (const auto& [name, values] : problem_.axes) {
      if (!used_.contains(name)) root_->at("axes").at(name).reject("is in no expression");
    }
    problem_.launch_of = [file = *file_, text](const Candidate& candidate, const Values& axes,
                                               const Values& parameters) {
      return launch_in(file, text, candidate, axes, parameters);
    };
    if (root_->find("candidates") && !root_->find("description"))
      whole_.summary = "Candidates for " + whole_.name;
    whole_.problem = std::make_shared<Problem>(std::move(problem_));
    return whole_;
  }

 private:
  static UserKernel launch_in(const fs::path& file, const std::string& text, const Candidate& candidate,
                              const Values& axis_values, const Values& parameters) {
    UserKernel kernel;
    JsonIn::parse(text, file.string(), [&](const JsonIn& root) {
      each_kernel(root, [&](const JsonIn& in, const std::string& name, bool) {
        if (name != candidate.name) return;
        Names axes(axis_values);
        Names all(joined(axis_values, parameters));
        kernel = read_source(file, root, in);
        read_arguments(kernel, root, in, axes, all);
        read_range(kernel, in, all);
      });
    });
    return kernel;
  }

  void add(const JsonIn& in, const std::string& name, bool is_reference) {
    if (&in != root_) allow_only(in, launch_fields({}));
    const bool is_taken = std::ranges::count(problem_.candidates, name, &Candidate::name) > 0 ||
                          name == "reference" || name == "mpi" ||
                          (name == "reference_kernel" && !is_reference);
    if (is_taken) in.at("name").reject("is that of another candidate, or one that clgauge uses itself");
    const UserKernel source = read_source(*file_, *root_, in);
    const Candidate& candidate = problem_.candidates.emplace_back(
        Candidate{name, source.is_cuda, is_reference, lists_in(in.find("parameters"), true),
                  source.source + source.build_options});

    // The sizes are the problem's, and one candidate is enough to try them all.
    const bool is_first = problem_.candidates.size() == 1;
    const auto sizes = is_first || is_reference ? combinations_of(problem_.axes, *root_)
                                                : std::vector{first_of(problem_.axes)};
    for (const Values& size : sizes) {
      UserKernel kernel = source;
      Names axes(size);
      Names all(joined(size, first_of(candidate.parameters)));
      read_arguments(kernel, *root_, in, axes, all);
      if (is_reference || (&in == root_ && problem_.axes.empty())) read_range(kernel, in, all);
      // A candidate's launch may suit only some sizes, but its expressions must mean something.
      for (const char* key : {"global", "local", "offset"}) {
        if (in.find(key) || key == std::string_view("global"))
          in.at(key).each_item([&](const JsonIn& item) { all.number(item); });
      }
      used_.merge(axes.used);
      used_.merge(all.used);
      if (whole_.files.empty()) begin_with(kernel);
    }
    for (const fs::path& file : source.files) add_once(whole_.files, file);
  }

  void begin_with(const UserKernel& kernel) {
    require_fitting_expectations(*root_, kernel.tests.at(0));
    whole_ = {.name = kernel.name, .summary = kernel.summary, .files = kernel.files, .unit = kernel.unit};
    problem_.definition = definition_of(*root_, kernel.tests.at(0));
  }

  const fs::path* file_;
  const JsonIn* root_;
  Problem problem_;
  UserKernel whole_;
  std::set<std::string> used_;
};

}  // namespace

bool is_problem(const JsonIn& root) {
  bool is_generated = false;
  if (const auto arguments = root.find("arguments")) {
    arguments->each_item(
        [&](const JsonIn& argument) { is_generated |= argument.find("random").has_value(); });
  }
  return is_generated ||
         std::ranges::any_of(std::array{"axes", "caches", "parameters", "reference", "candidates"},
                             [&](const char* key) { return root.find(key).has_value(); });
}

UserKernel read_problem(const fs::path& file, const std::string& text, const JsonIn& root) {
  return ProblemReader(file, root).read(text);
}

}  // namespace clgauge::user
