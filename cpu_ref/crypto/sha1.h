#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// Messages and digests are 32-bit words, each of which stands for four bytes, the most significant first.

/// The digest of one block that is already padded.
void ref_sha1_block(uint32_t digest[5], const uint32_t block[16]);

/// Makes `count` digests. Number i starts as the 20-byte message i mod `seeds` of `starts`, and is replaced
/// by its own hash `iterations` times.
void ref_sha1_loop(uint32_t* digests, size_t count, const uint32_t* starts, size_t seeds,
                   uint32_t iterations);

// A rainbow table. A key is a number of 30 bits, whose message is six characters from '@' to '_', the most
// significant first. A step hashes a key, and reduces the digest to the next key in a way that depends on the
// column.

enum { ref_rainbow_key_bits = 30 };

typedef struct {
  const uint32_t* starts;
  size_t chains;
  uint32_t length;
} RefRainbow;

/// The key in a column of a chain, and its digest.
uint32_t ref_rainbow_key(uint32_t digest[5], uint32_t start, uint32_t column);
/// The key after the last column of each chain.
void ref_rainbow_build(uint32_t* ends, RefRainbow table);
/// Finds the key of each digest from the starts and ends alone, or else gives UINT32_MAX.
/// `links` is room for two words a chain.
void ref_rainbow_search(uint32_t* keys, const uint32_t* digests, size_t count, RefRainbow table,
                        const uint32_t* ends, uint32_t* links);

#ifdef __cplusplus
}
#endif
