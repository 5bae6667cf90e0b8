// The online softmax of attention.h, on scores that stay in the accumulators of a matrix instruction. A
// work-item has ROW_SCORES of them for each of OWN_ROWS queries, at `acc_index`. It reaches the other lanes
// that have scores of those queries in ROW_SHUFFLES steps of `shuffle_in_row`.

typedef struct {
  float row_max[OWN_ROWS];
  float row_sum[OWN_ROWS];  // Over this item's own columns.
  float rescale[OWN_ROWS];  // For the accumulators of O, since the row maximum has risen.
} Softmax;

INLINE void begin_softmax(Softmax* softmax) {
  FOR(query, OWN_ROWS) {
    softmax->row_max[query] = MASK_VALUE;
    softmax->row_sum[query] = softmax->rescale[query] = 0;
  }
}

// Turns a tile of scores into probabilities, in place.
INLINE void online_softmax(float* scores, Softmax* softmax) {
  FOR(query, OWN_ROWS) {
    float new_max = softmax->row_max[query];
    FOR(i, ROW_SCORES) new_max = fmax(new_max, scores[acc_index(query, i)]);
    FOR(i, ROW_SHUFFLES) new_max = fmax(new_max, shuffle_in_row(new_max, i));
    softmax->rescale[query] = fast_exp2((softmax->row_max[query] - new_max) * SOFTMAX_SCALE_LOG2);
    softmax->row_max[query] = new_max;
    softmax->row_sum[query] *= softmax->rescale[query];
    FOR(i, ROW_SCORES) {
      const uint at = acc_index(query, i);
      scores[at] = fast_exp2(fma(scores[at], SOFTMAX_SCALE_LOG2, -new_max * SOFTMAX_SCALE_LOG2));
      softmax->row_sum[query] += scores[at];
    }
  }
}

INLINE float whole_row_sum(const Softmax* softmax, uint query) {
  float sum = softmax->row_sum[query];
  FOR(i, ROW_SHUFFLES) sum += shuffle_in_row(sum, i);
  return sum;
}
