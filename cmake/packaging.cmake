# `cpack` in the build folder makes a .deb and a relocatable .tar.gz.

install(FILES docs/clgauge.1 DESTINATION share/man/man1)

# The archive is for machines with no network, so it brings the libraries that a bare system lacks. FFTW (GPL), OpenSSL,
# MPI and CUDA are left to the machine. Each library goes with the notice of the package that it came from.
set(libraries fmt muparser pugixml utf8proc png jpeg gomp OpenCL)
if(CLGAUGE_OPTIONAL_LIBRARIES)
  list(APPEND libraries clblast clFFT)
endif()
foreach(name IN LISTS libraries)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${name}.so OUTPUT_VARIABLE link OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(NOT EXISTS "${link}")
    continue()
  endif()
  file(REAL_PATH "${link}" library)
  string(REGEX MATCH "[^/]+\\.so\\.[0-9]+" soname "${library}")
  install(FILES "${library}" DESTINATION lib/clgauge RENAME "${soname}" COMPONENT bundled EXCLUDE_FROM_ALL)
  execute_process(COMMAND dpkg-query --search "${library}" OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^[^:]+" AND EXISTS "/usr/share/doc/${CMAKE_MATCH_0}/copyright")
    install(FILES "/usr/share/doc/${CMAKE_MATCH_0}/copyright" DESTINATION share/doc/clgauge/bundled RENAME "${soname}.txt"
            COMPONENT bundled EXCLUDE_FROM_ALL)
  endif()
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The clgauge project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "OpenCL and CUDA benchmark that checks every result")
set(CPACK_PACKAGE_DESCRIPTION "It compares GPUs across vendors, gates driver updates and makes reports.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, libclblast1, libclfft2, libfftw3-single3, libfftw3-double3, libssl3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, libfftw3-mpi3")
set(CPACK_CLGAUGE_BUILD_DIR "${PROJECT_BINARY_DIR}")
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/each_package.cmake")
include(CPack)
