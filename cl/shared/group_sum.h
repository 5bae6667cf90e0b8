// Adds up one value of the type SUM from each of a group's GROUP items. Only item 0 gets the sum.
INLINE SUM group_sum(SUM value, LOCAL SUM* room) {
  const uint item = get_local_id(0);
  room[item] = value;
  FOR(level, 13) {
    const uint apart = 4096 >> level;
    if (apart < GROUP) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (item < apart && item + apart < GROUP) room[item] = value += room[item + apart];
    }
  }
  return value;
}
