// Stores each of its sixty scalar arguments.

#define TEN(EACH, tens) \
  EACH(tens, 0)         \
  EACH(tens, 1)         \
  EACH(tens, 2)         \
  EACH(tens, 3) EACH(tens, 4) EACH(tens, 5) EACH(tens, 6) EACH(tens, 7) EACH(tens, 8) EACH(tens, 9)
#define SIXTY(EACH) TEN(EACH, 0) TEN(EACH, 1) TEN(EACH, 2) TEN(EACH, 3) TEN(EACH, 4) TEN(EACH, 5)

#define DECLARE(tens, ones) , uint value_##tens##ones
#define STORE(tens, ones) to[10 * tens + ones] = value_##tens##ones;

__kernel GROUP_SIZE(1, 1) void store_arguments(__global uint* to SIXTY(DECLARE)) { SIXTY(STORE) }
