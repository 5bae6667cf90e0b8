// The split-K reduction: C is the sum of SPLIT partials (see schedule.h). They are added in a fixed order, so
// that every launch gives the same bits.
//
// SUM_WIDTH  the elements that a work-item adds; it divides those of C

typedef VECTOR(ACC, SUM_WIDTH) Sum;

__kernel void add_partials(__global Sum* restrict c, const __global Sum* restrict partials, uint vectors) {
  const uint i = get_global_id(0);
  if (i >= vectors) return;
  Sum sum = partials[i];
#pragma unroll 16
  for (uint partial = 1; partial < SPLIT; ++partial) sum += partials[(size_t)partial * vectors + i];
  c[i] = sum;
}
