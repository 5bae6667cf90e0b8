// C = A * B for n x n matrices in row-major order: a register-blocked GEMM. A work-group computes one tile of
// C, and each of its items keeps the accumulators for a block of that tile in registers. The tiles of A and B
// are double-buffered in local memory, and the next pair is prefetched into registers, so one barrier for
// each TILE_K is enough.
//
// The main loop tests for no edge. A tile that would cross one is moved back inside the matrix, and its
// epilogue stores only what its neighbour does not. If TILE_K does not divide n, the residue along k is in
// the first tiles of A and B, which are shallower.
//
// Against wave quantisation, the tiles after the last full wave can use split-K. A group then computes one
// partial of a tile, over a range of k, and the kernel `add_shares` reduces the partials.
//
// REAL            float or double
// TILE_M, TILE_N  rows and columns of a work-group's tile of C
// TILE_K          depth of the tiles of A and B; even, and a multiple of WIDTH
// ITEM_M, ITEM_N  rows and columns of an item's register block; multiples of WIDTH that divide the tile's
// WIDTH           elements in one vector in local memory
// FETCH           elements in one load from global memory: WIDTH if that divides n, or 1
// SPAN            elements in one multiplication: WIDTH on a CPU, whose registers are vectors; divides WIDTH
// PATCH           columns of the patch that neighbouring items cover; divides TILE_N / ITEM_N. With 2, pairs
//                 of items read the same values of both A and B, which local memory broadcasts
// A_STEP          k-step, below TILE_K, before which A's next tile is stored. B's is stored before the last
// WAVE            tiles on each compute unit in a wave. The host splits those after the last full wave
// SPLIT           split-K factor: the partials of a tile that is split; at most n / TILE_K, rounded up
// EDGES           1 if n is not a multiple of the tile's sides and of TILE_K
// TINY            1 if n is less than one of them
//
// The defaults depend on n. If TILE_*, ITEM_*, WIDTH, PATCH or A_STEP is set, the others come from the
// device's largest tiling at any size.

#include "shared/lane_of.h"
#include "shared/sub_group.h"

#define ITEMS_M (TILE_M / ITEM_M)
#define ITEMS_N (TILE_N / ITEM_N)
#define GROUP (ITEMS_M * ITEMS_N)
#define SPANS (ITEM_N / SPAN)
// The vectors in a tile of A and of B, and how many of them one item fetches.
#define A_VECTORS (TILE_M * TILE_K / WIDTH)
#define B_VECTORS (TILE_N * TILE_K / WIDTH)
#define A_FETCHES ((A_VECTORS + GROUP - 1) / GROUP)
#define B_FETCHES ((B_VECTORS + GROUP - 1) / GROUP)
// Items that fetch single elements are interleaved, so that their loads coalesce. Each vector in local memory
// then holds rows or columns that lie evenly spread over the tile.
#define GATHERS (FETCH < WIDTH)

typedef VECTOR(REAL, WIDTH) V;
typedef LANES_OF(REAL, WIDTH) Lanes;
typedef VECTOR(REAL, SPAN) Span;

// A tile in local memory has a row for each k. So A's is transposed, and its padding avoids bank conflicts
// among the stores. Functions take both buffers of a matrix and the index of the one to use: given one
// buffer, AMD's compiler spills.
typedef V ATile[TILE_K][TILE_M / WIDTH + 1];
typedef V BTile[TILE_K][TILE_N / WIDTH];

typedef struct {
  uint row, column;
} Coord;

// Vectors. A union lives only for a moment. One that was kept would be in memory under Mesa, and a 128-bit
// integer under oclgrind, which cannot run that.

INLINE void split_lanes(REAL* to, V vector) {
  Lanes value;
  value.all = vector;
  FOR(i, WIDTH) to[i] = value.lane[i];
}

INLINE void split_spans(Span* to, V vector) {
#if SPAN == 1
  split_lanes(to, vector);
#else
  Lanes value;
  value.all = vector;
  FOR(i, WIDTH / SPAN) {
    LANES_OF(REAL, SPAN) span;
    FOR(j, SPAN) span.lane[j] = value.lane[i * SPAN + j];
    to[i] = span.all;
  }
#endif
}

INLINE REAL element_of(const Span* spans, uint i) {
#if SPAN == 1
  return spans[i];
#else
  LANES_OF(REAL, SPAN) value;
  value.all = spans[i / SPAN];
  return value.lane[i % SPAN];
#endif
}

// Where tiles and blocks lie. Tiles are numbered row by row.

INLINE uint tiles_across(uint n) { return (n + TILE_N - 1) / TILE_N; }

INLINE Coord numbered_tile(uint number, uint n) {
  Coord tile;
  tile.row = number / tiles_across(n);
  tile.column = number % tiles_across(n);
  return tile;
}

// The first element that a tile computes.
INLINE Coord tile_origin(Coord tile, uint n) {
  Coord origin;
  origin.row = EDGES ? min(tile.row * TILE_M, max(n, (uint)TILE_M) - TILE_M) : tile.row * TILE_M;
  origin.column = EDGES ? min(tile.column * TILE_N, max(n, (uint)TILE_N) - TILE_N) : tile.column * TILE_N;
  return origin;
}

// The first vector of this item's block in the tiles of A and B. Its others follow ITEMS_M and ITEMS_N apart,
// so that neighbouring items read neighbouring vectors.
INLINE Coord item_block(void) {
  const uint item = get_local_id(0);
  Coord block;
  block.row = item / PATCH % ITEMS_M;
  block.column = item / (PATCH * ITEMS_M) * PATCH + item % PATCH;
  return block;
}

// Which of a tile's `count` rows or columns is in this lane of a vector in local memory.
INLINE uint index_in_tile(uint vector, uint lane, uint count) {
  return GATHERS ? vector + lane * (count / WIDTH) : vector * WIDTH + lane;
}

// From global to local memory.

// The vector that begins at an element of a matrix. If it is gathered, its lanes lie `stride` apart. Beyond a
// tiny matrix any element will do: its products are zero, or are not stored.
INLINE V fetch(const __global REAL* matrix, uint at, uint stride, uint n) {
#if GATHERS
  Lanes value;
  FOR(i, WIDTH) value.lane[i] = matrix[TINY ? min(at + i * stride, n * n - 1) : at + i * stride];
  return value.all;
#else
  return *(const __global V*)(matrix + (TINY ? min(at, n * n - WIDTH) : at));
#endif
}

// A tile's vectors are striped over the items. This is the number of the one in this item's i-th fetch.
INLINE uint vector_of_fetch(uint i) { return (uint)get_local_id(0) + i * GROUP; }
INLINE bool has_fetch(uint i, uint vectors) { return vectors % GROUP == 0 || vector_of_fetch(i) < vectors; }

// Where it begins in the tile's part of the matrix, if `across` vectors begin in each row.
INLINE Coord coord_of_fetch(uint i, uint across) {
  Coord coord;
  coord.row = vector_of_fetch(i) / across;
  coord.column = vector_of_fetch(i) % across * FETCH;
  return coord;
}

INLINE void fetch_a(V* next, const __global REAL* a, Coord origin, uint k, uint n) {
  FOR(i, A_FETCHES) {
    const Coord from = coord_of_fetch(i, TILE_K / FETCH);
    const uint at = (origin.row + from.row) * n + (k + from.column);
    if (has_fetch(i, A_VECTORS)) next[i] = fetch(a, at, TILE_M / WIDTH * n, n);
  }
}

INLINE void fetch_b(V* next, const __global REAL* b, Coord origin, uint k, uint n) {
  FOR(i, B_FETCHES) {
    const Coord from = coord_of_fetch(i, TILE_N / WIDTH);
    const uint at = (k + from.row) * n + (origin.column + from.column);
    if (has_fetch(i, B_VECTORS)) next[i] = fetch(b, at, TILE_N / WIDTH, n);
  }
}

INLINE void store_a(LOCAL ATile* tiles, uint buffer, const V* next) {
  FOR(i, A_FETCHES) {
    const Coord from = coord_of_fetch(i, TILE_K / FETCH);
    if (!has_fetch(i, A_VECTORS)) continue;
#if GATHERS
    tiles[buffer][from.column][from.row] = next[i];
#else
    FOR(j, WIDTH) ((LOCAL REAL*)tiles[buffer][from.column + j])[from.row] = lane_of(next[i], j);
#endif
  }
}

// Rows from `depth` on become zeros.
INLINE void store_b(LOCAL BTile* tiles, uint buffer, const V* next, uint depth) {
  FOR(i, B_FETCHES) {
    const Coord from = coord_of_fetch(i, TILE_N / WIDTH);
    if (!has_fetch(i, B_VECTORS)) continue;
    tiles[buffer][from.row][from.column / FETCH] =
        depth == TILE_K || from.row < depth ? next[i] : SPLAT(V, 0);
  }
}

// From local memory to the accumulators. A fragment is what a block needs of A or B for one k.

INLINE void load_fragments(REAL* a_fragment, Span* b_fragment, LOCAL ATile* a_tiles, LOCAL BTile* b_tiles,
                           uint buffer, uint k) {
  const Coord block = item_block();
  FOR(j, ITEM_N / WIDTH)
    split_spans(b_fragment + j * (WIDTH / SPAN), b_tiles[buffer][k][j * ITEMS_N + block.column]);
  FOR(i, ITEM_M / WIDTH) split_lanes(a_fragment + i * WIDTH, a_tiles[buffer][k][i * ITEMS_M + block.row]);
}

// In serpentine order, so that each multiplication shares an operand with the one before.
INLINE void outer_product(Span acc[ITEM_M][SPANS], const REAL* a_fragment, const Span* b_fragment) {
  FOR(i, ITEM_M)
    FOR(step, SPANS) {
      const uint j = i % 2 == 1 ? step : SPANS - 1 - step;
      acc[i][j] = mad(SPLAT(Span, a_fragment[i]), b_fragment[j], acc[i][j]);
    }
}

// The epilogue: from the accumulators to global memory.

// Whether a tile stores a row or column that it has computed. Its own begin at `first`.
INLINE bool is_own(uint index, uint first, uint n) {
  if (TINY) return index >= first && index < n;
  return EDGES ? index >= first : true;
}

// Stores row `i` of this item's block. One element at a time: vector stores would tie the accumulators to
// registers whose banks clash with the fragments'.
INLINE void store_row(__global REAL* c, const REAL* results, uint i, Coord tile, uint n) {
  const Coord origin = tile_origin(tile, n), block = item_block();
  const uint row = origin.row + index_in_tile(i / WIDTH * ITEMS_M + block.row, i % WIDTH, TILE_M);
  FOR(j, ITEM_N / WIDTH) {
    const uint first_column = origin.column + index_in_tile(j * ITEMS_N + block.column, 0, TILE_N);
    __global REAL* at = c + (row * n + first_column);
    FOR(lane, WIDTH) {
      const uint offset = index_in_tile(0, lane, TILE_N);
      if (is_own(row, tile.row * TILE_M, n) && is_own(first_column + offset, tile.column * TILE_N, n)) {
        at[offset] = results[j * WIDTH + lane];
      }
    }
  }
}

// Where row `i` of this item's block begins in a split-K partial. Its elements lie GROUP apart, so accesses
// coalesce.
INLINE size_t row_in_partial(uint partial, uint i) {
  return (size_t)partial * (TILE_M * TILE_N) + get_local_id(0) + i * (ITEM_N * GROUP);
}

// The groups are numbered row by row too, and a launch has the rows from `first_group_row` on. The first
// `whole_tiles` compute a tile each, and the next `partial_count` a split-K partial each.
__kernel SUB_GROUP_SIZE GROUP_SIZE(GROUP, 1) void gemm(__global REAL* restrict c,
                                                       const __global REAL* restrict a,
                                                       const __global REAL* restrict b, uint n,
                                                       uint first_group_row, __global REAL* restrict partials,
                                                       uint whole_tiles, uint partial_count) {
  __local ATile a_tiles[2];
  __local BTile b_tiles[2];

  Coord tile;
  tile.row = first_group_row + get_group_id(1);
  tile.column = get_group_id(0);
  const uint group = tile.row * tiles_across(n) + tile.column;
  const uint partial = group - whole_tiles;
  const bool is_split = SPLIT > 1 && group >= whole_tiles;
  // These count k as if the first k-tile were as deep as the others, and so are too high by `missing`.
  const uint missing = EDGES ? TILE_K - 1 - (n - 1) % TILE_K : 0;
  uint begin = 0, end = n;
  if (is_split) {
    if (partial >= partial_count) return;
    const uint k_tiles = (n + missing) / TILE_K;
    tile = numbered_tile(whole_tiles + partial / SPLIT, n);
    begin = partial % SPLIT * k_tiles / SPLIT * TILE_K;
    end = (partial % SPLIT + 1) * k_tiles / SPLIT * TILE_K;
  }
  const Coord origin = tile_origin(tile, n);

  V a_next[A_FETCHES];
  V b_next[B_FETCHES];
  REAL a_fragment[2][ITEM_M];
  Span b_fragment[2][SPANS];
  Span acc[ITEM_M][SPANS];
  FOR(i, ITEM_M)
    FOR(j, SPANS) acc[i][j] = SPLAT(Span, 0);

  // Prologue.
  const uint first = begin == 0 ? 0 : begin - missing;
  fetch_a(a_next, a, origin, first, n);
  fetch_b(b_next, b, origin, first, n);
  store_a(a_tiles, 0, a_next);
  store_b(b_tiles, 0, b_next, begin == 0 ? TILE_K - missing : TILE_K);
  // Past the end, tiles are fetched that nobody needs. A branch around the loads would split the main loop,
  // and cost a hundred registers.
  const uint second = min(begin + TILE_K - missing, n - TILE_K);
  fetch_a(a_next, a, origin, second, n);
  fetch_b(b_next, b, origin, second, n);
  barrier(CLK_LOCAL_MEM_FENCE);
  load_fragments(a_fragment[0], b_fragment[0], a_tiles, b_tiles, 0, 0);

  // The main loop is software-pipelined. Each k-step loads the fragments of the next before it multiplies its
  // own, across the barrier too. A fetch comes a whole iteration before its store; within one iteration,
  // compilers would move it down to there.
  uint buffer = 0;
#pragma unroll 1
  for (uint first_k = begin; first_k < end; first_k += TILE_K) {
    const uint later = min(first_k + 2 * TILE_K - missing, n - TILE_K);
    FOR(k, TILE_K) {
      if (k == A_STEP) {
        store_a(a_tiles, buffer ^ 1, a_next);
        fetch_a(a_next, a, origin, later, n);
      }
      if (k == TILE_K - 1) continue;
      load_fragments(a_fragment[(k + 1) % 2], b_fragment[(k + 1) % 2], a_tiles, b_tiles, buffer, k + 1);
      outer_product(acc, a_fragment[k % 2], b_fragment[k % 2]);
    }
    buffer ^= 1;
    store_b(b_tiles, buffer, b_next, TILE_K);
    fetch_b(b_next, b, origin, later, n);
    barrier(CLK_LOCAL_MEM_FENCE);
    load_fragments(a_fragment[0], b_fragment[0], a_tiles, b_tiles, buffer, 0);
    outer_product(acc, a_fragment[1], b_fragment[1]);
  }

  // Epilogue.
  if (is_split) {
    FOR(i, ITEM_M)
      FOR(j, ITEM_N) partials[row_in_partial(partial, i) + j * GROUP] = element_of(acc[i], j);
  } else {
    FOR(i, ITEM_M) {
      REAL results[ITEM_N];
      FOR(j, ITEM_N) results[j] = element_of(acc[i], j);
      store_row(c, results, i, tile, n);
    }
  }
}

#if SPLIT > 1
// The split-K reduction. Group (x, y) finishes row y of every block in the x-th tile that is split. It adds
// in a fixed order, so that every launch gives the same bits.
__kernel GROUP_SIZE(GROUP, 1) void add_shares(__global REAL* restrict c,
                                              const __global REAL* restrict partials, uint n,
                                              uint whole_tiles) {
  const uint split_tile = get_group_id(0), i = get_group_id(1);
  REAL results[ITEM_N];
  FOR(j, ITEM_N) results[j] = 0;
#pragma unroll 4
  for (uint partial = 0; partial < SPLIT; ++partial) {
    const __global REAL* from = partials + row_in_partial(split_tile * SPLIT + partial, i);
    FOR(j, ITEM_N) results[j] += from[j * GROUP];
  }
  store_row(c, results, i, numbered_tile(whole_tiles + split_tile, n), n);
}
#endif
