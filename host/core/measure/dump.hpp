#pragma once

#include <deque>
#include <filesystem>
#include <span>

#include "core/array.hpp"
#include "core/queue.hpp"

namespace clgauge {

/// The files of what an array holds before a launch, and of what it should hold afterwards.
std::string contents_file(const ArraySpec& spec);
std::string expected_file(const ArraySpec& spec);

/// Writes the inputs among `arrays`, one output, and what was expected of it unless that is empty: each as
/// .npy, and pictures as PNG too. Throws std::system_error if it cannot.
void dump(const std::filesystem::path& folder, std::deque<Array>& arrays, const Array& output,
          std::span<const std::byte> expected);

/// Adds each kernel's source as it was compiled, and the driver's binary.
void dump(const std::filesystem::path& folder, const std::deque<Kernel>& kernels);

}  // namespace clgauge
