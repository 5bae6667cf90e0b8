// What RMSNorm (Zhang and Sennrich, 2019) multiplies a row by, besides its gains.
INLINE float rms_scale(float sum_of_squares, uint columns, float epsilon) {
  return rsqrt(sum_of_squares / columns + epsilon);
}
