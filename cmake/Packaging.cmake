# Installs the manual and the CMake package, and lets CPack make a .deb. Each
# program installs itself, and finds its helpers by a relative path, so the tree
# can be moved.

install(DIRECTORY docs/ DESTINATION ${ROWMAP_DOC_DIR})
install(FILES LICENSE DESTINATION ${ROWMAP_DOC_DIR} RENAME copyright)

# In a folder of its own, so that only targets that ask for the header get it.
add_library(rowmap_header INTERFACE)
set_target_properties(rowmap_header PROPERTIES EXPORT_NAME header)
install(TARGETS rowmap_header EXPORT rowmap INCLUDES DESTINATION include/rowmap)
install(FILES ${ROWMAP_HEADER} DESTINATION include/rowmap)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(rowmapConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(EXPORT rowmap NAMESPACE rowmap:: FILE rowmapTargets.cmake DESTINATION lib/cmake/rowmap)
install(FILES cmake/rowmapConfig.cmake ${PROJECT_BINARY_DIR}/rowmapConfigVersion.cmake
  DESTINATION lib/cmake/rowmap)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The rowmap project")
set(CPACK_PACKAGE_DESCRIPTION
  "A command, a clang-tidy plugin and a clangd that report tables of row pointers
which OpenMP, OpenACC or CUDA code hands to a GPU as one block, and rewrite them.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Beyond the libraries: Clang's own headers and omp.h for parsing, and the
# compiler and CPU device that 'rowmap verify' builds and runs with.
# dpkg-shlibdeps misses libLLVM when it finds it through a link in llvm-22-dev.
set(v ${LLVM_VERSION_MAJOR})
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libllvm${v}, libclang-common-${v}-dev, libomp-${v}-dev, liboffload-${v}-dev, clang-${v}, clang-tools-${v}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang-tidy-${v}, g++, gfortran")
include(CPack)
