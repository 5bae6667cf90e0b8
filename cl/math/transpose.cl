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
// Whether an item's i-th row, y, lies in the tile, and its vector in the matrix.
#define MOVES(i, row, column) (((i + 1) * ROWS <= TILE || y < TILE) && (!EDGES || (row < n && column < n)))

__kernel GROUP_SIZE(VECTORS, ROWS) void transpose(__global REAL* restrict to,
                                                  const __global REAL* restrict from, uint n) {
  __local V tile[TILE][VECTORS];
  const uint x = get_local_id(0) * WIDTH;
  const uint left = get_group_id(ORDER - 1) * TILE;
  const uint top = get_group_id(2 - ORDER) * TILE;

  FOR(i, (TILE + ROWS - 1) / ROWS) {
    const uint y = get_local_id(1) + i * ROWS;
    if (!MOVES(i, top + y, left + x)) continue;
    IN_TILE(y, x) = *(const __global V*)(from + (size_t)(top + y) * n + left + x);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR(i, (TILE + ROWS - 1) / ROWS) {
    const uint y = get_local_id(1) + i * ROWS;
    if (!MOVES(i, left + y, top + x)) continue;
    LANES_OF(REAL, WIDTH) column;
    FOR(j, WIDTH) column.lane[j] = ((LOCAL REAL*)&IN_TILE(x + j, y))[y % WIDTH];
    *(__global V*)(to + (size_t)(left + y) * n + top + x) = column.all;
  }
}
