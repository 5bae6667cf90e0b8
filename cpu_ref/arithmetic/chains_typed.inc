// The body of chains.c for one KIND of chain: STEP on values of type T.

#define JOIN_NOW(a, b) a##_##b
#define JOIN(a, b) JOIN_NOW(a, b)
#define NAMED(name) JOIN(KIND, name)
#define BLOCK (block_bytes / sizeof(T))

REF_VECTORIZED static void NAMED(plain_block)(T* sums, const T* starts, const T* c, size_t pairs,
                                              size_t steps) {
  for (size_t i = 0; i < oracle_block; ++i) sums[i] = 0;
  for (size_t pair = 0; pair < pairs; ++pair) {
    T x[oracle_block];
    T y[oracle_block];
    for (size_t i = 0; i < oracle_block; ++i) {
      x[i] = starts[2 * pair * ref_chain_seeds + i];
      y[i] = starts[(2 * pair + 1) * ref_chain_seeds + i];
    }
    for (size_t step = 0; step < steps; ++step) {
      for (size_t i = 0; i < oracle_block; ++i) STEP(x[i], y[i], c[i]);
    }
    for (size_t i = 0; i < oracle_block; ++i) sums[i] = sums[i] + x[i] + y[i];
  }
}

static void NAMED(oracle)(void* sums, struct RefChains chains) {
#pragma omp parallel for schedule(dynamic)
  for (size_t seed = 0; seed < ref_chain_seeds; seed += oracle_block) {
    NAMED(plain_block)((T*)sums + seed, (const T*)chains.starts + seed, (const T*)chains.constants + seed,
                       chains.pairs, chains.steps);
  }
}

REF_VECTORIZED static void NAMED(register_block)(T* restrict sums, const T* starts, const T* c, size_t pairs,
                                                 size_t steps) {
  for (size_t i = 0; i < BLOCK; ++i) sums[i] = 0;
  for (size_t pair = 0; pair < pairs; ++pair) {
    const T* from = starts + 2 * pair * ref_chain_seeds;
    T x[BLOCK];
    T y[BLOCK];
    for (size_t i = 0; i < BLOCK; ++i) x[i] = from[i], y[i] = from[ref_chain_seeds + i];
    for (size_t step = 0; step < steps; ++step) {
#pragma omp simd
      for (size_t i = 0; i < BLOCK; ++i) STEP(x[i], y[i], c[i]);
    }
    for (size_t i = 0; i < BLOCK; ++i) sums[i] = sums[i] + x[i] + y[i];
  }
}

static void NAMED(tuned)(void* sums, size_t items, struct RefChains chains) {
#pragma omp parallel for schedule(dynamic)
  for (size_t item = 0; item < items; item += BLOCK) {
    const size_t seed = item % ref_chain_seeds;
    NAMED(register_block)((T*)sums + item, (const T*)chains.starts + seed, (const T*)chains.constants + seed,
                          chains.pairs, chains.steps);
  }
}

const struct RefChainKind KIND = {NAMED(oracle), NAMED(tuned)};

#undef BLOCK
#undef NAMED
#undef JOIN
#undef JOIN_NOW
#undef STEP
#undef T
#undef KIND
