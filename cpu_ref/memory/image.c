#include <stddef.h>
#include <stdint.h>

// Row r of the sums takes `rows` rows of the image, `side` apart, from the block of `side * rows` that it is
// in.
void ref_image_sums(uint32_t* sums, size_t sum_rows, const uint32_t* image, size_t width, size_t pixels,
                    size_t side, size_t rows) {
#pragma omp parallel for schedule(static)
  for (size_t r = 0; r < sum_rows; ++r) {
    uint32_t* sum = sums + r * width;
    for (size_t x = 0; x < width; ++x) sum[x] = 0;
    for (size_t row = 0; row < rows; ++row) {
      const size_t first = ((r / side * rows + row) * side + r % side) * width;
      for (size_t word = 0; word < 4 * width && first + word / 4 < pixels; ++word) {
        sum[word / 4] += image[4 * first + word];
      }
    }
  }
}
