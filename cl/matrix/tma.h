// Hopper's tensor memory accelerator (TMA), which copies boxes of a matrix into the swizzled tiles of
// sm_90a.h, and fills what lies outside the matrix with zeros. It feeds a producer-consumer pipeline: one
// work-item, the producer, issues the copies into a circular buffer of pipeline stages, and the consumers'
// warps release each stage when they have used it.

#include "matrix/sm_90a.h"

#define MAP_WORDS 32

// Makes the tensor map of a matrix, for boxes of `box_rows` rows of ROW_BYTES. A whole warp calls it. OpenCL
// gives the host no addresses, so the kernel has to do this.
INLINE void make_tensor_map(__global uint* map, LOCAL uint* local_map, const __global void* matrix, uint rows,
                            uint row_bytes, uint box_rows) {
  const uint lane = get_local_id(0) % 32;
  local_map[lane] = 0;
  sync_warp();
  if (lane == 0) {
    // clang-format off
#define SET(field, bits, value) "tensormap.replace.tile." field ".shared::cta.b1024.b" bits " [%0], " value "; "
    asm volatile(SM_90A(SET("global_address", "64", "%1")
                        SET("rank", "32", "1")  // Two dimensions.
                        SET("elemtype", "32", "0")  // Bytes.
                        SET("swizzle_mode", "32", "3")  // Of 128 bytes.
                        SET("global_dim", "32", "0, %2") SET("global_dim", "32", "1, %3")
                        SET("global_stride", "64", "0, %4")
                        SET("box_dim", "32", "0, %5") SET("box_dim", "32", "1, %6")
                        SET("element_stride", "32", "0, 1") SET("element_stride", "32", "1, 1"))
                 : : "r"(shared_address(local_map)), "l"((ulong)matrix), "r"(row_bytes), "r"(rows),
                     "l"((ulong)row_bytes), "r"(ROW_BYTES), "r"(box_rows) : "memory");
    // clang-format on
  }
  sync_warp();
  asm volatile(SM_90A("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync."
                      "aligned [%0], [%1], 128; "
                      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128; "
                      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;")
               :
               : "l"((ulong)map), "r"(shared_address(local_map))
               : "memory");
}

// `iteration` counts the uses of stages from 0, for the producer and each consumer alike. Its remainder by
// `stages` is the stage, and the quotient is the phase of that stage's mbarriers.
typedef struct {
  uint data;
  uint barriers;  // Two mbarriers of 8 bytes for each stage: full and empty.
  uint stages;
  uint stage_bytes;
} Pipeline;

INLINE uint stage_address(Pipeline pipeline, uint iteration) {
  return pipeline.data + iteration % pipeline.stages * pipeline.stage_bytes;
}
INLINE uint full_barrier(Pipeline pipeline, uint iteration) {
  return pipeline.barriers + iteration % pipeline.stages * 16;
}
INLINE uint empty_barrier(Pipeline pipeline, uint iteration) { return full_barrier(pipeline, iteration) + 8; }

// Every item calls it, before a barrier of the work-group.
INLINE void init_pipeline(Pipeline pipeline, uint consumer_warps) {
  const uint stage = get_local_id(0);
  if (stage < pipeline.stages) {
    asm volatile(SM_90A("mbarrier.init.shared::cta.b64 [%0], 1; mbarrier.init.shared::cta.b64 [%1], %2; "
                        "fence.proxy.async;")
                 :
                 : "r"(full_barrier(pipeline, stage)), "r"(empty_barrier(pipeline, stage)),
                   "r"(consumer_warps)
                 : "memory");
  }
}

INLINE void mbarrier_wait(uint address, uint phase) {
  asm volatile(SM_90A("{ .reg .pred over; AGAIN: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1; "
                      "@!over bra AGAIN; }")
               :
               : "r"(address), "r"(phase % 2)
               : "memory");
}

INLINE void wait_until_empty(Pipeline pipeline, uint iteration) {
  mbarrier_wait(empty_barrier(pipeline, iteration), iteration / pipeline.stages + 1);
}

// The producer waits until a stage is empty, and announces the bytes of all its `tma_load`s.
INLINE void producer_acquire(Pipeline pipeline, uint iteration) {
  wait_until_empty(pipeline, iteration);
  asm volatile(SM_90A("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")
               :
               : "r"(full_barrier(pipeline, iteration)), "r"(pipeline.stage_bytes)
               : "memory");
}

INLINE void tma_load(Pipeline pipeline, uint iteration, uint offset, const __global uint* map, uint row,
                     uint byte) {
  asm volatile(SM_90A("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], "
                      "[%1, {%2, %3}], [%4];")
               :
               : "r"(stage_address(pipeline, iteration) + offset), "l"((ulong)map), "r"(byte), "r"(row),
                 "r"(full_barrier(pipeline, iteration))
               : "memory");
}

// Waits until a stage is full, and returns its address.
INLINE uint consumer_wait(Pipeline pipeline, uint iteration) {
  mbarrier_wait(full_barrier(pipeline, iteration), iteration / pipeline.stages);
  return stage_address(pipeline, iteration);
}

INLINE void consumer_release(Pipeline pipeline, uint iteration) {
  asm volatile(
      SM_90A(
          "{ .reg .pred first; setp.eq.u32 first, %1, 0; @first mbarrier.arrive.shared::cta.b64 _, [%0]; }")
      :
      : "r"(empty_barrier(pipeline, iteration)), "r"((uint)get_local_id(0) % 32)
      : "memory");
}
