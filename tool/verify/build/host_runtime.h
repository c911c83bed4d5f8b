/* host_runtime.h - OpenMP's device memory routines, for a build without offload
 *
 * Clang has these only in its offload runtime. 'rowmap verify' includes this
 * file in the reference program, where the host is the one device.
 */

#pragma clang system_header
#if !defined(__ASSEMBLER__)
#ifdef __cplusplus
extern "C" {
#endif

__attribute__((weak)) void *omp_target_alloc(__SIZE_TYPE__ bytes, int device) {
  return __builtin_malloc(bytes);
}

__attribute__((weak)) void omp_target_free(void *block, int device) {
  __builtin_free(block);
}

__attribute__((weak)) int omp_target_is_present(const void *host, int device) {
  return 1;
}

__attribute__((weak)) void *omp_get_mapped_ptr(const void *host, int device) {
  return (void *)host;
}

__attribute__((weak)) int omp_target_memcpy(void *to, const void *from,
                                            __SIZE_TYPE__ bytes,
                                            __SIZE_TYPE__ to_offset,
                                            __SIZE_TYPE__ from_offset,
                                            int to_device, int from_device) {
  __builtin_memmove((char *)to + to_offset, (const char *)from + from_offset,
                    bytes);
  return 0;
}

__attribute__((weak)) int omp_target_associate_ptr(const void *host,
                                                   const void *block,
                                                   __SIZE_TYPE__ bytes,
                                                   __SIZE_TYPE__ offset,
                                                   int device) {
  return 0;
}

__attribute__((weak)) int omp_target_disassociate_ptr(const void *host,
                                                      int device) {
  return 0;
}

#ifdef __cplusplus
}
#endif
#endif
