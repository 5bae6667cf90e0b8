// The least that a kernel can do and still show that it ran.

__kernel GROUP_SIZE(1, 1) void store_token(__global uint* to, uint token) { *to = token; }
