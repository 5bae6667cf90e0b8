#pragma once

#include "core/measure/digest.hpp"
#include "core/workspace.hpp"

namespace clgauge {

/// Gives successive launches other inputs, so that a kernel gains nothing by keeping an answer. The arrays
/// have several copies, which launches take in turn, and before each batch every copy gets another set in
/// place.
class InputSets {
 public:
  InputSets(const Declaration& declared, Workspace& workspace, Workbench& workbench);

  /// How many copies of the inputs to place.
  static size_t copies_for(const Declaration& declared, const Workspace& workspace);
  size_t largest_batch() const;

  /// Loads the copies that a batch will use. Returns the set of each launch.
  std::vector<size_t> load_batch(size_t launches, Random random);
  /// Loads a set that no launch has had.
  void load_last();
  /// Reads other data until no input is left in the device's caches, unless the case wants them there.
  void evict_caches(Digester& digester);

 private:
  bool outgrows_caches() const;

  const Declaration* declared_;
  Workspace* workspace_;
  Workbench* workbench_;
  std::vector<Array*> inputs_;  ///< Those that change.
  size_t latest_ = 0;
  std::unique_ptr<Memory> other_data_;
};

}  // namespace clgauge
