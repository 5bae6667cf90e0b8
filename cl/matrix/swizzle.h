// The XOR swizzle of a tile in local memory, whose rows are 64, 128 or 256 bytes long (see panel.h). The
// vectors of a row are permuted, so that neither a row nor the same vector of 8 rows has a bank conflict.

#define ROW_PADDING 0

INLINE uint vector_index(uint width, uint row, uint vector) {
  return row * width + (vector & 8) + (vector % 8 ^ (width == 4 ? row / 2 % 4 : row % 8));
}
