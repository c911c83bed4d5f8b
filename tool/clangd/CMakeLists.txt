# clangd loads no plugins, so this is clangd's own main() with the checks linked
# in. Its libraries need gRPC if they have the remote index, as Debian's do.
find_library(ROWMAP_CLANGD_MAIN clangdMain HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH)
# Not through pkg-config, which takes many seconds over gRPC's dependencies.
set(grpc "")
if(EXISTS ${LLVM_LIBRARY_DIR}/libclangdRemoteIndexProto.a)
  foreach(name grpc++ gpr protobuf absl_synchronization)
    string(MAKE_C_IDENTIFIER ROWMAP_LIB_${name} variable)
    find_library(${variable} ${name})
    list(APPEND grpc ${${variable}})
  endforeach()
endif()
if(ROWMAP_CLANGD_MAIN AND NOT grpc MATCHES NOTFOUND)
  set(found ON)
else()
  set(found OFF)
endif()
option(ROWMAP_CLANGD "Build rowmap-clangd" ${found})

set(remedy "apt-get install libclang-22-dev libgrpc++-dev libprotobuf-dev")
if(NOT ROWMAP_CLANGD)
  rowmap_left_out(rowmap-clangd "It needs -DROWMAP_CLANGD=ON, after: ${remedy}")
  return()
elseif(NOT found)
  message(FATAL_ERROR "rowmap-clangd needs clangd's libraries. On Debian: ${remedy}")
endif()

file(GLOB archives
  ${LLVM_LIBRARY_DIR}/libclangd*.a
  ${LLVM_LIBRARY_DIR}/libclangDaemon.a
  ${LLVM_LIBRARY_DIR}/libclangIncludeCleaner.a
  ${LLVM_LIBRARY_DIR}/libclangQuery.a
  ${LLVM_LIBRARY_DIR}/libclangTidy.a
  ${LLVM_LIBRARY_DIR}/libclangTidyUtils.a
  ${LLVM_LIBRARY_DIR}/libclangTidy*Module.a)

add_executable(rowmap-clangd
  Hooks.cpp Main.cpp Messages.cpp Preamble.cpp QuickFixes.cpp Workspace.cpp)
target_compile_definitions(rowmap-clangd PRIVATE
  ROWMAP_DOC_DIR="${ROWMAP_DOC_DIR}"
  ROWMAP_FALLBACK_DIR="${ROWMAP_FALLBACK_DIR}")
target_link_libraries(rowmap-clangd PRIVATE rowmap_rules rowmap_output
  # The refactorings register themselves, so nothing else would pull them in.
  -Wl,--whole-archive ${LLVM_LIBRARY_DIR}/libclangDaemonTweaks.a -Wl,--no-whole-archive
  -Wl,--start-group ${archives} -Wl,--end-group
  -Wl,--as-needed ${ROWMAP_CLANG_CPP} LLVM ${grpc})

# The functions of clangd that the files here stand in front of.
set(IS_FAST_CHECK _ZN5clang6clangd15isFastTidyCheckEN4llvm9StringRefE)
set(TIDY_OPTIONS _ZN5clang6clangd21getTidyOptionsForFileEN4llvm12function_refIFvRNS_4tidy16ClangTidyOptionsENS1_9StringRefEEEES6_)
set(CREATE_INVOCATION _ZN5clang16createInvocationEN4llvm8ArrayRefIPKcEENS_23CreateInvocationOptionsE)
set(BUILD_PREAMBLE _ZN5clang19PrecompiledPreamble5BuildERKNS_18CompilerInvocationEPKN4llvm12MemoryBufferENS_14PreambleBoundsENS4_18IntrusiveRefCntPtrINS_17DiagnosticsEngineEEENS9_INS4_3vfs10FileSystemEEESt10shared_ptrINS_22PCHContainerOperationsEEbNS4_9StringRefERNS_17PreambleCallbacksE)
set(ADD_DRAFT _ZN5clang6clangd10DraftStore8addDraftB5cxx11EN4llvm9StringRefES3_S3_)
set(REMOVE_DRAFT _ZN5clang6clangd10DraftStore11removeDraftEN4llvm9StringRefE)
set(NEW_TRANSPORT _ZN5clang6clangd16newJSONTransportEP8_IO_FILERN4llvm11raw_ostreamEPS4_bNS0_15JSONStreamStyleE)
foreach(hook IS_FAST_CHECK TIDY_OPTIONS CREATE_INVOCATION BUILD_PREAMBLE
    ADD_DRAFT REMOVE_DRAFT NEW_TRANSPORT)
  target_compile_definitions(rowmap-clangd PRIVATE ROWMAP_${hook}="${${hook}}")
  target_link_options(rowmap-clangd PRIVATE LINKER:--wrap=${${hook}})
endforeach()

# As for a library, so that the precompiled header fits.
target_compile_options(rowmap-clangd PRIVATE -fPIC)
target_precompile_headers(rowmap-clangd REUSE_FROM rowmap_rules)

# Findings link to their checks' pages, in the build tree as after installation.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${ROWMAP_DOC_DIR})
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/docs/checks
  ${PROJECT_BINARY_DIR}/${ROWMAP_DOC_DIR}/checks SYMBOLIC)

install(TARGETS rowmap-clangd)
