#pragma once

#include <string>

#include "core/queue.hpp"

namespace clgauge {

class Run;

/// Prepares a library or native variant, whose arrays are already on the device, and returns its launch.
/// With rotation or `timing=total` an array's memory changes, so the launch asks for it each time.
using LibrarySetup = Launch (*)(Run&);

/// A constant of this type, in a backend, supplies a variant that a host file declares with
/// `Variant::library`.
struct LibraryVariant {
  LibraryVariant(const std::string& benchmark, const std::string& variant, LibrarySetup setup);

  /// Throws Unsupported if this worker was built without it.
  static LibrarySetup find(const Case& which);
};

}  // namespace clgauge
