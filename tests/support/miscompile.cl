// Makes one built-in function of PoCL wrong, lane by lane. The test defines:
//
// RIGHT(x, y, z)  the call of the real function
// WHEN            the condition under which a lane is wrong
// WRONG           its value then
//
// WHEN and WRONG may use the lanes `a`, `b`, `c` and `right`, which are zero-extended, and `bits`, `width`,
// `lane`, `is_constant` (of the second argument) and IS(type).

ulong lane_at(const void* vector, uint bytes, uint width, uint lane) {
  const uchar* first = (const uchar*)vector + (width > 1 ? lane * bytes / width : 0);
  ulong value = 0;
  for (uint i = 0; i < bytes / width; ++i) value |= (ulong)first[i] << 8 * i;
  return value;
}

void set_lane(void* vector, uint bytes, uint lane, ulong value) {
  for (uint i = 0; i < bytes; ++i) ((uchar*)vector)[lane * bytes + i] = value >> 8 * i;
}

#define LANE(vector) lane_at(&vector, sizeof vector, vec_step(vector), lane)
#define IS_ONE(type) __builtin_types_compatible_p(__typeof__(first_), type)
#define IS(type)                                                                               \
  (IS_ONE(type) || IS_ONE(type##2) || IS_ONE(type##3) || IS_ONE(type##4) || IS_ONE(type##8) || \
   IS_ONE(type##16))

#define MISCOMPILED(x, y, z, ...)                                                               \
  ({                                                                                            \
    __auto_type first_ = (x);                                                                   \
    __auto_type second_ = (y);                                                                  \
    __auto_type third_ = (z);                                                                   \
    __auto_type result_ = RIGHT(first_, second_, third_);                                       \
    const uint width = vec_step(result_), bits = 8 * sizeof first_ / vec_step(first_);          \
    const bool is_constant = __builtin_constant_p(y);                                           \
    for (uint lane = 0; lane < width; ++lane) {                                                 \
      const ulong a = LANE(first_), b = LANE(second_), c = LANE(third_), right = LANE(result_); \
      if (WHEN) set_lane(&result_, sizeof result_ / width, lane, WRONG);                        \
    }                                                                                           \
    result_;                                                                                    \
  })
