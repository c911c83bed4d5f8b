//===- RoutinesTest.cpp - The table of runtime routines -------------------===//

#include "rules/core/Routines.h"
#include <gtest/gtest.h>

namespace rowmap {
namespace {

TEST(Routines, NoPlainNameIsHiddenByAnEarlierRow) {
  for (const Routine &Row : allRoutines())
    if (Row.Pattern.find_first_of("*{[") == llvm::StringRef::npos)
      EXPECT_EQ(findRoutine(Row.Pattern), &Row) << Row.Pattern.str();
}

TEST(Routines, VariantsShareARow) {
  EXPECT_EQ(findRoutine("acc_present_or_copyin")->Kind, RoutineKind::Enter);
  EXPECT_EQ(findRoutine("acc_delete_finalize_async")->Kind,
            RoutineKind::Delete);
  EXPECT_EQ(findRoutine("cudaMemcpy_ptds"), findRoutine("cudaMemcpy"));
  EXPECT_EQ(findRoutine("omp_target_memcpy_async")->position('E'), 6U);
  EXPECT_EQ(findRoutine("omp_target_memcpy_rect")->position('D'), 9U);
}

TEST(Routines, LookAlikesAreNoOffload) {
  for (const char *Name :
       {"omp_get_wtime", "acc_sum", "hipAngle", "hipcube", "cube", "om", ""})
    EXPECT_FALSE(isOffloadRoutine(Name)) << Name;
}

TEST(Routines, HipHasTheRowsOfCuda) {
  EXPECT_EQ(findRoutine("hipMalloc"), findRoutine("cudaMalloc"));
  EXPECT_EQ(findRoutine("hipMemcpy_spt"), findRoutine("cudaMemcpy"));
  EXPECT_EQ(findRoutine("hipHostMalloc"), findRoutine("cudaMallocHost"));
  EXPECT_EQ(findRoutine("hipHostFree"), findRoutine("cudaFreeHost"));
  EXPECT_EQ(findRoutine("hipblasSaxpy"), findRoutine("cublasSaxpy"));
  EXPECT_EQ(findRoutine("hipMemcpyHtoD")->Kind, RoutineKind::Copy);
  EXPECT_TRUE(isOffloadRoutine("hipDeviceSynchronize", Runtime::Cuda));
}

TEST(Routines, EachAllocatorHasItsRelease) {
  const auto Release = [](const char *Name) {
    return releaseOf(*findRoutine(Name)).Pattern.str();
  };
  EXPECT_EQ(Release("omp_target_alloc"), "omp_target_free");
  EXPECT_EQ(Release("acc_malloc"), "acc_free");
  EXPECT_EQ(Release("cudaMallocManaged"), "cudaFree");
  EXPECT_EQ(Release("cudaHostAlloc"), "cudaFreeHost");
}

} // namespace
} // namespace rowmap
