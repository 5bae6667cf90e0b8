#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <vector>

namespace clgauge {

constexpr size_t longest_picture_side = 65536;
constexpr size_t most_picture_pixels = size_t{1} << 27;

/// RGBA8, row by row.
struct Picture {
  size_t width = 0;
  size_t height = 0;
  std::vector<uint8_t> pixels;
};

/// Decodes a PNG or JPEG file, whatever its name, to the samples that it stores: no gamma, colour profile or
/// rotation is applied. Throws InputError with the cause.
Picture load_picture(const std::filesystem::path& path);

/// Paints an opaque landscape with smooth areas, edges and texture, and adds noise of this standard
/// deviation.
void paint_landscape(uint8_t* pixels, size_t width, size_t height, uint64_t seed, double noise);

}  // namespace clgauge
