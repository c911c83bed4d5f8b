# Unit tests, executed cases and end-to-end tests, all run by CTest.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

add_subdirectory(layers)
add_subdirectory(unit)
add_subdirectory(cases)
add_subdirectory(frontends)
add_subdirectory(verify)
add_subdirectory(runtime)
add_subdirectory(random)
