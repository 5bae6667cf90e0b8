// C = A * B as a textbook has it: one element a work-item, straight from global memory.
//
// REAL  float or double
// SIDE  side of the square work-group

__kernel GROUP_SIZE(SIDE, SIDE) void gemm_naive(__global REAL* c, const __global REAL* a,
                                                const __global REAL* b, uint n, uint first_tile_row) {
  const size_t row = first_tile_row * SIDE + get_global_id(1);
  const size_t column = get_global_id(0);
  if (row >= n || column >= n) return;
  REAL sum = 0;
  for (size_t k = 0; k < n; ++k) sum = mad(a[row * n + k], b[k * n + column], sum);
  c[row * n + column] = sum;
}
