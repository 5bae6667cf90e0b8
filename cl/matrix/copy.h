// Copies a tile from global to local memory in two halves, between which the work-group computes. With
// ASYNC_COPY the family's asynchronous copies do it, and several tiles may be under way. Otherwise one tile
// waits in registers, which are `staged`.
//
// A tile's rows are `width` vectors long in global memory. A family with OWN_STORES does not keep vectors as
// they are. It has a `store_vector` of its own, and a layout that repeats every LAYOUT_ROWS rows.
//
// MOST_COPIES  the ITEM_COPIES of the kernel's largest tile. Loops with a constant count are unrolled even by
//              a compiler that optimises a function before it inlines it

#ifndef OWN_STORES
#define WIDENING 1
#define LAYOUT_ROWS 8
INLINE void store_vector(LOCAL uint4* rows, uint width, uint row, uint vector, uint4 value) {
  rows[vector_index(width, row, vector)] = value;
}
#endif

// The vectors that one work-item copies.
#define ITEM_COPIES(rows, width) (((rows) * (width) + GROUP - 1) / GROUP)

// The rows of a matrix from `first` on. Those beyond the matrix repeat its last, and the kernel must drop
// their results.
typedef struct {
  uint first;
  uint last;    // Of the matrix.
  uint stride;  // In vectors.
} SourceRows;

// A tile's vectors are striped over the items. For an item's `i`th, the rows of whole repetitions of the
// layout are counted apart from the vectors that follow them, so that its copies differ by constants.
INLINE uint rows_before(uint i, uint width) { return i * GROUP / (LAYOUT_ROWS * width) * LAYOUT_ROWS; }
INLINE uint vectors_on(uint i, uint width) { return i * GROUP % (LAYOUT_ROWS * width) + item_id(); }

INLINE bool has_copy(uint i, uint rows, uint width) {
  return (i + 1) * GROUP <= rows * width || i * GROUP + item_id() < rows * width;
}

INLINE uint source_index(uint i, SourceRows source, uint width) {
  const uint column = vectors_on(i, width) % width;
  const uint own = (source.first + vectors_on(i, width) / width) * source.stride + column;
  return min(own + rows_before(i, width) * source.stride, source.last * source.stride + column);
}

// Begins an item's copies from `first` to before `end`. A tile that is not `needed` must still be one that
// may be read: a branch around loads into registers would split the caller's loop.
INLINE void begin_copies(LOCAL uint4* tile, uint4* staged, uint rows, uint width,
                         const __global uint4* matrix, SourceRows source, bool needed, int first, int end) {
  FOR(i, MOST_COPIES) {
    if (i >= ITEM_COPIES(rows, width) || (int)i < first || (int)i >= end) continue;
    const __global uint4* from = matrix + source_index(i, source, width);
#ifdef ASYNC_COPY
    LOCAL uint4* to = tile + vector_index(width, vectors_on(i, width) / width, vectors_on(i, width) % width);
    copy_async(to + TILE_VECTORS(rows_before(i, width), width), from, needed && has_copy(i, rows, width));
#else
    if (has_copy(i, rows, width)) staged[i] = *from;
#endif
  }
}

INLINE void begin_copy(LOCAL uint4* tile, uint4* staged, uint rows, uint width, const __global uint4* matrix,
                       SourceRows source, bool needed) {
  begin_copies(tile, staged, rows, width, matrix, source, needed, 0, MOST_COPIES);
}

INLINE void end_copy(LOCAL uint4* tile, const uint4* staged, uint rows, uint width) {
#ifndef ASYNC_COPY
  FOR(i, MOST_COPIES) {
    if (i >= ITEM_COPIES(rows, width)) continue;
    if (!has_copy(i, rows, width)) continue;
    store_vector(tile + TILE_VECTORS(rows_before(i, width), width * WIDENING), width,
                 vectors_on(i, width) / width, vectors_on(i, width) % width, staged[i]);
  }
#endif
}

// COMMIT_COPIES closes a group of copies that have begun. AWAIT_COPIES waits for an item's groups, but for
// the `pending` latest. The tiles may be read after `end_copy`, that wait and a barrier.
//
// BARRIER_AND_COPY begins the next copies at that barrier. Compilers move loads into registers down to where
// they are needed, unless a family's COMMIT_COPIES or the barrier is in the way.
#ifdef COMMIT_COPIES
#define BARRIER_AND_COPY(begin) \
  barrier(CLK_LOCAL_MEM_FENCE); \
  begin;                        \
  COMMIT_COPIES()
#else
#define COMMIT_COPIES() (void)0
#define BARRIER_AND_COPY(begin) \
  begin;                        \
  barrier(CLK_LOCAL_MEM_FENCE)
#endif
#ifndef ASYNC_COPY
#define AWAIT_COPIES(pending)
#endif
