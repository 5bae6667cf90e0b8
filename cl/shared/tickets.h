// A counter that numbers the work-groups in the order in which they ask, whatever their ids. It runs
// through two launches, so a ticket also names one of two buffers. A launch uses that one and clears the
// other for the next, which saves a launch for clearing.

INLINE uint tile_count(void) { return get_num_groups(0); }
INLINE uint buffer_of(uint ticket) { return ticket >= tile_count(); }
INLINE uint tile_of(uint ticket) { return ticket - buffer_of(ticket) * tile_count(); }

// One item of each group calls this.
INLINE uint next_ticket(__global uint* counter) {
  const uint last = 2 * tile_count() - 1;
  const uint ticket = min(atomic_inc(counter), last);
  if (ticket == last) atomic_xchg(counter, 0);
  return ticket;
}

// Or every item calls this.
INLINE uint draw_ticket(__global uint* counter, LOCAL uint* broadcast) {
  if (get_local_id(0) == 0) *broadcast = next_ticket(counter);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *broadcast;
}
