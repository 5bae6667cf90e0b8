// Complex numbers of the type REAL.
typedef VECTOR(REAL, 2) Complex;

INLINE Complex complex_of(REAL re, REAL im) {
  Complex z;
  z.x = re, z.y = im;
  return z;
}
INLINE Complex conjugate(Complex z) { return complex_of(z.x, -z.y); }
INLINE Complex times_minus_i(Complex z) { return complex_of(z.y, -z.x); }
INLINE Complex times(Complex a, Complex b) {
  return complex_of(mad(a.x, b.x, -a.y * b.y), mad(a.x, b.y, a.y * b.x));
}
