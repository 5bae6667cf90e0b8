#include "opencl/backend.hpp"
#include "run/worker_loop.hpp"

int main() { return clgauge::serve(*clgauge::opencl::make_backend()); }
