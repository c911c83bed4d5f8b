add_executable(rowmap Main.cpp)
target_link_libraries(rowmap PRIVATE rowmap_output rowmap_rules rowmap_verify)
# As for a library, so that the precompiled header fits.
target_compile_options(rowmap PRIVATE -fPIC)
target_precompile_headers(rowmap REUSE_FROM rowmap_core)
install(TARGETS rowmap EXPORT rowmap)

add_subdirectory(manual)
