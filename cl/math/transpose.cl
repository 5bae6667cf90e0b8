// Transposes an n x n matrix through local memory, so that reads and writes both coalesce.
//
// REAL   float or double
// TILE   side of the square that one work-group moves
// WIDTH  elements in one access; divides TILE and n
// ROWS   work-items along y; at most TILE
// ORDER  1 if neighbouring groups read whole rows between them, 2 if they write whole rows
// EDGES  1 if n is not a multiple of TILE

typedef VECTOR(REAL, WIDTH) V;
#define VECTORS (TILE / WIDTH)

// Rows are rotated against each other, which puts the elements of a column in different banks.
#define IN_TILE(row, column) tile[row][((column) / WIDTH + (row) / WIDTH) % VECTORS]
#define ITEM_ROWS ((TILE + ROWS - 1) / ROWS)

typedef LOCAL V (*Tile)[VECTORS];

// The remainders change nothing, but tell the compiler the range.
INLINE uint own_column(void) { return (uint)get_local_id(0) % VECTORS * WIDTH; }
INLINE uint own_row(uint i) { return (uint)get_local_id(1) % ROWS + i * ROWS; }
// Whether an item's i-th vector lies in a tile of which the matrix has this many rows and columns.
INLINE bool moves(uint i, uint rows, uint columns) { return own_row(i) < rows && own_column() < columns; }

// From the tile's corner in the matrix.
INLINE size_t vector_index(uint i, uint n) {
  return own_row(0) * (n / WIDTH) + own_column() / WIDTH + i * (size_t)(ROWS * (n / WIDTH));
}

INLINE void load_tile(Tile tile, const __global V* corner, uint n, uint rows, uint columns) {
  FOR(i, ITEM_ROWS)
    if (moves(i, rows, columns)) IN_TILE(own_row(i), own_column()) = corner[vector_index(i, n)];
}

INLINE void store_transposed(__global V* corner, Tile tile, uint n, uint rows, uint columns) {
  FOR(i, ITEM_ROWS) {
    if (!moves(i, rows, columns)) continue;
    LANES_OF(REAL, WIDTH) column;
    FOR(j, WIDTH) column.lane[j] = ((LOCAL REAL*)&IN_TILE(own_column() + j, own_row(i)))[own_row(i) % WIDTH];
    corner[vector_index(i, n)] = column.all;
  }
}

// In a whole tile nothing is tested. Where n is odd and an access is one element, the tests would otherwise
// take longer than the memory.
__kernel GROUP_SIZE(VECTORS, ROWS) void transpose(__global V* restrict to, const __global V* restrict from,
                                                  uint n) {
  __local V tile[TILE][VECTORS];
  const uint left = get_group_id(ORDER - 1) * TILE;
  const uint top = get_group_id(2 - ORDER) * TILE;
  const uint rows = min(n - top, (uint)TILE);
  const uint columns = min(n - left, (uint)TILE);
  const bool is_whole = !EDGES || min(rows, columns) == TILE;
  const __global V* corner = from + (size_t)top * (n / WIDTH) + left / WIDTH;
  __global V* new_corner = to + (size_t)left * (n / WIDTH) + top / WIDTH;

  if (is_whole) {
    load_tile(tile, corner, n, TILE, TILE);
  } else {
    load_tile(tile, corner, n, rows, columns);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (is_whole) {
    store_transposed(new_corner, tile, n, TILE, TILE);
  } else {
    store_transposed(new_corner, tile, n, columns, rows);
  }
}
