// One work-item runs a chain of dependent instructions, whose time follows the device's clock and nothing
// else. `state[1]` gets the cycles that the chain took, or 0 where they cannot be counted.

#if defined(__NV_CL_C_VERSION) || defined(__CUDACC_RTC__)
// Naming `chain` keeps the reading in its place, before or after the chain.
#define READ_CYCLES(cycles, chain) asm volatile("mov.u32 %0, %%clock;" : "=r"(cycles), "+r"(chain))
#else
#define READ_CYCLES(cycles, chain) cycles = 0
#endif

__kernel void clock_probe(__global uint* restrict state, uint steps) {
  uint chain = steps;
  uint start;
  uint end;
  READ_CYCLES(start, chain);
  for (uint step = 0; step < steps; ++step) {
    FOR(i, 64) chain = chain * chain + step;
  }
  READ_CYCLES(end, chain);
  state[0] = chain;
  state[1] = end - start;
}
