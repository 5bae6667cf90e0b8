// A mixed-radix Stockham FFT with stages of prime radix up to 13, on several rows or columns at once, and
// Bluestein's algorithm for other lengths.

#include "fft.h"

#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "../extent.h"
#include "../vectorized.h"

enum { lanes = 4, largest_radix = 13, shortest_shared = 1 << 16 };
typedef struct {
  double re[lanes];
  double im[lanes];
} Points;
typedef double Complex[2];

void ref_unit_root(double root[2], size_t k, size_t n) {
  // Whole quarter turns are taken out exactly, which leaves an angle of at most pi / 4.
  const size_t quarters = (8 * (k % n) + n) / (2 * n);
  const double angle = acos(0.0) * ((double)(4 * (k % n)) - (double)(quarters * n)) / (double)n;
  const double turn[4] = {cos(angle), -sin(angle), -cos(angle), sin(angle)};
  root[0] = turn[quarters % 4];
  root[1] = turn[(quarters + 1) % 4];
}

// The smallest radix that divides n, or 0.
static size_t radix_of(size_t n) {
  for (size_t radix = 2; radix <= largest_radix; ++radix) {
    if (n % radix == 0) return radix;
  }
  return 0;
}

// Whether n, which is not 0, has no prime factor above 13. Other lengths take several times as long.
static bool is_smooth(size_t n) {
  while (radix_of(n) != 0) n /= radix_of(n);
  return n == 1;
}

typedef struct {
  size_t n;
  size_t padded;    // The length that is transformed: n if that is smooth, and otherwise a power of two.
  Complex* roots;   // `padded` of them, once round the unit circle.
  Complex* chirp;   // Null unless n is padded.
  Complex* filter;  // The spectrum of the chirp's conjugate, divided by `padded`.
  size_t threads;   // That share each transform, if there are too few transforms to share.
} Tables;

// The indices from `begin` to before `end`.
typedef struct {
  size_t begin, end;
} Range;

// The part of `range` among the `count` indices from `first` on, relative to `first`.
static inline Range within(Range range, size_t first, size_t count) {
  return (Range){range.begin - smaller(first, range.begin), smaller(range.end - first, count)};
}

// Some butterflies of a Stockham stage. `stride` is the product of the earlier stages' radices.
REF_VECTORIZED static void radix2_stage(Points* to, const Points* from, size_t stride, Range range,
                                        const Tables* tables) {
  const size_t half = tables->padded / 2;
  for (size_t first = range.begin / stride * stride; first < range.end; first += stride) {
    const Range own = within(range, first, stride);
    for (size_t k = own.begin; k < own.end; ++k) {
      const double* twiddle = tables->roots[k * (half / stride)];
      const Points a = from[first + k];
      const Points b = from[first + k + half];
      Points* low = &to[2 * first + k];
      Points* high = low + stride;
#pragma omp simd
      for (int i = 0; i < lanes; ++i) {
        const double re = b.re[i] * twiddle[0] - b.im[i] * twiddle[1];
        const double im = b.re[i] * twiddle[1] + b.im[i] * twiddle[0];
        low->re[i] = a.re[i] + re, low->im[i] = a.im[i] + im;
        high->re[i] = a.re[i] - re, high->im[i] = a.im[i] - im;
      }
    }
  }
}

static inline void add_product(Points* sum, const Points* points, const double* factor) {
#pragma omp simd
  for (int i = 0; i < lanes; ++i) {
    sum->re[i] += points->re[i] * factor[0] - points->im[i] * factor[1];
    sum->im[i] += points->re[i] * factor[1] + points->im[i] * factor[0];
  }
}

// The same for any radix, with butterflies that follow the transform's definition.
REF_VECTORIZED static void any_stage(Points* to, const Points* from, size_t stride, size_t radix, Range range,
                                     const Tables* tables) {
  const size_t butterflies = tables->padded / radix;
  const double* matrix[largest_radix][largest_radix];
  for (size_t out = 0; out < radix; ++out) {
    for (size_t in = 0; in < radix; ++in) matrix[out][in] = tables->roots[out * in % radix * butterflies];
  }
  for (size_t first = range.begin / stride * stride; first < range.end; first += stride) {
    const Range own = within(range, first, stride);
    for (size_t k = own.begin; k < own.end; ++k) {
      Points twiddled[largest_radix];
      for (size_t in = 0; in < radix; ++in) {
        twiddled[in] = (Points){0};
        add_product(&twiddled[in], &from[first + k + in * butterflies],
                    tables->roots[in * k * (butterflies / stride)]);
      }
      for (size_t out = 0; out < radix; ++out) {
        Points sum = twiddled[0];
        for (size_t in = 1; in < radix; ++in) add_product(&sum, &twiddled[in], matrix[out][in]);
        to[radix * first + k + out * stride] = sum;
      }
    }
  }
}

static void share_of_stage(Points* to, const Points* from, size_t stride, size_t radix, size_t thread,
                           const Tables* tables) {
  const size_t butterflies = tables->padded / radix;
  const Range range = {butterflies * thread / tables->threads, butterflies * (thread + 1) / tables->threads};
  if (radix == 2) {
    radix2_stage(to, from, stride, range, tables);
  } else {
    any_stage(to, from, stride, radix, range, tables);
  }
}

// The stages go back and forth between the two arrays. Returns the one that holds the result.
static Points* all_stages(Points* from, Points* to, const Tables* tables) {
  for (size_t stride = 1; stride < tables->padded;) {
    const size_t radix = radix_of(tables->padded / stride);
    // Even a parallel region of one thread would count in a short transform.
    if (tables->threads == 1) {
      share_of_stage(to, from, stride, radix, 0, tables);
    } else {
#pragma omp parallel for schedule(static) num_threads(tables->threads)
      for (size_t thread = 0; thread < tables->threads; ++thread)
        share_of_stage(to, from, stride, radix, thread, tables);
    }
    stride *= radix;
    Points* const spare = from;
    from = to, to = spare;
  }
  return from;
}

// Multiplies each point by its factor. `sign` is -1 to take the product's conjugate.
static void multiply(Points* points, Complex* factors, size_t count, double sign) {
  for (size_t k = 0; k < count; ++k) {
    const Points p = points[k];
    for (int i = 0; i < lanes; ++i) {
      points[k].re[i] = p.re[i] * factors[k][0] - p.im[i] * factors[k][1];
      points[k].im[i] = sign * (p.re[i] * factors[k][1] + p.im[i] * factors[k][0]);
    }
  }
}

// `points` has room for twice the padded length.
static Points* forward(Points* points, const Tables* tables) {
  Points* const other = points + tables->padded;
  if (tables->chirp == NULL) return all_stages(points, other, tables);
  multiply(points, tables->chirp, tables->n, 1);
  memset(points + tables->n, 0, (tables->padded - tables->n) * sizeof *points);
  Points* result = all_stages(points, other, tables);
  // The inverse transform is the forward one between two conjugations.
  multiply(result, tables->filter, tables->padded, -1);
  result = all_stages(result, result == points ? other : points, tables);
  for (size_t k = 0; k < tables->n; ++k) {
    for (int i = 0; i < lanes; ++i) result[k].im[i] = -result[k].im[i];
  }
  multiply(result, tables->chirp, tables->n, 1);
  return result;
}

// All of the tables' memory begins at `roots`, which is null if there was none.
static Tables make_tables(size_t n, size_t threads) {
  const bool direct = is_smooth(n);
  Tables tables = {.n = n, .padded = direct ? n : 1, .threads = threads};
  while (!direct && tables.padded < 2 * n - 1) tables.padded *= 2;
  tables.roots = malloc((tables.padded + (direct ? 0 : n + tables.padded)) * sizeof(Complex));
  if (tables.roots == NULL) return tables;
#pragma omp parallel for schedule(static) num_threads(threads)
  for (size_t k = 0; k < tables.padded; ++k) ref_unit_root(tables.roots[k], k, tables.padded);
  if (direct) return tables;

  Points* points = calloc(2 * tables.padded, sizeof *points);
  if (points == NULL) {
    free(tables.roots);
    return (Tables){0};
  }
  tables.chirp = tables.roots + tables.padded;
  tables.filter = tables.chirp + n;
#pragma omp parallel for schedule(static) num_threads(threads)
  for (size_t k = 0; k < n; ++k) {
    ref_unit_root(tables.chirp[k], k * k, 2 * n);
    points[k].re[0] = tables.chirp[k][0] / (double)tables.padded;
    points[k].im[0] = -tables.chirp[k][1] / (double)tables.padded;
    points[(tables.padded - k) % tables.padded] = points[k];
  }
  const Points* spectrum = all_stages(points, points + tables.padded, &tables);
  for (size_t k = 0; k < tables.padded; ++k) {
    tables.filter[k][0] = spectrum[k].re[0], tables.filter[k][1] = spectrum[k].im[0];
  }
  free(points);
  return tables;
}

// An array as a set of lines. Steps count points.
typedef struct {
  void* data;
  bool fp64;
  bool real;
  size_t stored;  // Points of a line. The rest are the conjugates of their mirror images.
  size_t line_step;
  size_t point_step;
} Lines;

static inline double number_at(Lines lines, size_t at) {
  return lines.fp64 ? ((double*)lines.data)[at] : ((float*)lines.data)[at];
}

static inline void set_number(Lines lines, size_t at, double value) {
  if (lines.fp64) {
    ((double*)lines.data)[at] = value;
  } else {
    ((float*)lines.data)[at] = (float)value;
  }
}

// `sign` is -1 to conjugate.
static void load(Points* points, size_t n, Lines from, size_t first, size_t last, double sign) {
  for (size_t k = 0; k < n; ++k) {
    const bool mirrored = k >= from.stored;
    for (size_t i = 0; i < lanes; ++i) {
      const size_t at = smaller(first + i, last) * from.line_step + (mirrored ? n - k : k) * from.point_step;
      points[k].re[i] = number_at(from, from.real ? at : 2 * at);
      points[k].im[i] = from.real ? 0 : (mirrored ? -sign : sign) * number_at(from, 2 * at + 1);
    }
  }
}

static void store(Lines to, const Points* points, size_t first, size_t last, double sign) {
  for (size_t k = 0; k < to.stored; ++k) {
    for (size_t i = 0; first + i <= last; ++i) {
      const size_t at = (first + i) * to.line_step + k * to.point_step;
      set_number(to, to.real ? at : 2 * at, points[k].re[i]);
      if (!to.real) set_number(to, 2 * at + 1, sign * points[k].im[i]);
    }
  }
}

struct RefFftPlan {
  RefFft fft;
  Tables tables;
  size_t threads;
  char* memory;      // Holds the points.
  Points* points;    // Twice the padded length for each thread.
  Complex* halfway;  // Between the rows and the columns of a plane.
};

static void transform_lines(Lines to, Lines from, size_t count, const RefFftPlan* plan) {
  const double sign = plan->fft.inverse ? -1 : 1;
#pragma omp parallel for schedule(static) num_threads(plan->threads) if (plan->threads > 1)
  for (size_t first = 0; first < count; first += lanes) {
    Points* points = plan->points + 2 * plan->tables.padded * omp_get_thread_num();
    const size_t last = smaller(first + lanes, count) - 1;
    load(points, plan->fft.n, from, first, last, sign);
    store(to, forward(points, &plan->tables), first, last, sign);
  }
}

static Lines columns_of(Lines rows, size_t n) {
  return (Lines){rows.data, rows.fp64, false, n, 1, rows.line_step};
}

RefFftPlan* ref_fft_plan(RefFft fft, int threads) {
  RefFftPlan* plan = malloc(sizeof *plan);
  if (plan == NULL) return NULL;
  const size_t transforms = (fft.rows + lanes - 1) / lanes;
  const bool shares_each = fft.n >= shortest_shared && 2 * transforms <= (size_t)threads;
  *plan = (RefFftPlan){.fft = fft,
                       .tables = make_tables(fft.n, shares_each ? threads : 1),
                       .threads = shares_each ? 1 : smaller(threads, transforms)};
  if (plan->tables.roots != NULL) {
    // One more leaves room to align them; not every C library has aligned_alloc.
    plan->memory = malloc((plan->threads * 2 * plan->tables.padded + 1) * sizeof(Points));
    if (plan->memory != NULL)
      plan->points = (Points*)(plan->memory + -(uintptr_t)plan->memory % sizeof(Points));
  }
  if (fft.two_dimensions) plan->halfway = malloc(fft.n * ref_fft_bins(fft) * sizeof(Complex));
  if (plan->points != NULL && (plan->halfway != NULL || !fft.two_dimensions)) return plan;
  ref_fft_free(plan);
  return NULL;
}

void ref_fft_execute(RefFftPlan* plan, void* to, const void* from) {
  const RefFft fft = plan->fft;
  const size_t bins = ref_fft_bins(fft);
  const Lines signal = {fft.inverse ? to : (void*)from, fft.fp64, fft.real, fft.n, fft.n, 1};
  const Lines spectrum = {fft.inverse ? (void*)from : to, fft.fp64, false, bins, bins, 1};
  const Lines halfway = {plan->halfway, true, false, bins, bins, 1};
  if (!fft.two_dimensions) {
    transform_lines(fft.inverse ? signal : spectrum, fft.inverse ? spectrum : signal, fft.rows, plan);
  } else if (fft.inverse) {
    transform_lines(columns_of(halfway, fft.n), columns_of(spectrum, fft.n), bins, plan);
    transform_lines(signal, halfway, fft.n, plan);
  } else {
    transform_lines(halfway, signal, fft.n, plan);
    transform_lines(columns_of(spectrum, fft.n), columns_of(halfway, fft.n), bins, plan);
  }
}

void ref_fft_free(RefFftPlan* plan) {
  if (plan == NULL) return;
  free(plan->halfway);
  free(plan->memory);
  free(plan->tables.roots);
  free(plan);
}

bool ref_fft(void* to, const void* from, RefFft fft) {
  RefFftPlan* plan = ref_fft_plan(fft, omp_get_max_threads());
  if (plan == NULL) return false;
  ref_fft_execute(plan, to, from);
  ref_fft_free(plan);
  return true;
}
