/*===-- The compilers that shortcuts are tested on ------------------------===*/

/* A shortcut is something that no standard promises. Each is taken only with
 * these compilers' runtimes, and none under ROWMAP_PORTABLE. */
#if defined(ROWMAP_PORTABLE) || !defined(__linux__) ||                         \
    defined(__INTEL_LLVM_COMPILER) || defined(__INTEL_COMPILER) ||             \
    defined(__NVCOMPILER) || defined(__cray__) || defined(__ibmxl__)
#elif defined(__clang__)
#if defined(_OPENMP) && defined(KMP_VERSION_MAJOR) &&                          \
    (__clang_major__ == 19 || __clang_major__ == 22)
#define ROWMAP_LIBOMPTARGET
#endif
#elif __GNUC__ == 12
#define ROWMAP_LIBGOMP
#endif

/* Since version 14, GCC attaches the pointer of any section, such as the slot
 * `a[i]` of `a[i][0:m]`, and gives it the host's value again at the end. */
#if __GNUC__ >= 14 && !defined(__clang__) && !defined(__NVCOMPILER) &&         \
    !defined(__INTEL_COMPILER) && !defined(__cray__)
#define ROWMAP_ATTACHES_SLOTS 1
#else
#define ROWMAP_ATTACHES_SLOTS 0
#endif
