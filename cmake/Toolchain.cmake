# Finds LLVM 22, and sets the flags that all of rowmap's code is built with.

# LLVM's own file reports optional libraries that rowmap has no use for.
set(CMAKE_MESSAGE_LOG_LEVEL NOTICE)
find_package(LLVM 22.1 CONFIG QUIET HINTS /usr/lib/llvm-22)
unset(CMAKE_MESSAGE_LOG_LEVEL)
if(LLVM_FOUND)
  find_library(ROWMAP_CLANG_CPP clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
  find_library(ROWMAP_CLANG_TIDY clangTidy HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
endif()
if(NOT LLVM_FOUND OR NOT ROWMAP_CLANG_CPP OR NOT ROWMAP_CLANG_TIDY)
  message(FATAL_ERROR
    "rowmap needs LLVM 22 with Clang's and clang-tidy's libraries. On Debian:\n"
    "  apt-get install clang-22 llvm-22-dev libclang-22-dev libclang-cpp22-dev\n"
    "Without root, tool/scripts/demo.sh takes them from conda-forge.\n"
    "For an LLVM 22 in another place, pass -DLLVM_DIR=PREFIX/lib/cmake/llvm.")
endif()

# Tells the user of a part that this build lacks, and how to get it.
function(rowmap_left_out what remedy)
  message(NOTICE "rowmap: left out: ${what}. ${remedy}.")
endfunction()

find_library(ROWMAP_OMPTARGET omptarget NO_DEFAULT_PATH
  HINTS ${LLVM_LIBRARY_DIR} PATH_SUFFIXES ${LLVM_HOST_TRIPLE})
if(NOT ROWMAP_OMPTARGET)
  rowmap_left_out("LLVM's CPU device, since this LLVM has no libomptarget"
    "'rowmap verify' will use GCC's")
endif()

find_program(ROWMAP_CCACHE ccache)
if(ROWMAP_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${ROWMAP_CCACHE})
endif()

find_program(ROWMAP_LLD ld.lld HINTS ${LLVM_TOOLS_BINARY_DIR} NO_DEFAULT_PATH)
if(ROWMAP_LLD AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_link_options(-fuse-ld=lld)
endif()

# Before glibc 2.34, threads are in a library of their own.
add_link_options(-pthread)

# An LLVM in a conda environment needs that environment's C++ library, whatever
# a cluster's modules have put into LD_LIBRARY_PATH.
if(EXISTS ${LLVM_INSTALL_PREFIX}/conda-meta)
  add_link_options(LINKER:--disable-new-dtags)
endif()

if(ROWMAP_ASSERTIONS)
  # The layout of LLVM's classes follows its own abi-breaking.h, not NDEBUG, so
  # this works with an LLVM that was built without assertions.
  add_compile_options(-UNDEBUG -D_GLIBCXX_ASSERTIONS)
endif()

if(ROWMAP_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
    -fno-omit-frame-pointer -g1)
  add_link_options(-fsanitize=address,undefined)
endif()

# Every C++ target links this. Includes are written from the repository's root.
add_library(rowmap_options INTERFACE)
target_include_directories(rowmap_options INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
target_include_directories(rowmap_options SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})
target_compile_options(rowmap_options INTERFACE
  -fno-exceptions -Wall -Wextra -Wno-missing-field-initializers
  # libstdc++ 12 calls a deprecated function of its own in std::stable_sort.
  -Wno-deprecated-declarations
  $<$<BOOL:${ROWMAP_WERROR}>:-Werror>
  $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

# Writes NAME.inc, the bytes of FILE as a C++ raw string literal, into the
# build tree, at the calling folder's path.
function(rowmap_embed name file)
  file(READ ${file} text)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name}.tmp "R\"embedded(${text})embedded\"\n")
  configure_file(${CMAKE_CURRENT_BINARY_DIR}/${name}.tmp
    ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc COPYONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

# Writes NAME.inc, a list of {path, text} for the files below FOLDER that match
# PATTERN.
function(rowmap_embed_all name folder pattern)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/${pattern})
  set(list "")
  foreach(file ${files})
    rowmap_embed(${file} ${folder}/${file})
    string(APPEND list "{\"${file}\",\n#include \"${file}.inc\"\n},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "${list}" @ONLY)
endfunction()
