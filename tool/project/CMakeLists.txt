add_library(rowmap_project STATIC
  Cuda.cpp
  Database.cpp
  FileScan.cpp
  Flags.cpp
  Invocation.cpp
  Outline.cpp
  Project.cpp
  Scanner.cpp
  TidyOptions.cpp
  Tokens.cpp
  Wrappers.cpp
)
target_link_libraries(rowmap_project PUBLIC
  rowmap_support ${ROWMAP_CLANG_TIDY} ${ROWMAP_CLANG_CPP} LLVM)
target_compile_definitions(rowmap_project PUBLIC
  ROWMAP_VERSION="${PROJECT_VERSION}"
  ROWMAP_FORTRAN_DIR="${ROWMAP_FORTRAN_DIR}")
target_precompile_headers(rowmap_project REUSE_FROM rowmap_rules)

rowmap_embed_all(CheckPages ${PROJECT_SOURCE_DIR}/docs/checks *.md)

# clangd and clang-tidy read the fallback headers from the disk.
set(fallback_dir ${PROJECT_BINARY_DIR}/${ROWMAP_FALLBACK_DIR})
file(GLOB_RECURSE fallbacks CONFIGURE_DEPENDS
  RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fallback fallback/*.h)
foreach(header ${fallbacks})
  configure_file(fallback/${header} ${fallback_dir}/${header} COPYONLY)
endforeach()

# Writes the fallback header hip/TWIN: CUDA's HEADER, under HIP's names.
function(rowmap_hip_twin header twin)
  file(READ fallback/${header} text)
  string(REPLACE "\"vector_types.h" "\"../vector_types.h" text "${text}")
  string(REPLACE "\"cuComplex.h\"" "<hip/hip_complex.h>" text "${text}")
  string(REPLACE "<cuda_" "<hip/hip_" text "${text}")
  string(REPLACE "cuda" "hip" text "${text}")
  string(REPLACE "CUDA" "HIP" text "${text}")
  string(REGEX REPLACE "cu(blas|C|Float|Double)" "hip\\1" text "${text}")
  string(REGEX REPLACE "CU(BLAS|COMPLEX)" "HIP\\1" text "${text}")
  file(CONFIGURE OUTPUT ${fallback_dir}/hip/${twin} CONTENT "@text@" @ONLY)
endfunction()
rowmap_hip_twin(cuda_runtime_api.h rowmap_routines.h)
rowmap_hip_twin(cuda_runtime.h rowmap_overloads.h)
rowmap_hip_twin(cublas_v2.h rowmap_blas.h)
rowmap_hip_twin(cuComplex.h hip_complex.h)

rowmap_embed_all(FallbackHeaders ${fallback_dir} *.h)
install(DIRECTORY ${fallback_dir}/ DESTINATION ${ROWMAP_FALLBACK_DIR})
