// How a model's activations lie in memory, in fp32. In a GEMV, neighbouring work-items take neighbouring
// vectors of 128 / BITS weights. So that their loads of activations coalesce too, the first float4 for each
// vector comes first, then the second for each, and so on.

typedef float4 Activations;

INLINE uint activation_index(uint column, uint columns) {
  const uint vector_weights = 128 / BITS;
  return (column % vector_weights / 4 * (columns / vector_weights) + column / vector_weights) * 4 +
         column % 4;
}
