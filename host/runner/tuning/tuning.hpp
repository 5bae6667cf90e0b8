#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/catalogue.hpp"
#include "results/result.hpp"

namespace clgauge {

/// A tuning file: the kernel parameters that beat the defaults.
struct Tuning {
  struct Winner {
    Case bench_case;
    int revision = 1;
    KernelParameters kernel_parameters;  ///< Only those that were changed; others may follow from them.
    double gain_percent = 0;
  };
  struct Model {
    std::string backend;
    std::string name;
    std::string driver;
    std::vector<Winner> cases;
  };
  std::vector<Model> devices;
};

std::string tuning_text(const Tuning& tuning);

/// Gives a new run's cases the parameters that the file has for their device's model, and marks them as
/// tuned. Throws InputError if the file cannot be read.
void apply_tuning(const std::filesystem::path& path, Results& results);

/// For each GPU on which default kernel parameters left cases of `standard` far below the hardware's limit, a
/// sentence with the command that tunes them.
std::vector<std::string> tuning_advice(const Catalogue& catalogue, const Results& results);

}  // namespace clgauge
