# Below the prefix: the headers that stand in for missing ones, and Fortran's reader.
set(ROWMAP_FALLBACK_DIR lib/rowmap/fallback)
set(ROWMAP_FORTRAN_DIR lib/rowmap/fortran)

add_subdirectory(support)
add_subdirectory(project)
add_subdirectory(driver)
add_subdirectory(output)
add_subdirectory(verify)
add_subdirectory(cli)
add_subdirectory(fortran)
add_subdirectory(tidy)
add_subdirectory(clangd)
add_subdirectory(lint)
