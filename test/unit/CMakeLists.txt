# One GoogleTest binary for all of rowmap. Add your file to the list.
find_package(GTest CONFIG QUIET)
if(NOT GTest_FOUND)
  rowmap_left_out("the unit tests" "They need GoogleTest (libgtest-dev, libgmock-dev)")
  rowmap_skipped_test(unit "GoogleTest is missing")
  return()
endif()

add_executable(rowmap-unit-tests
  analysis/DataFlowTest.cpp
  analysis/DomainTest.cpp
  core/MapLifetimeTest.cpp
  core/RoutinesTest.cpp
  core/ShapeTest.cpp
  core/PackingTest.cpp
  core/TimelineTest.cpp
  driver/FollowersTest.cpp
  driver/GroupingTest.cpp
  driver/ReportTest.cpp
  edit/NamesTest.cpp
  fix/CodeCursorTest.cpp
  fix/RewriteTest.cpp
  model/ItemTest.cpp
  output/DiffTest.cpp
  project/FlagsTest.cpp
  project/ScannerTest.cpp
  verify/CompareTest.cpp
)
target_link_libraries(rowmap-unit-tests PRIVATE
  rowmap_rules rowmap_verify GTest::gmock_main)
# libc++abi puts its cxxabi.h among LLVM's headers, where it clashes with libstdc++.
target_compile_definitions(rowmap-unit-tests PRIVATE GTEST_HAS_CXXABI_H_=0)
target_precompile_headers(rowmap-unit-tests PRIVATE
  <gmock/gmock.h>
  <llvm/Support/Error.h>)
if(ROWMAP_FORTRAN)
  target_sources(rowmap-unit-tests PRIVATE fortran/DomainTest.cpp)
  target_link_libraries(rowmap-unit-tests PRIVATE rowmap_fortran)
endif()
add_test(NAME unit COMMAND rowmap-unit-tests)
