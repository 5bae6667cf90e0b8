// The orthonormal DCT-II of each 8 x 8 block of a plane. A work-group takes a strip of blocks. Each item
// transforms a column and then a row, with local memory in between, so that global accesses coalesce.
//
// REAL   float or double
// GROUP  work-items in a group, and columns in its strip; a multiple of 8

#include "shared/literal.h"

// Half the cosine of k sixteenths of pi.
#define C1 LITERAL(0.49039264020161522456)
#define C2 LITERAL(0.46193976625564337806)
#define C3 LITERAL(0.41573480615127261854)
#define C4 LITERAL(0.35355339059327376220)
#define C5 LITERAL(0.27778511650980111237)
#define C6 LITERAL(0.19134171618254488586)
#define C7 LITERAL(0.09754516100806413392)

// Even coefficients depend on the sums of mirrored samples, and odd ones on their differences.
INLINE void dct8(REAL* v) {
  REAL s[4], d[4];
  FOR(i, 4) s[i] = v[i] + v[7 - i], d[i] = v[i] - v[7 - i];
  v[0] = C4 * ((s[0] + s[3]) + (s[1] + s[2]));
  v[4] = C4 * ((s[0] + s[3]) - (s[1] + s[2]));
  v[2] = mad(C2, s[0] - s[3], C6 * (s[1] - s[2]));
  v[6] = mad(C6, s[0] - s[3], -C2 * (s[1] - s[2]));
  v[1] = mad(C1, d[0], mad(C3, d[1], mad(C5, d[2], C7 * d[3])));
  v[3] = mad(C3, d[0], mad(-C7, d[1], mad(-C1, d[2], -C5 * d[3])));
  v[5] = mad(C5, d[0], mad(-C1, d[1], mad(C7, d[2], C3 * d[3])));
  v[7] = mad(C7, d[0], mad(-C5, d[1], mad(C3, d[2], -C1 * d[3])));
}

// The sides of `to` are n rounded up to whole blocks, for which the plane's last row and column are repeated.
__kernel GROUP_SIZE(GROUP, 1) void dct8x8(__global REAL* restrict to, const __global REAL* restrict from,
                                          uint n) {
  __local REAL strip[8][GROUP + 1];
  const uint item = get_local_id(0);
  const uint x = get_global_id(0);
  const uint top = get_group_id(1) * 8;
  const uint padded = (n + 7) / 8 * 8;

  REAL v[8];
  FOR(i, 8) v[i] = from[(size_t)min(top + i, n - 1) * n + min(x, n - 1)];
  dct8(v);
  FOR(i, 8) strip[i][item] = v[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  LOCAL REAL* row = &strip[item % 8][item / 8 * 8];
  FOR(i, 8) v[i] = row[i];
  dct8(v);
  FOR(i, 8) row[i] = v[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  if (x < padded)
    FOR(i, 8) to[(size_t)(top + i) * padded + x] = strip[i][item];
}
