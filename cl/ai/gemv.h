// The core of GEMV, y = W x, for weights in fp16 or block-quantised to 8 or 4 bits. A work-group takes ROWS
// rows, so that each activation that it has loaded serves them all. It loads one batch of rows while it
// multiplies the one before.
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
// VECTORS  the length of a row, in vectors of 16 bytes. As a constant it saves a register for each address
// BATCH    rows that are loaded together; it divides ROWS
// RAGGED   1 if ROWS does not divide the rows
//
// The file that includes this one defines the type Activations, and `load_activations` for it.

#define BLOCK 32
#define ZERO_POINT (1 << (BITS - 1))
// The weights in a vector of 16 bytes.
#define VECTOR_WEIGHTS (128 / BITS)
#define BLOCK_VECTORS (BLOCK / VECTOR_WEIGHTS)
// The items' accumulators for a row are reduced to this many partial sums, and then to one.
#define PARTIALS (GROUP < 8 ? GROUP : 8)

// A denormal is its bits times 2^-149. Activations are scaled up, so that the products are normal and exact.
#define ACTIVATION_SCALE (DEQUANT == 2 ? 0x1p100f : 1.0f)
#define PRODUCT_SCALE (DEQUANT == 2 && BITS < 16 ? 0x1p-49f : 1.0f)

// The rows' sums still have the factor PRODUCT_SCALE. There is room for one sum besides.
typedef struct {
  float sums[ROWS + 1][GROUP + PARTIALS];
} RowSums;

// The eight activations for the weights from 8 * `part` on, in one of a row's vectors.
INLINE void load_activations(float* to, const __global Activations* x, uint vector, uint part);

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

// An item's vector of each row of a batch.
typedef struct {
  uint4 weights[BATCH];
  ushort scales[BATCH];
} Batch;

// `w` and `scales` begin with the group's rows, of which `last_row` is the last that exists.
INLINE void load_batch(Batch* batch, const __global uint4* w, const __global ushort* scales, uint first_row,
                       uint last_row, uint vector) {
  FOR(r, BATCH) {
    const uint row_start = (RAGGED ? min(first_row + r, last_row) : first_row + r) * VECTORS;
    batch->weights[r] = (w + vector)[(size_t)row_start];
    batch->scales[r] = BITS == 16 ? 0 : (scales + vector / BLOCK_VECTORS)[(size_t)row_start / BLOCK_VECTORS];
  }
}

// Adds the products of one vector of each of the group's rows to the item's sums.
INLINE void multiply_vector(LOCAL RowSums* space, const __global uint4* w, const __global ushort* scales,
                            const __global Activations* x, uint last_row, uint vector, bool is_first) {
  Batch next;
  load_batch(&next, w, scales, 0, last_row, vector);
  float activations[VECTOR_WEIGHTS];
  FOR(part, VECTOR_WEIGHTS / 8) load_activations(activations + 8 * part, x, vector, part);
  float activation_sum = 0;
  FOR(i, VECTOR_WEIGHTS) {
    activation_sum += activations[i];
    activations[i] *= activation_factor(i % 8);
  }
  const float offset = BITS == 16 ? 0 : activation_sum * (ZERO_POINT * PRODUCT_SCALE);

  // Unrolled, this would take twice the registers on AMD's GPUs.
#pragma unroll 1
  for (uint row = 0; row < ROWS; row += BATCH) {
    const Batch batch = next;
    if (row + BATCH < ROWS) load_batch(&next, w, scales, row + BATCH, last_row, vector);
    float dots[BATCH];
    FOR(r, BATCH) dots[r] = 0;
    FOR(i, VECTOR_WEIGHTS)
      FOR(r, BATCH) dots[r] += level_at(batch.weights[r], i) * activations[i];
    FOR(r, BATCH) {
      LOCAL float* sum = &space->sums[row + r][get_local_id(0)];
      *sum = (is_first ? 0 : *sum) + (BITS == 16 ? 1 : from_half(batch.scales[r])) * (dots[r] - offset);
    }
  }
}

// Leaves the item's share of the dot products of its group's rows in `space`.
INLINE void multiply_rows(LOCAL RowSums* space, const __global uint4* w, const __global ushort* scales,
                          const __global Activations* x, uint rows) {
  const uint first_row = get_group_id(0) * ROWS;
  w += (size_t)first_row * VECTORS;
  if (BITS < 16) scales += (size_t)first_row * VECTORS / BLOCK_VECTORS;
  if (VECTORS < GROUP && get_local_id(0) >= VECTORS)
    FOR(r, ROWS) space->sums[r][get_local_id(0)] = 0;
#pragma unroll 4
  for (uint first = 0; first < VECTORS; first += GROUP) {
    const uint vector = first + get_local_id(0);
    if (VECTORS % GROUP == 0 || vector < VECTORS)
      multiply_vector(space, w, scales, x, rows - 1 - first_row, vector, first == 0);
  }
}

// Every item calls this, when it has left its share of each of `count` sums. Any item may then ask for a
// `row_sum`.
INLINE void reduce_rows(LOCAL RowSums* space, uint count) {
  const uint item = get_local_id(0);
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

INLINE float reduced_sum(LOCAL RowSums* space, uint r) {
  float sum = 0;
  FOR(j, PARTIALS) sum += space->sums[r][GROUP + j];
  return sum;
}

INLINE float row_sum(LOCAL RowSums* space, uint r) { return reduced_sum(space, r) * (1 / PRODUCT_SCALE); }
