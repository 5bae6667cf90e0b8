# What the supervisor and the workers share.
clgauge_sources(sources core/*.cpp os/*.cpp run/*.cpp)
add_library(clgauge_core STATIC ${sources})
target_include_directories(clgauge_core PUBLIC . ${PROJECT_SOURCE_DIR})
target_compile_definitions(clgauge_core PUBLIC CLGAUGE_VERSION="${PROJECT_VERSION}")
target_link_libraries(clgauge_core PUBLIC clgauge_ref fmt::fmt nlohmann_json::nlohmann_json
                      OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})

# Objects, and no archive: nothing refers to a benchmark, which registers itself.
clgauge_sources(sources bench/*.cpp)
add_library(clgauge_benchmarks OBJECT ${sources})
target_link_libraries(clgauge_benchmarks PUBLIC clgauge_core)

clgauge_sources(sources report/*.cpp)
add_library(clgauge_report STATIC ${sources})
target_include_directories(clgauge_report SYSTEM PRIVATE ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(clgauge_report PUBLIC clgauge_core pugixml::pugixml)

clgauge_sources(sources cli/*.cpp)
clgauge_program(clgauge bin ${sources})
target_link_libraries(clgauge PRIVATE clgauge_report CLI11::CLI11)

clgauge_program(clgauge-worker-cpu libexec/clgauge cpu/worker.cpp)
target_compile_definitions(clgauge-worker-cpu PRIVATE CLGAUGE_C_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")

add_library(clgauge_opencl OBJECT opencl/backend.cpp opencl/device.cpp opencl/errors.cpp)
target_compile_definitions(clgauge_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120 CL_HPP_TARGET_OPENCL_VERSION=120
                           CL_HPP_MINIMUM_OPENCL_VERSION=120)
target_link_libraries(clgauge_opencl PUBLIC clgauge_core OpenCL::OpenCL)
clgauge_program(clgauge-worker-opencl libexec/clgauge opencl/worker.cpp)
target_link_libraries(clgauge-worker-opencl PRIVATE clgauge_opencl)

# Optional libraries are loaded when a case needs them, so only their headers are looked for.
if(CLGAUGE_OPTIONAL_LIBRARIES)
  find_path(CLBLAST_INCLUDE_DIR clblast_c.h)
endif()
if(CLGAUGE_OPTIONAL_LIBRARIES AND CLBLAST_INCLUDE_DIR)
  target_sources(clgauge_opencl PRIVATE opencl/clblast.cpp)
  target_include_directories(clgauge_opencl SYSTEM PRIVATE ${CLBLAST_INCLUDE_DIR})
  set(with_clblast ON)
endif()
add_feature_info(CLBlast with_clblast "the clblast variant of math.gemm")
