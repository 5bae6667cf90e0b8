// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): the four random words for one counter. The counter's
// upper two words are 0.

// All that the rounds need of the counter's lowest word. A loop over counters can add to it, and so save a
// multiplication.
INLINE ulong philox_product(uint word) { return (ulong)0xD2511F53u * word; }

INLINE void philox(uint* w, ulong low_product, uint counter_high, ulong seed) {
  w[1] = counter_high, w[2] = 0, w[3] = 0;
  FOR(round, 10) {
    // With shifts in place of as_uint2, compilers widen the whole chain to 64 bits.
    const uint2 first = as_uint2(round == 0 ? low_product : philox_product(w[0]));
    const uint2 second = as_uint2((ulong)0xCD9E8D57u * w[2]);
    w[0] = second.y ^ w[1] ^ ((uint)seed + round * 0x9E3779B9u);
    w[2] = first.y ^ w[3] ^ ((uint)(seed >> 32) + round * 0xBB67AE85u);
    w[1] = second.x;
    w[3] = first.x;
  }
}
