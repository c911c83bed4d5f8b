find_path(ROWMAP_FLANG_MODULES __fortran_builtins.mod
  HINTS ${LLVM_INCLUDE_DIRS} PATH_SUFFIXES flang NO_DEFAULT_PATH)
set(flang_libraries "")
foreach(part Semantics Evaluate Parser Support Decimal)
  find_library(ROWMAP_FLANG_${part} Fortran${part} HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
  list(APPEND flang_libraries ${ROWMAP_FLANG_${part}})
endforeach()
set(has_flang ON)
if(NOT ROWMAP_FLANG_MODULES OR flang_libraries MATCHES NOTFOUND)
  set(has_flang OFF)
endif()

option(ROWMAP_FORTRAN "Read Fortran, with Flang's libraries" ${has_flang})
if(NOT ROWMAP_FORTRAN)
  rowmap_left_out(Fortran "It needs -DROWMAP_FORTRAN=ON, and Flang's libraries (libflang-22-dev)")
  return()
elseif(NOT has_flang)
  message(FATAL_ERROR "ROWMAP_FORTRAN needs Flang's libraries. On Debian:\n"
    "  apt-get install libflang-22-dev")
endif()

if(NOT EXISTS ${ROWMAP_FLANG_MODULES}/omp_lib.mod)
  rowmap_left_out("Fortran's omp_lib, which this Flang lacks"
    "Its routines count as unseen code, and 'omp_lib.h' needs an -I")
endif()

# The only files that include Flang's headers. Optimising them takes minutes.
add_library(rowmap_flang STATIC flang/CopyTree.cpp flang/Flang.cpp)
target_link_libraries(rowmap_flang PUBLIC rowmap_options ${flang_libraries} quadmath)
target_compile_options(rowmap_flang PRIVATE -O0 -g0)
target_compile_definitions(rowmap_flang PRIVATE FLANG_LITTLE_ENDIAN=1)
set_source_files_properties(flang/Flang.cpp PROPERTIES COMPILE_OPTIONS -std=c++17)

add_library(rowmap_fortran STATIC
  Amendment.cpp
  ClauseEdit.cpp
  DataFindings.cpp
  Directive.cpp
  EmitComponents.cpp
  EmitUpdate.cpp
  Findings.cpp
  Hazards.cpp
  IdleDirectives.cpp
  Layout.cpp
  LossFindings.cpp
  Options.cpp
  PlanComponents.cpp
  PlanHolder.cpp
  PlanUpdate.cpp
  RuntimeTests.cpp
  Sequence.cpp
  ShallowFindings.cpp
  Sources.cpp
  Syntax.cpp
  analysis/Calls.cpp
  analysis/DeviceUses.cpp
  analysis/Directives.cpp
  analysis/Events.cpp
  analysis/Expressions.cpp
  analysis/History.cpp
  analysis/Losses.cpp
  analysis/Memory.cpp
  analysis/Objects.cpp
  analysis/Parts.cpp
  analysis/Recorder.cpp
  analysis/Runs.cpp
  analysis/ShallowMaps.cpp
  analysis/Sketches.cpp
  analysis/State.cpp
  analysis/Statements.cpp
  analysis/Summary.cpp
  analysis/Value.cpp
  analysis/Web.cpp
)
target_link_libraries(rowmap_fortran PUBLIC rowmap_core rowmap_flang)
target_precompile_headers(rowmap_fortran REUSE_FROM rowmap_core)
