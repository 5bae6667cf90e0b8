// What the kernels that run only on Hopper share. They keep their operands in tiles in local (shared) memory.
//
// A tile's rows are 128 bytes long. It starts at a multiple of 1,024 bytes, and has the 128-byte swizzle:
// vector `i` of row `r`, of 16 bytes, is stored at position `i ^ r % 8`.

#ifndef SM_90A_H
#define SM_90A_H

#include "matrix/ptx.h"

// Hides PTX from NVIDIA's OpenCL compiler, which would refuse it. The host takes it out of the comment.
#define SM_90A(ptx) "/*sm_90a " ptx " sm_90a*/"

#define ROW_BYTES 128

// The first address in an array at which a tile can start.
INLINE uint first_tile_address(const LOCAL void* array) { return (shared_address(array) + 1023) & ~1023u; }

// The shuffle tells the compiler that a whole warp has the same value, which spares it work for each wgmma.
INLINE uint warpgroup_id(void) {
  uint number = get_local_id(0) / 128;
  asm volatile("shfl.sync.idx.b32 %0, %0, 0, 31, -1;" : "+r"(number));
  return number;
}

INLINE void sync_warp(void) { asm volatile("bar.warp.sync -1;" : : : "memory"); }

// wgmma and TMA reach local memory through the async proxy. This orders an item's own loads and stores before
// them.
INLINE void fence_async_proxy(void) { asm volatile(SM_90A("fence.proxy.async.shared::cta;") : : : "memory"); }

// Register reallocation: the producer warpgroup leaves its registers to the two consumers.
INLINE void give_up_registers(void) { asm volatile(SM_90A("setmaxnreg.dec.sync.aligned.u32 40;")); }
INLINE void take_registers(void) { asm volatile(SM_90A("setmaxnreg.inc.sync.aligned.u32 232;")); }

#endif
