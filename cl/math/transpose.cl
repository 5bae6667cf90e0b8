// Transposes an n x n matrix through local memory, so that reads and writes both coalesce.
//
// REAL   float or double
// TILE   side of the square that one work-group moves; TILE * ROWS <= work-group limit
// ROWS   work-items along y; divides TILE
// EDGES  1 if n is not a multiple of TILE

#define WITHIN(i) (EDGES ? min(i, n - 1) : (i))

__kernel GROUP_SIZE(TILE, ROWS) void transpose(__global REAL* restrict to, const __global REAL* restrict from,
                                               uint n) {
  // The spare column puts the elements of a column in different banks.
  __local REAL tile[TILE][TILE + 1];
  const uint x = get_local_id(0);
  const uint y = get_local_id(1);
  // Neighbouring groups write neighbouring tiles: memory minds scattered writes more than scattered reads.
  const uint left = get_group_id(0) * TILE;
  const uint top = get_group_id(1) * TILE;

  FOR(i, TILE / ROWS) tile[y + i * ROWS][x] = from[(size_t)WITHIN(left + y + i * ROWS) * n + WITHIN(top + x)];
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR(i, TILE / ROWS) {
    const uint row = top + y + i * ROWS;
    if (!EDGES || (row < n && left + x < n)) to[(size_t)row * n + left + x] = tile[x][y + i * ROWS];
  }
}
