// The butterflies: forward DFTs for each radix up to 16 and each prime up to 31, in place and in registers.
// Every argument but the points is known once a function is inlined. Loops have fixed bounds, since some
// compilers unroll before they inline.

#include "fft/odd_roots.h"
#include "shared/literal.h"

// z times the twiddle factor exp(-2 pi i k / 16).
INLINE Complex times_twiddle_16(Complex z, uint k) {
  const REAL cosine = LITERAL(0.92387953251128675613), sine = LITERAL(0.38268343236508977173);
  if (k % 4 == 1) z = times(z, complex_of(cosine, -sine));
  if (k % 4 == 2) z = (z + times_minus_i(z)) * LITERAL(0.70710678118654752440);
  if (k % 4 == 3) z = times(z, complex_of(sine, -cosine));
  if (k % 8 >= 4) z = times_minus_i(z);
  return k >= 8 ? complex_of(-z.x, -z.y) : z;
}

INLINE void dft_of_2(Complex* v) {
  const Complex difference = v[0] - v[1];
  v[0] += v[1];
  v[1] = difference;
}

INLINE void dft_of_4(Complex* v) {
  const Complex even_sum = v[0] + v[2], even_difference = v[0] - v[2];
  const Complex odd_sum = v[1] + v[3], odd_difference = times_minus_i(v[1] - v[3]);
  v[0] = even_sum + odd_sum;
  v[1] = even_difference + odd_difference;
  v[2] = even_sum - odd_sum;
  v[3] = even_difference - odd_difference;
}

#define MOST_PAIRS (RADIX_0 > 3 ? RADIX_0 / 2 + 1 : 2)

// For an odd n. Points j and n - j share their cosines and sines, and so do outputs k and n - k.
INLINE void odd_dft(Complex* v, uint n) {
  const Complex first = v[0];
  Complex sums[MOST_PAIRS], differences[MOST_PAIRS];
  FOR(j, MOST_PAIRS) {
    if (j == 0 || j > n / 2) continue;
    sums[j] = v[j] + v[n - j];
    differences[j] = times_minus_i(v[j] - v[n - j]);
    v[0] += sums[j];
  }
  FOR(k, MOST_PAIRS) {
    if (k == 0 || k > n / 2) continue;
    Complex cosines = first, sines = differences[1] * odd_root(k, n).y;
    FOR(j, MOST_PAIRS) {
      if (j == 0 || j > n / 2) continue;
      const Complex root = odd_root(j * k % n, n);
      cosines = mad(sums[j], SPLAT(Complex, root.x), cosines);
      if (j > 1) sines = mad(differences[j], SPLAT(Complex, root.y), sines);
    }
    v[k] = cosines + sines;
    v[n - k] = cosines - sines;
  }
}

// Defines dft_of_n for n = a x b, as b DFTs of a points and then a DFTs of b points. Where a and b are
// coprime this is the Good-Thomas prime-factor algorithm, which needs no twiddle factors between the two.
// Otherwise it is Cooley-Tukey.
#define DEFINE_DFT(n, a, b)                                                                 \
  INLINE void dft_of_##n(Complex* v) {                                                      \
    const bool coprime = a % b != 0;                                                        \
    Complex first[b][a], second[a][b];                                                      \
    FOR(j, b) {                                                                             \
      FOR(i, a) first[j][i] = v[(i * b + j * (coprime ? a : 1)) % n];                       \
      dft_of_##a(first[j]);                                                                 \
      FOR(i, a) second[i][j] = times_twiddle_16(first[j][i], coprime ? 0 : i * j * 16 / n); \
    }                                                                                       \
    FOR(i, a) dft_of_##b(second[i]);                                                        \
    FOR(k, n) v[k] = second[k % a][coprime ? k % b : k / a];                                \
  }

INLINE void dft_of_1(Complex* v) {}
INLINE void dft_of_3(Complex* v) { odd_dft(v, 3); }
INLINE void dft_of_5(Complex* v) { odd_dft(v, 5); }
INLINE void dft_of_7(Complex* v) { odd_dft(v, 7); }
INLINE void dft_of_9(Complex* v) { odd_dft(v, 9); }
INLINE void dft_of_11(Complex* v) { odd_dft(v, 11); }
INLINE void dft_of_13(Complex* v) { odd_dft(v, 13); }
INLINE void dft_of_17(Complex* v) { odd_dft(v, 17); }
INLINE void dft_of_19(Complex* v) { odd_dft(v, 19); }
INLINE void dft_of_23(Complex* v) { odd_dft(v, 23); }
INLINE void dft_of_29(Complex* v) { odd_dft(v, 29); }
INLINE void dft_of_31(Complex* v) { odd_dft(v, 31); }
DEFINE_DFT(6, 3, 2)
DEFINE_DFT(8, 4, 2)
DEFINE_DFT(10, 5, 2)
DEFINE_DFT(12, 4, 3)
DEFINE_DFT(14, 7, 2)
DEFINE_DFT(15, 5, 3)
DEFINE_DFT(16, 4, 4)
