#include <stdint.h>

// What a launch is to a device, starting and joining its threads is to OpenMP.
void ref_store_token(uint32_t* to, uint32_t token) {
#pragma omp parallel
  {
#pragma omp master
    *to = token;
  }
}
