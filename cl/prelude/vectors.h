// Unrolled loops, and vectors whose type and width are kernel parameters. A width of 1 is the scalar itself.

#define FOR(i, count) _Pragma("unroll") for (uint i = 0; i < (count); ++i)

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)

#define VECTOR(type, width) PASTE(VECTOR_OF_, width)(type)
#define VECTOR_OF_1(type) type
#define VECTOR_OF_2(type) PASTE(type, 2)
#define VECTOR_OF_4(type) PASTE(type, 4)
#define VECTOR_OF_8(type) PASTE(type, 8)
#define VECTOR_OF_16(type) PASTE(type, 16)

// A vector with its lanes by index. In an unrolled loop both views stay in registers.
#define LANES_OF(type, width) \
  union {                     \
    VECTOR(type, width) all;  \
    type lane[width];         \
  }
