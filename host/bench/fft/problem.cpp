#include "bench/fft/problem.hpp"

namespace clgauge {

FftProblem::FftProblem(const Case& which) : RefFft{} {
  const auto count = [&](const char* axis) {
    return static_cast<size_t>(std::get<int64_t>(which.params.at(axis)));
  };
  two_dimensions = which.benchmark == "fft.2d";
  n = count("n");
  rows = two_dimensions ? n : count("batch");
  real = which.params.at("kind") == Value{"r2c"};
  inverse = which.params.at("direction") == Value{"inverse"};
  fp64 = which.params.at("type") == Value{"fp64"};
}

}  // namespace clgauge
