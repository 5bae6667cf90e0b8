// The core of GEMV, y = W x, for weights in fp16 or block-quantised to 8 or 4 bits. A work-group takes ROWS
// rows, so that each activation that it has loaded serves them all.
//
// A quantised weight is its level minus the zero point, times its block's scale. No weight is dequantised by
// itself: a block's dot product is scale * (sum of level * x - zero point * sum of x). A level is masked out
// of its word and not shifted down, and its activation is divided by that power of two, once for all rows.
//
// BITS     of a weight
// GROUP    work-items in a group
// ROWS     rows for a group
// DEQUANT  1 converts a level to a float. 2 takes its bits as a denormal float, which costs no instruction.
//
// The file that includes this one defines the type Activations, and `load_activations` for it.

#define BLOCK 32
#define ZERO_POINT (1 << (BITS - 1))
// The weights in a vector of 16 bytes.
#define VECTOR_WEIGHTS (128 / BITS)
// The items' accumulators for a row are reduced to this many partial sums, and then to one.
#define PARTIALS (GROUP < 8 ? GROUP : 8)

// A denormal is its bits times 2^-149. Activations are scaled up, so that the products are normal and exact.
#define ACTIVATION_SCALE (DEQUANT == 2 ? 0x1p100f : 1.0f)
#define PRODUCT_SCALE (DEQUANT == 2 && BITS < 16 ? 0x1p-49f : 1.0f)

// There is room for one sum besides the rows'.
typedef struct {
  float sums[ROWS + 1][GROUP + PARTIALS];
} RowSums;

// The eight activations for the weights from 8 * `part` on, in one of a row's `vectors`.
INLINE void load_activations(float* to, const __global Activations* x, uint vector, uint part, uint vectors);

#if BITS == 16
INLINE float level_at(uint4 weights, uint i) { return half_at(weights, i); }
INLINE float activation_factor(uint i) { return 1; }
#else
// A float holds only the lower 24 bits of a word exactly, so the levels of the top byte move down.
INLINE uint shift_of(uint i) { return i * BITS % 32 < 24 ? 0 : 8; }
INLINE uint lowest_bit_of(uint i) { return i * BITS % 32 - shift_of(i); }
INLINE int masked_level(uint4 weights, uint i) {
  return word_at(weights, i * BITS / 32) >> shift_of(i) & ((1 << BITS) - 1) << lowest_bit_of(i);
}
INLINE float level_at(uint4 weights, uint i) {
  return DEQUANT == 2 ? as_float(masked_level(weights, i)) : (float)masked_level(weights, i);
}
INLINE float activation_factor(uint i) { return ACTIVATION_SCALE / (1 << lowest_bit_of(i)); }
#endif

// The scale for the matrix's vector number `at`.
INLINE float scale_at(const __global ushort* scales, size_t at) {
  return BITS == 16 ? 1 : from_half(scales[at / (BLOCK / VECTOR_WEIGHTS)]);
}

// The item's share of the dot products of its group's rows. `vectors` is the length of a row.
INLINE void multiply_rows(float* acc, const __global uint4* w, const __global ushort* scales,
                          const __global Activations* x, uint rows, uint vectors) {
  const uint first_row = get_group_id(0) * ROWS;
  w += (size_t)first_row * vectors;
  if (BITS < 16) scales += (size_t)first_row * vectors / (BLOCK / VECTOR_WEIGHTS);
  FOR(r, ROWS) acc[r] = 0;

  for (uint vector = get_local_id(0); vector < vectors; vector += GROUP) {
    uint4 weights[ROWS];
    float scale[ROWS];
    float dots[ROWS];
    FOR(r, ROWS) {
      const uint at = min(r, rows - 1 - first_row) * vectors + vector;
      weights[r] = w[at];
      scale[r] = scale_at(scales, at);
      dots[r] = 0;
    }
    float activation_sum = 0;
    FOR(part, VECTOR_WEIGHTS / 8) {
      float activations[8];
      load_activations(activations, x, vector, part, vectors);
      FOR(i, 8) {
        activation_sum += activations[i];
        const float activation = activations[i] * activation_factor(i);
        FOR(r, ROWS) dots[r] += level_at(weights[r], 8 * part + i) * activation;
      }
    }
    const float offset = BITS == 16 ? 0 : activation_sum * (ZERO_POINT * PRODUCT_SCALE);
    FOR(r, ROWS) acc[r] += scale[r] * (dots[r] - offset);
  }
  FOR(r, ROWS) acc[r] *= 1 / PRODUCT_SCALE;
}

// Every item calls this with its share of each of `count` sums. Any item may then ask for a `row_sum`.
INLINE void reduce_rows(LOCAL RowSums* space, const float* acc, uint count) {
  const uint item = get_local_id(0);
  FOR(r, ROWS + 1)
    if (r < count) space->sums[r][item] = acc[r];
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR(pass, ((ROWS + 1) * PARTIALS + GROUP - 1) / GROUP) {
    const uint i = pass * GROUP + item;
    if (i >= count * PARTIALS) continue;
    float sum = 0;
    FOR(j, (GROUP + PARTIALS - 1) / PARTIALS) {
      const uint from = j * PARTIALS + i % PARTIALS;
      if (GROUP % PARTIALS == 0 || from < GROUP) sum += space->sums[i / PARTIALS][from];
    }
    space->sums[i / PARTIALS][GROUP + i % PARTIALS] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE float row_sum(LOCAL RowSums* space, uint r) {
  float sum = 0;
  FOR(j, PARTIALS) sum += space->sums[r][GROUP + j];
  return sum;
}
