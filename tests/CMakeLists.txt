add_library(clgauge-fault-layer MODULE layer/fault_layer.cpp)
target_compile_definitions(clgauge-fault-layer PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_1_APIS)
target_compile_options(clgauge-fault-layer PRIVATE -fno-sanitize=all) # It crashes on purpose.
target_include_directories(clgauge-fault-layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})

# The test of aarch64 compiles this by itself; here it is compiled so that the linter knows it.
add_library(clgauge-exercise OBJECT cross/exercise.c)
target_include_directories(clgauge-exercise PRIVATE ${PROJECT_SOURCE_DIR})

clgauge_sources(sources support/*.cpp unit/*.cpp catalogue/*.cpp commands/*.cpp families/*.cpp)
if(NOT TARGET clgauge_nvrtc)
  list(FILTER sources EXCLUDE REGEX nvrtc)
endif()
add_executable(clgauge-tests ${sources})
# In bin, it finds kernels, suites and workers as clgauge does.
set_target_properties(clgauge-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_dependencies(clgauge-tests programs clgauge-fault-layer)
target_compile_options(clgauge-tests PRIVATE -O0)
set_source_files_properties(unit/verdicts.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_include_directories(clgauge-tests PRIVATE .)
target_compile_definitions(clgauge-tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS DOCTEST_CONFIG_USE_STD_HEADERS)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";FAULT_LAYER=\"$<TARGET_FILE:clgauge-fault-layer>\"")
target_link_libraries(clgauge-tests PRIVATE clgauge_benchmarks clgauge_opencl clgauge_report doctest::doctest
                      $<TARGET_NAME_IF_EXISTS:clgauge_nvrtc>)

set(CLGAUGE_AMD_CLANG clang-15 CACHE STRING "The clang that fits the installed AMD device libraries")
set_source_files_properties(catalogue/portability.cpp PROPERTIES COMPILE_DEFINITIONS "AMD_CLANG=\"${CLGAUGE_AMD_CLANG}\"")

# A test's suite is its label; scripts/test leaves out the label `slow` unless it is given --all.
include(${doctest_DIR}/doctest.cmake)
doctest_discover_tests(clgauge-tests ADD_LABELS 1 PROPERTIES TIMEOUT 1200)
