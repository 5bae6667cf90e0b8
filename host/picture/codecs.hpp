#pragma once

#include <cstdio>

#include "picture/picture.hpp"

namespace clgauge {

// Each decoder reads a whole file, and throws InputError with the cause.
Picture read_png(std::FILE* file);
Picture read_jpeg(std::FILE* file);

/// Room for what a file's header announces. Throws InputError if that is past the limits.
Picture blank_picture(size_t width, size_t height);

/// Throws std::system_error if it cannot.
void write_png(const std::filesystem::path& path, const Picture& picture);

}  // namespace clgauge
