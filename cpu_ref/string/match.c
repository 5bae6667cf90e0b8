#include "match.h"

#include <string.h>

#include "../extent.h"
#include "../vectorized.h"

// Every keyword goes over one block while it is in the first-level cache.
enum { block = 16384, stride = 128, cache_line = 64, page = 4096, second_level = 2 };

// The places where a keyword of this length may begin.
static size_t places_in(RefPiece piece, size_t length) {
  return piece.bytes < length ? 0 : smaller(piece.starts, piece.bytes - length + 1);
}

static uint64_t count_plain(const uint8_t* text, size_t places, const uint8_t* keyword, size_t length) {
  uint64_t count = 0;
  for (size_t i = 0; i < places; ++i) {
    count += text[i] == keyword[0] && memcmp(text + i, keyword, length) == 0;
  }
  return count;
}

void ref_match_plain(uint64_t* counts, RefPiece piece, const RefKeywords* keywords) {
  for (size_t k = 0; k < keywords->count; ++k) {
    const size_t length = keywords->lengths[k];
    counts[k] += count_plain(piece.text, places_in(piece, length), keywords->bytes[k], length);
  }
}

REF_VECTORIZED static uint64_t count_tuned(const uint8_t* text, size_t places, const uint8_t* keyword,
                                           size_t length) {
  const uint8_t first = keyword[0], middle = keyword[length / 2], last = keyword[length - 1];
  uint64_t count = 0;
  size_t at = 0;
  for (; at + stride <= places; at += stride) {
    const uint8_t* here = text + at;
    // The hardware's own prefetching stops at the end of a page. The second-level cache can wait for more
    // lines at once than the first.
    for (size_t i = 0; i < stride; i += cache_line) __builtin_prefetch(here + 2 * page + i, 0, second_level);
    uint8_t likely[stride];
    uint8_t any = 0;
    for (size_t i = 0; i < stride; ++i) {
      likely[i] = (here[i] == first) & (here[i + length / 2] == middle) & (here[i + length - 1] == last);
      any |= likely[i];
    }
    if (any == 0) continue;
    for (const uint8_t* hit = likely; (hit = memchr(hit, 1, likely + stride - hit)) != NULL; ++hit) {
      count += memcmp(here + (hit - likely), keyword, length) == 0;
    }
  }
  return count + count_plain(text + at, places - at, keyword, length);
}

void ref_match_tuned(uint64_t* counts, RefPiece piece, const RefKeywords* keywords) {
  for (size_t at = 0; at < piece.starts; at += block) {
    const RefPiece part = {piece.text + at, smaller(block, piece.starts - at), piece.bytes - at};
    for (size_t k = 0; k < keywords->count; ++k) {
      const size_t length = keywords->lengths[k];
      counts[k] += count_tuned(part.text, places_in(part, length), keywords->bytes[k], length);
    }
  }
}
