#include "latency.h"

uint32_t ref_tour_word(struct RefTour tour, uint64_t position) {
  unsigned bits = 1;
  while ((UINT64_C(1) << bits) < tour.nodes) ++bits;
  const uint64_t mask = (UINT64_C(1) << bits) - 1;
  // Each line can be undone, so together they shuffle the numbers of that many bits. Repeating them until the
  // number is a node's shuffles the nodes.
  uint64_t node = position % tour.nodes;
  do {
    for (unsigned round = 0; round < 3; ++round) {
      node = (node * UINT64_C(0x9E3779B97F4A7C15) + (tour.seed >> (16 * round))) & mask;
      node ^= node >> (bits + 1) / 2;
    }
  } while (node >= tour.nodes);
  return (uint32_t)node * tour.spacing;
}

void ref_tour_link(uint32_t* next, struct RefTour tour) {
#pragma omp parallel for schedule(static)
  for (uint64_t position = 0; position < tour.nodes; ++position) {
    next[ref_tour_word(tour, position)] = ref_tour_word(tour, position + 1);
  }
}

void ref_tour_walk(uint32_t end[2], struct RefTour tour, uint64_t position, size_t loads) {
  uint32_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
  for (size_t load = 1; load <= loads; ++load) sum += ref_tour_word(tour, position + load);
  end[0] = ref_tour_word(tour, position + loads);
  end[1] = sum;
}

void ref_chase(uint32_t end[2], const uint32_t* next, uint32_t start, size_t loads) {
  uint32_t at = start;
  uint32_t sum = 0;
  for (size_t load = 0; load < loads; ++load) {
    at = next[at];
    sum += at;
  }
  end[0] = at;
  end[1] = sum;
}
