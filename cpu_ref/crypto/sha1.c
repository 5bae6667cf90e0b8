#include "sha1.h"

#include <string.h>

#include "../extent.h"
#include "../vectorized.h"

// Sixteen messages are hashed side by side, one in each lane of a vector.
enum { lanes = 16 };
typedef uint32_t Lanes[lanes];

static inline uint32_t rotated(uint32_t word, int bits) { return word << bits | word >> (32 - bits); }

// FIPS 180-4, section 6.1.2, for a message of one block.
REF_VECTORIZED static void compress(Lanes* restrict digest, Lanes* restrict block) {
  static const uint32_t initial[5] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
  static const uint32_t constants[4] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};
  Lanes w[80];
  memcpy(w, block, 16 * sizeof(Lanes));
  for (int t = 16; t < 80; ++t) {
#pragma omp simd
    for (int i = 0; i < lanes; ++i) {
      w[t][i] = rotated(w[t - 3][i] ^ w[t - 8][i] ^ w[t - 14][i] ^ w[t - 16][i], 1);
    }
  }
#pragma omp simd
  for (int i = 0; i < lanes; ++i) {
    uint32_t a = initial[0], b = initial[1], c = initial[2], d = initial[3], e = initial[4];
#pragma GCC unroll 80
    for (int t = 0; t < 80; ++t) {
      const uint32_t f = t < 20 ? (b & c) ^ (~b & d) : t / 20 == 2 ? (b & c) ^ (b & d) ^ (c & d) : b ^ c ^ d;
      const uint32_t sum = rotated(a, 5) + f + e + constants[t / 20] + w[t][i];
      e = d, d = c, c = rotated(b, 30), b = a, a = sum;
    }
    digest[0][i] = initial[0] + a, digest[1][i] = initial[1] + b, digest[2][i] = initial[2] + c;
    digest[3][i] = initial[3] + d, digest[4][i] = initial[4] + e;
  }
}

void ref_sha1_block(uint32_t digest[5], const uint32_t block[16]) {
  Lanes blocks[16] = {{0}};
  Lanes digests[5];
  for (int t = 0; t < 16; ++t) blocks[t][0] = block[t];
  compress(digests, blocks);
  for (int t = 0; t < 5; ++t) digest[t] = digests[t][0];
}

void ref_sha1_loop(uint32_t* digests, size_t count, const uint32_t* starts, size_t seeds,
                   uint32_t iterations) {
#pragma omp parallel for schedule(static)
  for (size_t first = 0; first < count; first += lanes) {
    Lanes block[16] = {{0}};
    for (size_t i = 0; i < lanes; ++i) {
      for (size_t t = 0; t < 5; ++t) block[t][i] = starts[(first + i) % seeds * 5 + t];
      block[5][i] = 0x80000000;
      block[15][i] = 160;
    }
    for (uint32_t iteration = 0; iteration < iterations; ++iteration) {
      Lanes digest[5];
      compress(digest, block);
      memcpy(block, digest, sizeof digest);
    }
    for (size_t i = 0; i < smaller(lanes, count - first); ++i) {
      for (size_t t = 0; t < 5; ++t) digests[(first + i) * 5 + t] = block[t][i];
    }
  }
}

static inline uint32_t letter(uint32_t key, int place) { return '@' + (key >> (25 - 5 * place) & 31); }

static inline uint32_t reduced(uint32_t digest_word, uint32_t column) {
  return (digest_word + column * 0x9E3779B1U) >> (32 - ref_rainbow_key_bits);
}

// Takes keys from one column to a later one. `digests` are those of the last step.
REF_VECTORIZED static void walk(Lanes keys, Lanes digests[5], uint32_t from, uint32_t to) {
  Lanes block[16] = {{0}};
  for (uint32_t column = from; column < to; ++column) {
    for (int i = 0; i < lanes; ++i) {
      block[0][i] =
          letter(keys[i], 0) << 24 | letter(keys[i], 1) << 16 | letter(keys[i], 2) << 8 | letter(keys[i], 3);
      block[1][i] = letter(keys[i], 4) << 24 | letter(keys[i], 5) << 16 | 0x8000;
      block[15][i] = 48;
    }
    compress(digests, block);
    for (int i = 0; i < lanes; ++i) keys[i] = reduced(digests[0][i], column);
  }
}

uint32_t ref_rainbow_key(uint32_t digest[5], uint32_t start, uint32_t column) {
  Lanes keys = {start};
  Lanes digests[5] = {{0}};
  walk(keys, digests, 0, column);
  const uint32_t key = keys[0];
  walk(keys, digests, column, column + 1);
  for (int t = 0; t < 5; ++t) digest[t] = digests[t][0];
  return key;
}

void ref_rainbow_build(uint32_t* ends, RefRainbow table) {
#pragma omp parallel for schedule(static)
  for (size_t first = 0; first < table.chains; first += lanes) {
    const size_t bytes = smaller(lanes, table.chains - first) * sizeof *ends;
    Lanes keys = {0};
    Lanes digests[5];
    memcpy(keys, table.starts + first, bytes);
    walk(keys, digests, 0, table.length);
    memcpy(ends + first, keys, bytes);
  }
}

void ref_rainbow_search(uint32_t* keys, const uint32_t* digests, size_t count, RefRainbow table,
                        const uint32_t* ends, uint32_t* links) {
  // Chains whose ends leave the same remainder are in one list.
  uint32_t* heads = links;
  uint32_t* next = links + table.chains;
  memset(heads, 0xFF, table.chains * sizeof *heads);
  for (uint32_t chain = 0; chain < table.chains; ++chain) {
    next[chain] = heads[ends[chain] % table.chains];
    heads[ends[chain] % table.chains] = chain;
  }
  memset(keys, 0xFF, count * sizeof *keys);

#pragma omp parallel for collapse(2) schedule(dynamic)
  for (uint32_t column = 0; column < table.length; ++column) {
    for (size_t first = 0; first < count; first += lanes) {
      const size_t some = smaller(lanes, count - first);
      Lanes guesses = {0};
      Lanes unused[5];
      for (size_t i = 0; i < some; ++i) guesses[i] = reduced(digests[5 * (first + i)], column);
      walk(guesses, unused, column + 1, table.length);
      for (size_t i = 0; i < some; ++i) {
        for (uint32_t chain = heads[guesses[i] % table.chains]; chain != UINT32_MAX; chain = next[chain]) {
          if (ends[chain] != guesses[i]) continue;
          uint32_t digest[5];
          const uint32_t key = ref_rainbow_key(digest, table.starts[chain], column);
          if (memcmp(digest, digests + 5 * (first + i), sizeof digest) != 0) continue;
#pragma omp critical
          keys[first + i] = key;
        }
      }
    }
  }
}
