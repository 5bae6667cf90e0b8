// For a kernel with a few long-lived groups. Each LANES neighbouring items get one stretch of `count` steps,
// and take turns through it: an item does the steps from `first` on, LANES apart, that are below `end`. GPUs
// coalesce when LANES is the whole group; a CPU runs one item after another, and streams when it is 1.
typedef struct {
  uint first, end;
} Share;

INLINE Share share_of(uint count) {
  const uint item = get_global_id(0);
  const uint items = get_global_size(0);
  const uint stretch = (count + items - 1) / items * LANES;
  Share share;
  share.first = item / LANES * stretch + item % LANES;
  share.end = min(count, (item / LANES + 1) * stretch);
  return share;
}
