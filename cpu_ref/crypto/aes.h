#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// A word is one column of the state: four bytes, the least significant first.

enum { ref_aes_most_key_words = 60 };

/// For each byte, the column that MixColumns makes of its substitute in the first row.
void ref_aes_table(uint32_t table[256]);
/// The round keys for a key of 16 or 32 bytes. Returns the number of rounds.
int ref_aes_expand(uint32_t round_keys[ref_aes_most_key_words], const uint8_t* key, size_t key_bytes);
/// CTR mode. The last four bytes of `counter` count the blocks, the most significant first.
void ref_aes_ctr(uint8_t* to, const uint8_t* from, size_t bytes, const uint8_t* key, size_t key_bytes,
                 const uint8_t counter[16]);

#ifdef __cplusplus
}
#endif
