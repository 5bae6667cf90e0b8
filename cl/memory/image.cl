// Reads the first `pixels` pixels of an image through a sampler. Each work-item sums the channels of a piece
// of one column, and a group covers a block, because images are stored in tiles.
//
// SIDE  side of the square work-group
// ROWS  pixels that one item reads

__kernel GROUP_SIZE(SIDE, SIDE) void read_pixels(__global uint* restrict sums, __read_only image2d_t image,
                                                 uint pixels) {
  const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  const uint width = get_image_width(image);
  const uint x = get_global_id(0);
  const uint first_y = get_group_id(1) * SIDE * ROWS + get_local_id(1);
  if (x >= width) return;
  uint4 sum = 0;
#pragma unroll 8
  for (uint row = 0; row < ROWS; ++row) {
    const uint y = first_y + row * SIDE;
    const uint4 pixel = read_imageui(image, nearest, (int2)(x, y));
    if (y * width + x < pixels) sum += pixel;
  }
  sums[get_global_id(1) * width + x] = sum.x + sum.y + sum.z + sum.w;
}
