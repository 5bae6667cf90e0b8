// Peak arithmetic. Each work-item advances independent chains of one operation, and stores their sum. The
// chains start from memory and never settle, so no step can be folded or skipped without changing the sum.
//
// TYPE    the type of the arithmetic
// STORED  the type of the inputs and of the sum
// STEP    one of the macros below, which advances a pair of chains x and y
// WIDTH   lanes in a vector
// PAIRS   pairs of vector chains in a work-item: enough to hide the operation's latency
// STEPS   steps in one iteration of the loop: enough to hide the loop's own instructions
// SEEDS   distinct work-items; the rest repeat them
// GROUP   work-items in a group

// A chaotic map for c near -2.
#define FLOAT_FMA x = fma(x, x, c), y = fma(y, y, c)

#define FOR(i, count) _Pragma("unroll") for (uint i = 0; i < (count); ++i)

typedef VECTOR(TYPE, WIDTH) V;
typedef LANES_OF(TYPE, WIDTH) Lanes;

__kernel GROUP_SIZE(GROUP, 1) void chains(__global STORED* restrict sums,
                                          const __global STORED* restrict starts,
                                          const __global STORED* restrict constants, uint iterations) {
  const uint seed = (uint)get_global_id(0) % SEEDS;
  const V c = SPLAT(V, (TYPE)constants[seed]);
  V xs[PAIRS], ys[PAIRS];
  FOR(pair, PAIRS) {
    Lanes x, y;
    FOR(i, WIDTH) {
      x.lane[i] = (TYPE)starts[(2 * (pair * WIDTH + i)) * SEEDS + seed];
      y.lane[i] = (TYPE)starts[(2 * (pair * WIDTH + i) + 1) * SEEDS + seed];
    }
    xs[pair] = x.all;
    ys[pair] = y.all;
  }

#pragma unroll 1
  for (uint iteration = 0; iteration < iterations; ++iteration) {
    FOR(step, STEPS)
      FOR(pair, PAIRS) {
        V x = xs[pair], y = ys[pair];
        STEP;
        xs[pair] = x;
        ys[pair] = y;
      }
  }

  STORED sum = 0;
  FOR(pair, PAIRS) {
    Lanes x, y;
    x.all = xs[pair];
    y.all = ys[pair];
    FOR(i, WIDTH) sum = sum + (STORED)x.lane[i] + (STORED)y.lane[i];
  }
  sums[get_global_id(0)] = sum;
}
