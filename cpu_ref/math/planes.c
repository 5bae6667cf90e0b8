#include "planes.h"

#include <math.h>

#include "../extent.h"
#include "../vectorized.h"

enum { tile = 32 };

// basis[x][u] is the weight of sample x in coefficient u.
static void make_basis(double basis[8][8]) {
  for (int x = 0; x < 8; ++x) {
    for (int u = 0; u < 8; ++u) {
      basis[x][u] = u == 0 ? sqrt(0.125) : 0.5 * cos((2 * x + 1) * u % 32 * acos(-1.0) / 16);
    }
  }
}

#define T float
#define NAMED(name) name##_f32
#include "planes_typed.inc"

#define T double
#define NAMED(name) name##_f64
#include "planes_typed.inc"
