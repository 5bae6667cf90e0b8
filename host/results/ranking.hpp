#pragma once

// Which of the candidates for a user's problem are right, and which is fastest.

#include "base/json.hpp"
#include "results/result.hpp"

namespace clgauge {

/// One problem on one card, through all its backends.
struct Ranking {
  /// A candidate, with one setting of its parameters. Speeds are geometric means over the sizes.
  struct Entry {
    std::string candidate;
    Params settings;  ///< Those of `--set`.
    std::string device;
    bool is_reference = false;
    std::optional<uint64_t> rank;  ///< From 1. Only a candidate that is right on every size has one.
    std::optional<double> over_reference;
    std::optional<double> over_best;
    std::optional<double> share_of_roofline;
    /// The first case that keeps it from being ranked.
    std::optional<Result> obstacle;
  };

  std::string benchmark;
  std::string card;
  uint64_t sizes = 0;
  std::vector<Entry> entries;  ///< The fastest first, and then those without a speed.
};

/// A failure on a simulator counts on every card. A run that has only simulators ranks nothing.
std::vector<Ranking> rankings_of(const Results& results);

void fields(const JsonOut& out, const Ranking& ranking);

}  // namespace clgauge
