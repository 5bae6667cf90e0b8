// The body of gemm.c for one element type T.

REF_VECTORIZED static void NAMED(oracle_block)(T* c, const T* a, const T* b, size_t n, size_t rows,
                                               size_t columns) {
  double sum[oracle_rows][oracle_columns] = {{0}};
  for (size_t k = 0; k < n; ++k) {
    for (size_t i = 0; i < rows; ++i) {
      for (size_t j = 0; j < columns; ++j) sum[i][j] += (double)a[i * n + k] * (double)b[k * n + j];
    }
  }
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j) c[i * n + j] = (T)sum[i][j];
  }
}

void NAMED(ref_gemm)(T* c, const T* a, const T* b, size_t n) {
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (size_t j = 0; j < n; j += oracle_columns) {
    for (size_t i = 0; i < n; i += oracle_rows) {
      NAMED(oracle_block)(c + i * n + j, a + i * n, b + j, n, smaller(oracle_rows, n - i),
                          smaller(oracle_columns, n - j));
    }
  }
}

#define PANEL (panel_bytes / sizeof(T))

// Adds the product of a packed strip of A and a packed panel of B to C, or starts C with it.
static inline __attribute__((always_inline)) void NAMED(multiply_panel)(T* c, size_t n, size_t rows,
                                                                        size_t columns,
                                                                        const T (*strip)[slab_depth],
                                                                        const T (*panel)[PANEL], size_t depth,
                                                                        int start) {
  T sum[panel_rows][PANEL] = {{0}};
  for (size_t k = 0; k < depth; ++k) {
#pragma GCC unroll 6
    for (size_t i = 0; i < panel_rows; ++i) {
#pragma omp simd
      for (size_t j = 0; j < PANEL; ++j) sum[i][j] = FMA(strip[i][k], panel[k][j], sum[i][j]);
    }
  }
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j) c[i * n + j] = start ? sum[i][j] : c[i * n + j] + sum[i][j];
  }
}

REF_VECTORIZED static void NAMED(tuned_block)(T* c, const T* a, const T* b, size_t n, size_t rows,
                                              size_t columns) {
  _Alignas(64) T slab[slab_panels][slab_depth][PANEL];
  _Alignas(64) T strip[panel_rows][slab_depth];
  for (size_t first_k = 0; first_k < n; first_k += slab_depth) {
    const size_t depth = smaller(slab_depth, n - first_k);
    for (size_t k = 0; k < depth; ++k) {
      const T* from = b + (first_k + k) * n;
      for (size_t first = 0; first < columns; first += PANEL) {
        for (size_t j = 0; j < PANEL; ++j) {
          slab[first / PANEL][k][j] = first + j < columns ? from[first + j] : 0;
        }
      }
    }
    for (size_t row = 0; row < rows; row += panel_rows) {
      for (size_t i = 0; i < panel_rows; ++i) {
        const T* from = a + smaller(row + i, rows - 1) * n + first_k;
        for (size_t k = 0; k < depth; ++k) strip[i][k] = from[k];
      }
      for (size_t column = 0; column < columns; column += PANEL) {
        NAMED(multiply_panel)(c + row * n + column, n, smaller(panel_rows, rows - row),
                              smaller(PANEL, columns - column), (const T(*)[slab_depth])strip,
                              (const T(*)[PANEL])slab[column / PANEL], depth, first_k == 0);
      }
    }
  }
}

void NAMED(ref_gemm_tuned)(T* c, const T* a, const T* b, size_t n) {
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (size_t j = 0; j < n; j += slab_panels * PANEL) {
    for (size_t i = 0; i < n; i += task_rows) {
      NAMED(tuned_block)(c + i * n + j, a + i * n, b + j, n, smaller(task_rows, n - i),
                         smaller(slab_panels * PANEL, n - j));
    }
  }
}

#undef PANEL
#undef NAMED
#undef FMA
#undef T
