#pragma once

// Generated inputs, and the files in which a reference kernel's outputs reach the candidates' process.

#include "base/random.hpp"
#include "core/job.hpp"
#include "user/user_kernel.hpp"

namespace clgauge::user {

/// How many sets of inputs a round of this test has.
size_t input_sets_of(const Test& test);

/// The array behind a parameter that is a buffer or an image. Random contents follow from the job's seed and
/// round.
ArraySpec array_for(const Parameter& parameter, const Job& job, const std::string& test);

/// A set with an odd number is the one before it with a few elements drawn again, so that a kernel cannot
/// tell them apart by a few values.
void fill_set(std::span<std::byte> to, const Generated& generated, Random random, size_t set);

std::filesystem::path reference_file(const Job& job, const Parameter& output, size_t set);

/// Throws Unsupported if a simulator would take minutes over the test.
void require_small_enough(const DeviceInfo& device, const Test& test);

}  // namespace clgauge::user
