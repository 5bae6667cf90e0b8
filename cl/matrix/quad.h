// How NVIDIA's instructions spread rows of accumulators: a quad of four neighbouring lanes shares two rows,
// which are 8 apart. See ai/online_softmax.h.

#define OWN_ROWS 2
#define ROW_SHUFFLES 2

// Which of its two rows has a work-item's `i`th accumulator.
INLINE uint acc_own_row(uint i) { return i / 2 % 2; }
// The index of the `j`th accumulator in one of those rows.
INLINE uint acc_index(uint own_row, uint j) { return j / 2 * 4 + 2 * own_row + j % 2; }

INLINE float shuffle_in_row(float value, uint shuffle) { return shuffle_xor(value, 1 << shuffle); }
