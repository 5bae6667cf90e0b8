// Radix-2 passes on several lines at once, and Bluestein's convolution for lengths that are no power of two.

#include "fft.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "../extent.h"
#include "../vectorized.h"

enum { lanes = 4 };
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

typedef struct {
  size_t n;
  size_t padded;    // The power of two that is transformed.
  Complex* roots;   // padded / 2 of them.
  Complex* chirp;   // Null unless n is padded.
  Complex* filter;  // The spectrum of the chirp's conjugate, divided by `padded`.
} Plan;

// Stockham's passes go back and forth between the two arrays. Returns the one that holds the result.
REF_VECTORIZED static Points* radix2(Points* from, Points* to, const Plan* plan) {
  const size_t half = plan->padded / 2;
  for (size_t done = 1; done <= half; done *= 2) {
    for (size_t first = 0; first < half; first += done) {
      for (size_t k = 0; k < done; ++k) {
        const double* root = plan->roots[k * (half / done)];
        const Points a = from[first + k];
        const Points b = from[first + k + half];
        Points* low = &to[2 * first + k];
        Points* high = low + done;
#pragma omp simd
        for (int i = 0; i < lanes; ++i) {
          const double re = b.re[i] * root[0] - b.im[i] * root[1];
          const double im = b.re[i] * root[1] + b.im[i] * root[0];
          low->re[i] = a.re[i] + re, low->im[i] = a.im[i] + im;
          high->re[i] = a.re[i] - re, high->im[i] = a.im[i] - im;
        }
      }
    }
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
static Points* forward(Points* points, const Plan* plan) {
  Points* const other = points + plan->padded;
  if (plan->chirp == NULL) return radix2(points, other, plan);
  multiply(points, plan->chirp, plan->n, 1);
  memset(points + plan->n, 0, (plan->padded - plan->n) * sizeof *points);
  Points* result = radix2(points, other, plan);
  // The inverse transform is the forward one between two conjugations.
  multiply(result, plan->filter, plan->padded, -1);
  result = radix2(result, result == points ? other : points, plan);
  for (size_t k = 0; k < plan->n; ++k) {
    for (int i = 0; i < lanes; ++i) result[k].im[i] = -result[k].im[i];
  }
  multiply(result, plan->chirp, plan->n, 1);
  return result;
}

// All of a plan's memory begins at `roots`, which is null if there was none.
static Plan make_plan(size_t n) {
  Plan plan = {.n = n, .padded = 1};
  const bool direct = (n & (n - 1)) == 0;
  while (plan.padded < (direct ? n : 2 * n - 1)) plan.padded *= 2;
  plan.roots = malloc((plan.padded + (direct ? 0 : n + plan.padded)) * sizeof(Complex));
  if (plan.roots == NULL) return plan;
  for (size_t k = 0; k < plan.padded / 2; ++k) ref_unit_root(plan.roots[k], k, plan.padded);
  if (direct) return plan;

  Points* points = calloc(2 * plan.padded, sizeof *points);
  if (points == NULL) {
    free(plan.roots);
    return (Plan){0};
  }
  plan.chirp = plan.roots + plan.padded;
  plan.filter = plan.chirp + n;
  for (size_t k = 0; k < n; ++k) {
    ref_unit_root(plan.chirp[k], k * k, 2 * n);
    points[k].re[0] = plan.chirp[k][0] / (double)plan.padded;
    points[k].im[0] = -plan.chirp[k][1] / (double)plan.padded;
    points[(plan.padded - k) % plan.padded] = points[k];
  }
  const Points* spectrum = radix2(points, points + plan.padded, &plan);
  for (size_t k = 0; k < plan.padded; ++k) {
    plan.filter[k][0] = spectrum[k].re[0], plan.filter[k][1] = spectrum[k].im[0];
  }
  free(points);
  return plan;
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

static bool transform_lines(Lines to, Lines from, size_t count, const Plan* plan, bool inverse) {
  bool had_memory = true;
#pragma omp parallel reduction(&& : had_memory)
  {
    Points* points = aligned_alloc(sizeof *points, 2 * plan->padded * sizeof *points);
    had_memory = points != NULL;
#pragma omp for schedule(static)
    for (size_t first = 0; first < count; first += lanes) {
      if (points == NULL) continue;
      const size_t last = smaller(first + lanes, count) - 1;
      load(points, plan->n, from, first, last, inverse ? -1 : 1);
      store(to, forward(points, plan), first, last, inverse ? -1 : 1);
    }
    free(points);
  }
  return had_memory;
}

static Lines columns_of(Lines rows, size_t n) {
  return (Lines){rows.data, rows.fp64, false, n, 1, rows.line_step};
}

bool ref_fft(void* to, const void* from, RefFft fft) {
  const size_t bins = ref_fft_bins(fft);
  const Lines signal = {fft.inverse ? to : (void*)from, fft.fp64, fft.real, fft.n, fft.n, 1};
  const Lines spectrum = {fft.inverse ? (void*)from : to, fft.fp64, false, bins, bins, 1};
  const Plan plan = make_plan(fft.n);
  const Lines halfway = {
      fft.two_dimensions ? malloc(fft.n * bins * sizeof(Complex)) : NULL, true, false, bins, bins, 1};

  bool done = plan.roots != NULL && (halfway.data != NULL || !fft.two_dimensions);
  if (done && !fft.two_dimensions) {
    done = transform_lines(fft.inverse ? signal : spectrum, fft.inverse ? spectrum : signal, fft.rows, &plan,
                           fft.inverse);
  } else if (done && fft.inverse) {
    done = transform_lines(columns_of(halfway, fft.n), columns_of(spectrum, fft.n), bins, &plan, true) &&
           transform_lines(signal, halfway, fft.n, &plan, true);
  } else if (done) {
    done = transform_lines(halfway, signal, fft.n, &plan, false) &&
           transform_lines(columns_of(spectrum, fft.n), columns_of(halfway, fft.n), bins, &plan, false);
  }
  free(halfway.data);
  free(plan.roots);
  return done;
}
