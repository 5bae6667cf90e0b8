// NVIDIA's, AMD's and Intel's matrix instructions in plain OpenCL C. It goes before a kernel that uses one.
//
// NVIDIA's layouts are those of the PTX manual, AMD's those that its matrix instruction calculator prints,
// and Intel's those of its extension's specification. Lanes see each other's operands through the host's
// memory at the address EXCHANGE, which has ITEM_BYTES for each work-item.

#define __has_builtin(name) 1
#define cl_intel_required_subgroup_size
#define cl_intel_subgroup_local_block_io
#define intel_reqd_sub_group_size(size)
#define LANE ((uint)get_local_id(0) % LANES)
#define STRIDED(from, i) (from)[LANE + i * LANES]
#define BLOCK_READ(type, from)                                                                     \
  (type)(STRIDED(from, 0), STRIDED(from, 1), STRIDED(from, 2), STRIDED(from, 3), STRIDED(from, 4), \
         STRIDED(from, 5), STRIDED(from, 6), STRIDED(from, 7))
#define intel_sub_group_block_read8(from) BLOCK_READ(uint8, from)
#define intel_sub_group_block_read_us8(from) BLOCK_READ(ushort8, from)

// PoCL has no variables of the type half.
static float read_half(const void* bits) { return vload_half(0, (const half*)bits); }
typedef half real_half;
#undef cl_khr_fp16
#define half short
#define half4 short4

#if defined(FP64)
#define BYTES 8
#elif defined(TF32)
#define BYTES 4
#elif defined(FP16) || defined(BF16)
#define BYTES 2
#else
#define BYTES 1
#endif

static double value_of(const __global uchar* bytes) {
  const ushort bits = bytes[0] | bytes[BYTES > 1] << 8;
#if defined(FP16)
  return read_half(&bits);
#elif defined(BF16)
  return as_float((uint)bits << 16);
#elif defined(TF32)
  return as_float(*(const __global uint*)bytes & ~0x1FFFu);
#elif defined(FP64)
  return *(const __global double*)bytes;
#elif defined(INT8)
  return (char)bytes[0];
#else
  const int exponent = bits >> 3 & 15;
  const int significand = (bits & 7) + (exponent > 0 ? 8 : 0);
  return ((bits & 128) != 0 ? -1 : 1) * ldexp((double)significand, max(exponent, 1) - FP8_BIAS - 3);
#endif
}

// The byte in a sub-group's exchange at which element k of a row is, and the lane and register of an
// accumulator.
#define AT(lane, element) ((lane) * ITEM_BYTES + (element) * BYTES)
#if defined(MMA_SYNC)
#define ROWS 16
#define COLUMNS 8
#define LENGTH (32 / BYTES)
#ifdef FP64
#define OF_A(i, k) AT(i % 8 * 4 + k, i / 8)
#define OF_B(j, k) AT(j * 4 + k, 0)
#else
#define IN_REGISTER(row, k, index) AT(row * 4 + k * BYTES % 16 / 4, (index) * (4 / BYTES) + k % (4 / BYTES))
#define OF_A(i, k) IN_REGISTER(i % 8, k, k * BYTES / 16 * 2 + i / 8)
#define OF_B(j, k) IN_REGISTER(j, k, k* BYTES / 16)
#endif
#define ACC_LANE(i, j) (i % 8 * 4 + j / 2)
#define ACC_REGISTER(i, j) (i / 8 * 2 + j % 2)
#elif defined(WMMA)
#define ROWS 16
#define COLUMNS 16
#define LENGTH 16
#if RDNA == 3
#define OF_A(i, k) AT(lane / 16 * 16 + i, k)
#define ACC_LANE(i, j) (16 * i % 32 + j)
#define ACC_REGISTER(i, j) (i / 2)
#else
#define OF_A(i, k) (BYTES == 2 ? AT(16 * (k / 4 % 2) + i, k / 8 * 4 + k % 4) : AT(16 * (k / 8) + i, k % 8))
#define ACC_LANE(i, j) (16 * (i / 8) + j)
#define ACC_REGISTER(i, j) (i % 8)
#endif
#define OF_B OF_A
#elif defined(MFMA)
#define ROWS 16
#define COLUMNS 16
#define LENGTH (4 * a_bytes / BYTES)
#define OF_A(i, k) AT(16 * (k / (LENGTH / 4)) + i, k % (LENGTH / 4))
#define OF_B OF_A
#define ACC_LANE(i, j) (16 * (BYTES == 8 ? i % 4 : i / 4) + j)
#define ACC_REGISTER(i, j) (BYTES == 8 ? i / 4 : i % 4)
#else
#define ROWS 8
#define COLUMNS LANES
#define LENGTH (32 / BYTES)
#define OF_A(i, k) AT(k / (LENGTH / LANES), i * (LENGTH / LANES) + k % (LENGTH / LANES))
#define OF_B(j, k) AT(j, k)
#define ACC_LANE(i, j) j
#define ACC_REGISTER(i, j) i
#endif

static __attribute__((noinline)) void add_products(ACC* acc, const __global uchar* exchange, uint lane,
                                                   uint a_bytes) {
  for (uint i = 0; i < ROWS; ++i) {
    for (uint j = 0; j < COLUMNS; ++j) {
      if (ACC_LANE(i, j) != lane) continue;
      double sum = acc[ACC_REGISTER(i, j)];
      for (uint k = 0; k < LENGTH; ++k)
        sum += value_of(exchange + OF_A(i, k)) * value_of(exchange + 32 + OF_B(j, k));
      acc[ACC_REGISTER(i, j)] = sum;
    }
  }
}

#define RING_SIZE 128
typedef struct {
  // Exchanges take these in turn, so that one barrier is enough for each.
  uchar slots[2][64];
  uint exchanges;
  // The asynchronous copies that are under way, in a ring.
  uint groups, begun, ended;
  struct {
    ulong to, from;
    uint group;
  } copies[RING_SIZE];
} Item;

static __global Item* own_item(void) {
  return (__global Item*)(EXCHANGE + ITEM_BYTES * (get_global_id(1) * get_global_size(0) + get_global_id(0)));
}

// Returns the slot of the sub-group's first lane.
static __attribute__((noinline)) const __global uchar* offer(const void* a, uint a_bytes, const void* b,
                                                             uint b_bytes, __global Item* item, uint lane) {
  __global uchar* own = item->slots[++item->exchanges % 2];
  for (uint i = 0; i < a_bytes; ++i) own[i] = ((const uchar*)a)[i];
  for (uint i = 0; i < b_bytes; ++i) own[32 + i] = ((const uchar*)b)[i];
  return own - ITEM_BYTES * lane;
}

static const __global uchar* exchanged(const void* a, uint a_bytes, const void* b, uint b_bytes) {
  const __global uchar* exchange = offer(a, a_bytes, b, b_bytes, own_item(), LANE);
  barrier(CLK_GLOBAL_MEM_FENCE);
  return exchange;
}

static void emulate(ACC* acc, const void* a, uint a_bytes, const void* b, uint b_bytes) {
  add_products(acc, exchanged(a, a_bytes, b, b_bytes), LANE, a_bytes);
}

static uint word_of_lane(uint lane, uint word) {
  return *(const __global uint*)(exchanged(&word, 4, 0, 0) + AT(lane, 0));
}
#define __builtin_amdgcn_sched_barrier(mask)
#define __builtin_amdgcn_ds_bpermute(address, word) word_of_lane((address) / 4, word)

#ifdef MMA_SYNC

// These take the place of cl/matrix/ptx.h.
#define PTX_H

#ifdef FP64
static void mma_16x8(double* acc, double2 a, double b) { emulate(acc, &a, sizeof a, &b, sizeof b); }
#else
static void mma_16x8(ACC* acc, const uint* a, const uint* b) { emulate(acc, a, 16, b, 8); }
#endif

static __attribute__((noinline)) void take_matrices(uint* words, const __global uchar* rows, uint lane,
                                                    bool transposes) {
  for (uint half_word = 0; half_word < 8; ++half_word) {
    const uint along = lane % 4 * 2 + half_word % 2;
    const uint row = half_word / 2 * 8 + (transposes ? along : lane / 4);
    ((ushort*)words)[half_word] =
        ((const __global ushort*)(rows + AT(row, 0)))[transposes ? lane / 4 : along];
  }
}
static void load_matrices(uint* words, uint4 row, bool transposes) {
  take_matrices(words, exchanged(&row, sizeof row, 0, 0), LANE, transposes);
}
#define ldmatrix(words, row) load_matrices(words, *(row), false)
#define ldmatrix_transposed(words, row) load_matrices(words, *(row), true)

#ifdef ASYNC_COPY
// A copy spoils its destination at once, and fills it only when it is awaited.
static __attribute__((noinline)) void queue_copy(__global Item* item, __local uint4* to,
                                                 const __global uint4* from, bool needed) {
  if (!needed) return;
  *to = 0x7F7F7F7F;
  const uint at = item->begun++ % RING_SIZE;
  item->copies[at].to = (ulong)to;
  item->copies[at].from = (ulong)from;
  item->copies[at].group = item->groups;
}
static __attribute__((noinline)) void await_copies(__global Item* item, uint pending) {
  for (; item->ended != item->begun; ++item->ended) {
    const uint at = item->ended % RING_SIZE;
    if (item->copies[at].group + pending >= item->groups) return;
    *(__local uint4*)item->copies[at].to = *(const __global uint4*)item->copies[at].from;
  }
}
#define copy_async(to, from, needed) queue_copy(own_item(), to, from, needed)
#define COMMIT_COPIES() ++own_item()->groups
#define AWAIT_COPIES(pending) await_copies(own_item(), pending)
#endif

#define shuffle_xor(value, lane_mask) as_float(word_of_lane(LANE ^ (lane_mask), as_uint(value)))
#define fast_exp2 native_exp2
static __attribute__((noinline)) uint two_halves(float low, float high) {
  uint both;
  vstore_half2_rte((float2)(low, high), 0, (real_half*)&both);
  return both;
}

#else

// It takes the place of the function that BUILTIN names.
#define EMULATION(A, B, C)                                         \
  static __attribute__((overloadable)) C emulated(A a, B b, C c) { \
    emulate((ACC*)&c, &a, sizeof a, &b, sizeof b);                 \
    return c;                                                      \
  }
#define JOINED_NOW(a, b) a##b
#define JOINED(a, b) JOINED_NOW(a, b)
#undef BUILTIN
// clang-format off
#if defined(WMMA)
EMULATION(short16, short16, JOINED(ACC, 8))
EMULATION(short8, short8, JOINED(ACC, 8))
EMULATION(int4, int4, JOINED(ACC, 8))
EMULATION(int2, int2, JOINED(ACC, 8))
#ifdef INT8
#define BUILTIN(a_is_signed, a, b_is_signed, b, c, clamps) emulated(a, b, c)
#else
#define BUILTIN emulated
#endif
#elif defined(MFMA)
EMULATION(short4, short4, JOINED(ACC, 4))
EMULATION(float2, float2, JOINED(ACC, 4))
EMULATION(double, double, JOINED(ACC, 4))
EMULATION(long, long, JOINED(ACC, 4))
EMULATION(int, int, JOINED(ACC, 4))
#define BUILTIN(a, b, c, cbsz, abid, blgp) emulated(a, b, c)
#else
EMULATION(int8, int8, JOINED(ACC, 8))
EMULATION(short8, int8, JOINED(ACC, 8))
#define BUILTIN emulated
#endif
// clang-format on

#endif
