clgauge_sources(sources *.c)
add_library(clgauge_ref STATIC ${sources})
# The references are what cpu:0 times, so they are optimised in every build type.
target_compile_options(clgauge_ref PRIVATE -O3 -fno-math-errno)
target_link_libraries(clgauge_ref PUBLIC OpenMP::OpenMP_C m)
