# rowmap-fortran, the process in which the command reads a Fortran file.
if(NOT ROWMAP_FORTRAN)
  return()
endif()

add_executable(rowmap-fortran Main.cpp)
target_link_libraries(rowmap-fortran PRIVATE rowmap_fortran rowmap_support LLVM)
target_link_options(rowmap-fortran PRIVATE LINKER:--gc-sections)
set_target_properties(rowmap-fortran PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${ROWMAP_FORTRAN_DIR})
install(TARGETS rowmap-fortran DESTINATION ${ROWMAP_FORTRAN_DIR})

# Flang's intrinsic modules go along, so that using rowmap needs no Flang.
file(GLOB modules ${ROWMAP_FLANG_MODULES}/*.mod ${ROWMAP_FLANG_MODULES}/omp_lib.h)
file(COPY ${modules} DESTINATION ${PROJECT_BINARY_DIR}/${ROWMAP_FORTRAN_DIR}/modules)
install(FILES ${modules} DESTINATION ${ROWMAP_FORTRAN_DIR}/modules)
