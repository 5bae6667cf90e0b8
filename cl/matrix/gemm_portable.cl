// matrix.gemm in plain OpenCL C.

// clang-format off
#ifdef INT8
#include "matrix/inner_product.h"
#else
#include "matrix/outer_product.h"
#endif
#include "matrix/gemm.h"
