cmake_minimum_required(VERSION 3.20)

# Clang builds the precompiled headers that clang-tidy can read back.
if(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX})
  find_program(ROWMAP_DEFAULT_CXX clang++-22)
  find_program(ROWMAP_DEFAULT_CC clang-22)
  if(ROWMAP_DEFAULT_CXX AND ROWMAP_DEFAULT_CC)
    set(CMAKE_CXX_COMPILER ${ROWMAP_DEFAULT_CXX})
    set(CMAKE_C_COMPILER ${ROWMAP_DEFAULT_CC})
  endif()
endif()

project(rowmap VERSION 0.2.0 LANGUAGES C CXX
  DESCRIPTION "Finds and fixes pointer tables in GPU offload code")

option(ROWMAP_WERROR "Treat compiler warnings as errors" OFF)
option(ROWMAP_ASSERTIONS "Keep assertions in optimised builds" OFF)
option(ROWMAP_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(ROWMAP_DOC_DIR share/doc/rowmap)

include(cmake/Toolchain.cmake)
include(CTest)

add_subdirectory(rules)
add_subdirectory(tool)
include(cmake/Packaging.cmake)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
