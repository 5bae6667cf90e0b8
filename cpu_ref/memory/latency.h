#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// One cycle through `nodes` nodes in a seeded order. A node is the first word of `spacing`.
struct RefTour {
  uint32_t nodes;
  uint32_t spacing;
  uint64_t seed;
};

/// The word index of the node at a position of the tour; positions wrap round.
uint32_t ref_tour_word(struct RefTour tour, uint64_t position);
/// Writes into each node the word index of the next.
void ref_tour_link(uint32_t* next, struct RefTour tour);

// Both write the word reached after `loads` loads, and the sum of the words on the way.
void ref_tour_walk(uint32_t end[2], struct RefTour tour, uint64_t position, size_t loads);
void ref_chase(uint32_t end[2], const uint32_t* next, uint32_t start, size_t loads);

#ifdef __cplusplus
}
#endif
