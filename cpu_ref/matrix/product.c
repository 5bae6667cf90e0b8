#include "product.h"

#include <string.h>

#include "../extent.h"
#include "../half.h"
#include "../vectorized.h"

// A task makes a square block of C, a strip of sums at a time.
enum { side = 64, strip_rows = 4, strip_columns = 16 };

static inline void convert(double* to, const void* matrix, enum RefOperand type, size_t at, size_t count) {
  switch (type) {
    case ref_fp16:
      for (size_t i = 0; i < count; ++i) to[i] = from_half(((const uint16_t*)matrix)[at + i]);
      break;
    case ref_bf16:
      for (size_t i = 0; i < count; ++i)
        to[i] = float_of_bits((uint32_t)((const uint16_t*)matrix)[at + i] << 16);
      break;
    case ref_tf32:
      for (size_t i = 0; i < count; ++i) to[i] = ((const float*)matrix)[at + i];
      break;
    case ref_fp64:
      for (size_t i = 0; i < count; ++i) to[i] = ((const double*)matrix)[at + i];
      break;
    case ref_int8:
      for (size_t i = 0; i < count; ++i) to[i] = ((const int8_t*)matrix)[at + i];
      break;
    case ref_fp8:
      for (size_t i = 0; i < count; ++i) {
        // The same bits, moved into a half, have an exponent that is smaller by 8.
        const uint8_t bits = ((const uint8_t*)matrix)[at + i];
        to[i] = 256 * from_half((uint16_t)((bits & 0x80) << 8 | (bits & 0x7F) << 7));
      }
  }
}

/// Converts a square of a matrix, and fills what lies outside the matrix with zeros.
REF_VECTORIZED static void unpack(double square[side][side], const void* matrix,
                                  const struct RefProduct* product, size_t rows, size_t top, size_t first_k) {
  const size_t height = smaller(side, rows - top);
  const size_t depth = smaller(side, product->k - first_k);
  if (height < side || depth < side) memset(square, 0, sizeof(double[side][side]));
  for (size_t row = 0; row < height; ++row)
    convert(square[row], matrix, product->type, (top + row) * product->stride + first_k, depth);
}

REF_VECTORIZED static void transpose(double to[restrict side][side], double from[restrict side][side]) {
  for (size_t i = 0; i < side; ++i) {
    for (size_t j = 0; j < side; ++j) to[i][j] = from[j][i];
  }
}

REF_VECTORIZED static void add_products(double sums[side][side], double a[side][side], double b[side][side]) {
  for (size_t top = 0; top < side; top += strip_rows) {
    for (size_t left = 0; left < side; left += strip_columns) {
      double strip[strip_rows][strip_columns] = {{0}};
      for (size_t k = 0; k < side; ++k) {
#pragma GCC unroll 4
        for (size_t i = 0; i < strip_rows; ++i) {
#pragma omp simd
          for (size_t j = 0; j < strip_columns; ++j) strip[i][j] += a[top + i][k] * b[k][left + j];
        }
      }
      for (size_t i = 0; i < strip_rows; ++i) {
        for (size_t j = 0; j < strip_columns; ++j) sums[top + i][left + j] += strip[i][j];
      }
    }
  }
}

static void store(void* c, enum RefOperand type, size_t at, double sum) {
  if (type == ref_fp64) {
    ((double*)c)[at] = sum;
  } else if (type == ref_int8) {
    ((int32_t*)c)[at] = (int32_t)sum;
  } else {
    ((float*)c)[at] = (float)sum;
  }
}

// Blocks in a task's row and column. Each square that is unpacked serves this many.
enum { blocks = 3, task_side = blocks * side };

static void make_task(void* c, const struct RefProduct* product, double factor, size_t top, size_t left) {
  const size_t rows = smaller(task_side, product->m - top);
  const size_t columns = smaller(task_side, product->n - left);
  double sums[blocks][blocks][side][side] = {{{{0}}}};
  _Alignas(64) double a[side][side];
  _Alignas(64) double b[blocks][side][side];
  for (size_t k = 0; k < product->k; k += side) {
    for (size_t j = 0; j * side < columns; ++j) {
      unpack(a, product->b, product, product->n, left + j * side, k);
      transpose(b[j], a);
    }
    for (size_t i = 0; i * side < rows; ++i) {
      unpack(a, product->a, product, product->m, top + i * side, k);
      for (size_t j = 0; j * side < columns; ++j) add_products(sums[i][j], a, b[j]);
    }
  }
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < columns; ++j) {
      store(c, product->type, (top + i) * product->n + left + j,
            factor * sums[i / side][j / side][i % side][j % side]);
    }
  }
}

void ref_matrix_product(void* c, struct RefProduct product, double factor) {
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (size_t top = 0; top < product.m; top += task_side) {
    for (size_t left = 0; left < product.n; left += task_side) make_task(c, &product, factor, top, left);
  }
}
