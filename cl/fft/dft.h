// The butterflies: forward DFTs for each radix up to 16, in place and in registers. Every argument but the
// points is known once a function is inlined. Loops have fixed bounds, since some compilers unroll before
// they inline.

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

// The root of unity exp(2 pi i k / n), where n divides 5 x 7 x 9 x 11 x 13 = 45045.
INLINE Complex odd_root(uint k, uint n) {
  const uint angle = min(k, n - k) * (45045 / n);
  Complex z = complex_of(1, 0);
  if (angle == 3465) z = complex_of(LITERAL(0.88545602565320989590), LITERAL(0.46472317204376854566));
  if (angle == 4095) z = complex_of(LITERAL(0.84125353283118116886), LITERAL(0.54064081745559758211));
  if (angle == 5005) z = complex_of(LITERAL(0.76604444311897803520), LITERAL(0.64278760968653932632));
  if (angle == 6435) z = complex_of(LITERAL(0.62348980185873353053), LITERAL(0.78183148246802980871));
  if (angle == 6930) z = complex_of(LITERAL(0.56806474673115580251), LITERAL(0.82298386589365639458));
  if (angle == 8190) z = complex_of(LITERAL(0.41541501300188642553), LITERAL(0.90963199535451837141));
  if (angle == 9009) z = complex_of(LITERAL(0.30901699437494742410), LITERAL(0.95105651629515357212));
  if (angle == 10010) z = complex_of(LITERAL(0.17364817766693034885), LITERAL(0.98480775301220805937));
  if (angle == 10395) z = complex_of(LITERAL(0.12053668025532305335), LITERAL(0.99270887409805399280));
  if (angle == 12285) z = complex_of(LITERAL(-0.14231483827328514044), LITERAL(0.98982144188093273238));
  if (angle == 12870) z = complex_of(LITERAL(-0.22252093395631440429), LITERAL(0.97492791218182360702));
  if (angle == 13860) z = complex_of(LITERAL(-0.35460488704253562597), LITERAL(0.93501624268541482344));
  if (angle == 15015) z = complex_of(LITERAL(-0.5), LITERAL(0.86602540378443864676));
  if (angle == 16380) z = complex_of(LITERAL(-0.65486073394528506406), LITERAL(0.75574957435425828377));
  if (angle == 17325) z = complex_of(LITERAL(-0.74851074817110109863), LITERAL(0.66312265824079520238));
  if (angle == 18018) z = complex_of(LITERAL(-0.80901699437494742410), LITERAL(0.58778525229247312917));
  if (angle == 19305) z = complex_of(LITERAL(-0.90096886790241912624), LITERAL(0.43388373911755812048));
  if (angle == 20020) z = complex_of(LITERAL(-0.93969262078590838405), LITERAL(0.34202014332566873304));
  if (angle == 20475) z = complex_of(LITERAL(-0.95949297361449738989), LITERAL(0.28173255684142969771));
  if (angle == 20790) z = complex_of(LITERAL(-0.97094181742605202716), LITERAL(0.23931566428755776715));
  return 2 * k > n ? conjugate(z) : z;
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

// For an odd n up to 13. Points j and n - j share their cosines and sines, and so do outputs k and n - k.
INLINE void odd_dft(Complex* v, uint n) {
  const Complex first = v[0];
  Complex sums[7], differences[7];
  FOR(j, 7) {
    if (j == 0 || j > n / 2) continue;
    sums[j] = v[j] + v[n - j];
    differences[j] = times_minus_i(v[j] - v[n - j]);
    v[0] += sums[j];
  }
  FOR(k, 7) {
    if (k == 0 || k > n / 2) continue;
    Complex cosines = first, sines = differences[1] * odd_root(k, n).y;
    FOR(j, 7) {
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
DEFINE_DFT(6, 3, 2)
DEFINE_DFT(8, 4, 2)
DEFINE_DFT(10, 5, 2)
DEFINE_DFT(12, 4, 3)
DEFINE_DFT(14, 7, 2)
DEFINE_DFT(15, 5, 3)
DEFINE_DFT(16, 4, 4)
