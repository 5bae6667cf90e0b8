// FIPS 197, with table look-ups. It is a workload, and leaks its key through timing.

#include "aes.h"

#include "../extent.h"

static uint32_t rotated(uint32_t word, int bits) { return word << bits | word >> (-bits & 31); }
static uint8_t doubled(uint8_t x) { return (uint8_t)(x << 1 ^ (x >> 7) * 0x1B); }

static uint32_t word_at(const uint8_t* bytes) {
  return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

void ref_aes_table(uint32_t table[256]) {
  // 3 generates the field, so the inverse of 3^i is 3^(255 - i).
  uint8_t powers[256] = {1};
  for (int i = 1; i < 256; ++i) powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
  uint8_t inverses[256] = {0};
  for (int i = 0; i < 255; ++i) inverses[powers[i]] = powers[255 - i];
  for (int x = 0; x < 256; ++x) {
    const unsigned spread =
        inverses[x] ^ inverses[x] << 1 ^ inverses[x] << 2 ^ inverses[x] << 3 ^ inverses[x] << 4;
    const uint8_t s = (uint8_t)(spread ^ spread >> 8 ^ 0x63);
    table[x] = word_at((const uint8_t[]){doubled(s), s, s, doubled(s) ^ s});
  }
}

// SubBytes on a column whose row r comes from word r.
static inline uint32_t substituted(const uint32_t* table, uint32_t w0, uint32_t w1, uint32_t w2,
                                   uint32_t w3) {
  return (table[w0 & 255] >> 8 & 0xFF) | (table[w1 >> 8 & 255] & 0xFF00) |
         (table[w2 >> 16 & 255] & 0xFF0000) | (table[w3 >> 24] << 8 & 0xFF000000);
}

int ref_aes_expand(uint32_t round_keys[ref_aes_most_key_words], const uint8_t* key, size_t key_bytes) {
  uint32_t table[256];
  ref_aes_table(table);
  const size_t words = key_bytes == 32 ? 8 : 4;
  uint8_t round_constant = 1;
  for (size_t i = 0; i < words; ++i) round_keys[i] = word_at(key + 4 * i);
  for (size_t i = words; i < 4 * (words + 7); ++i) {
    uint32_t w = round_keys[i - 1];
    if (i % words == 0 || i % words == 4) w = substituted(table, w, w, w, w);
    if (i % words == 0) {
      w = rotated(w, 24) ^ round_constant;
      round_constant = doubled(round_constant);
    }
    round_keys[i] = round_keys[i - words] ^ w;
  }
  return (int)words + 6;
}

void ref_aes_ctr(uint8_t* to, const uint8_t* from, size_t bytes, const uint8_t* key, size_t key_bytes,
                 const uint8_t counter[16]) {
  uint32_t keys[ref_aes_most_key_words];
  const int rounds = ref_aes_expand(keys, key, key_bytes);
  uint32_t rows[4][256];
  ref_aes_table(rows[0]);
  for (int r = 1; r < 4; ++r) {
    for (int x = 0; x < 256; ++x) rows[r][x] = rotated(rows[0][x], 8 * r);
  }
  const uint32_t first = __builtin_bswap32(word_at(counter + 12));

#pragma omp parallel for schedule(static)
  for (size_t at = 0; at < bytes; at += 16) {
    uint32_t s[4] = {word_at(counter) ^ keys[0], word_at(counter + 4) ^ keys[1],
                     word_at(counter + 8) ^ keys[2],
                     __builtin_bswap32(first + (uint32_t)(at / 16)) ^ keys[3]};
    for (int round = 1; round < rounds; ++round) {
      const uint32_t a = s[0], b = s[1], c = s[2], d = s[3];
      const uint32_t* k = keys + 4 * round;
      s[0] = rows[0][a & 255] ^ rows[1][b >> 8 & 255] ^ rows[2][c >> 16 & 255] ^ rows[3][d >> 24] ^ k[0];
      s[1] = rows[0][b & 255] ^ rows[1][c >> 8 & 255] ^ rows[2][d >> 16 & 255] ^ rows[3][a >> 24] ^ k[1];
      s[2] = rows[0][c & 255] ^ rows[1][d >> 8 & 255] ^ rows[2][a >> 16 & 255] ^ rows[3][b >> 24] ^ k[2];
      s[3] = rows[0][d & 255] ^ rows[1][a >> 8 & 255] ^ rows[2][b >> 16 & 255] ^ rows[3][c >> 24] ^ k[3];
    }
    uint8_t pad[16];
    for (int j = 0; j < 4; ++j) {
      const uint32_t word =
          substituted(rows[0], s[j], s[(j + 1) % 4], s[(j + 2) % 4], s[(j + 3) % 4]) ^ keys[4 * rounds + j];
      for (int r = 0; r < 4; ++r) pad[4 * j + r] = (uint8_t)(word >> 8 * r);
    }
    for (size_t i = 0; i < smaller(16, bytes - at); ++i) to[at + i] = from[at + i] ^ pad[i];
  }
}
