#pragma once

#include <stdint.h>

/// To the nearest byte, and ties to the even one. Adding 1.5 x 2^23 rounds in a way that compilers vectorise.
static inline uint8_t to_byte(float value) {
  const float shifted = value + 0x1.8p23F;
  const int32_t whole = (int32_t)(shifted - 0x1.8p23F);
  return (uint8_t)(whole < 0 ? 0 : whole > 255 ? 255 : whole);
}
