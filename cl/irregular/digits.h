// The digits of the radix sort, which are the bytes of its keys.

#define DIGITS 256
#define PASSES 4
#define ALL_BINS (PASSES * DIGITS)

INLINE uint digit_of(uint key, uint shift) { return key >> shift & (DIGITS - 1); }

INLINE void count_digit(LOCAL uint* bins, uint key, uint shift) {
#if GROUP > 1
  atomic_inc(bins + digit_of(key, shift));
#else
  ++bins[digit_of(key, shift)];
#endif
}
