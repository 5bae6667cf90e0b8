// RGBA8 pictures, in a buffer or, if IMAGE is 1, in an image object. Beyond the edges, the nearest pixel
// counts.

INLINE float4 unpack(uint pixel) { return convert_float4(as_uchar4(pixel)); }
INLINE uint pack(float4 colour) { return as_uint(convert_uchar4_sat_rte(colour)); }

INLINE uint index_of(int x, int y, uint width, uint height) {
  return (uint)clamp(y, 0, (int)height - 1) * width + (uint)clamp(x, 0, (int)width - 1);
}

// FETCH reads the kernel's arguments `picture`, `width` and `height`. Times FULL_SCALE, its values are 0 to
// 255.
#if IMAGE
#define PICTURE __read_only image2d_t
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
#define FETCH(x, y) read_imagef(picture, nearest, (int2)(x, y))
#define FULL_SCALE 255.0f
#else
#define PICTURE const __global uint* restrict
#define FETCH(x, y) unpack(picture[index_of(x, y, width, height)])
#define FULL_SCALE 1.0f
#endif
