// The tile scheduler of the GEMMs. A work tile is a tile of C and a range of k. With split-K each tile has
// SPLIT of them, whose partials go to SPLIT matrices of m x n, for split_k.cl to add.

// Tile rasterisation: tiles of C are numbered down the columns of bands of this height, so that those in
// flight share their operands in the L2 cache.
#define BAND 16

typedef struct {
  uint m, n;
  uint k_tiles;  // At least SPLIT.
} GemmShape;

typedef struct {
  uint row, column;  // Its first element.
  uint partial;
  uint first_k_tile, k_tiles;
} WorkTile;

INLINE uint tiles_down(GemmShape shape) { return (shape.m + TILE_M - 1) / TILE_M; }
INLINE uint tiles_across(GemmShape shape) { return (shape.n + TILE_N - 1) / TILE_N; }
INLINE uint work_tiles(GemmShape shape) { return tiles_down(shape) * tiles_across(shape) * SPLIT; }

INLINE WorkTile work_tile(uint number, GemmShape shape) {
  const uint tiles = tiles_down(shape) * tiles_across(shape);
  const uint tile = SPLIT > 1 ? number % tiles : number;
  const uint band_top = tile / (BAND * tiles_across(shape)) * BAND;
  const uint height = min(tiles_down(shape) - band_top, (uint)BAND);
  const uint in_band = tile - band_top * tiles_across(shape);
  WorkTile work;
  work.row = (band_top + in_band % height) * TILE_M;
  work.column = in_band / height * TILE_N;
  work.partial = SPLIT > 1 ? number / tiles : 0;
  work.first_k_tile = work.partial * shape.k_tiles / SPLIT;
  work.k_tiles = (work.partial + 1) * shape.k_tiles / SPLIT - work.first_k_tile;
  return work;
}

// The matrix that a work tile's results go to.
INLINE __global ACC* results_of(__global ACC* c, WorkTile work, GemmShape shape) {
  return c + (size_t)work.partial * shape.m * shape.n;
}
