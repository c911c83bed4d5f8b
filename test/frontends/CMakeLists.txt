# End-to-end tests of the command, the plugin, clangd and the installed tree.
set(environment
  PYTHONPATH=${PROJECT_SOURCE_DIR}/test
  ROWMAP_BUILD=${PROJECT_BINARY_DIR}
  ROWMAP_LLVM_BIN=${LLVM_TOOLS_BINARY_DIR})
foreach(name command header project flags dialects sections partners program released analysis cuda hip fortran
    tidy clangd install manual scripts tutorial)
  add_test(NAME frontends.${name}
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(frontends.${name} PROPERTIES
    SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endforeach()
