/*===- hip_runtime_api.h - The HIP runtime, for parsing -----------*- C -*-===*/

#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

/* The build derives these two from CUDA's. The rest is where HIP differs. */
#include "rowmap_routines.h"
/* It needs the routines. */
#include "rowmap_overloads.h"

#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60000000
#define HIP_SYMBOL(name) name

#define hipErrorOutOfMemory hipErrorMemoryAllocation
#define hipErrorNotInitialized hipErrorInitializationError
#define hipHostMallocDefault 0
#define hipHostMallocPortable 1
#define hipHostMallocMapped 2
#define hipHostMallocWriteCombined 4
#define hipHostMallocCoherent 0x40000000
#define hipHostMallocNonCoherent 0x80000000
#define hipDeviceAttributeMaxThreadsPerBlock hipDevAttrMaxThreadsPerBlock
#define hipDeviceAttributeMaxSharedMemoryPerBlock                              \
  hipDevAttrMaxSharedMemoryPerBlock
#define hipDeviceAttributeWarpSize hipDevAttrWarpSize
#define hipDeviceAttributeClockRate hipDevAttrClockRate
#define hipDeviceAttributeMultiprocessorCount hipDevAttrMultiProcessorCount
#define hipDeviceAttributeManagedMemory hipDevAttrManagedMemory
#define hipDeviceAttributePageableMemoryAccess hipDevAttrPageableMemoryAccess
#define hipDeviceAttributeConcurrentManagedAccess                              \
  hipDevAttrConcurrentManagedAccess

typedef void *hipDeviceptr_t;
typedef int hipDevice_t;
typedef enum hipMemcpyKind hipMemcpyKind;
typedef enum hipDeviceAttr hipDeviceAttribute_t;
typedef struct hipDeviceProp hipDeviceProp_t;
typedef struct hipPointerAttributes hipPointerAttribute_t;

#ifdef __cplusplus
extern "C" {
#endif

hipError_t hipInit(unsigned);
hipError_t hipHostMalloc(void **, size_t, unsigned);
hipError_t hipHostFree(void *);
hipError_t hipMemcpyHtoD(hipDeviceptr_t, const void *, size_t);
hipError_t hipMemcpyDtoH(void *, hipDeviceptr_t, size_t);
hipError_t hipMemcpyDtoD(hipDeviceptr_t, hipDeviceptr_t, size_t);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t, const void *, size_t,
                              hipStream_t);
hipError_t hipMemcpyDtoHAsync(void *, hipDeviceptr_t, size_t, hipStream_t);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t, hipDeviceptr_t, size_t,
                              hipStream_t);
hipError_t hipMemcpyWithStream(void *, const void *, size_t, hipMemcpyKind,
                               hipStream_t);
hipError_t hipMemsetD8(hipDeviceptr_t, unsigned char, size_t);
hipError_t hipMemsetD32(hipDeviceptr_t, int, size_t);

#ifdef __cplusplus
}
extern "C++" template <class T>
hipError_t hipHostMalloc(T **, size_t, unsigned = hipHostMallocDefault);
#endif

#endif
