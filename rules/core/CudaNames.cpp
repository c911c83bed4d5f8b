//===- CudaNames.cpp - CUDA's names, and HIP's for them -------------------===//

#include "rules/core/CudaNames.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap {
namespace {

struct Word {
  StringRef Cuda, Hip;
};

/// The first row that matches counts.
constexpr Word Words[] = {
    {"cudaMallocHost", "hipHostMalloc"},
    {"cudaFreeHost", "hipHostFree"},
    {"cuda_runtime.h", "hip/hip_runtime.h"},
    {"cuda", "hip"},
    {"cublas", "hipblas"},
    {"CUDA", "HIP"},
    {"'.cu'", "'.hip'"},
};

} // namespace

std::string inHipWords(StringRef Text) {
  std::string Result;
  while (!Text.empty()) {
    const Word *Found = find_if(
        Words, [&](const Word &Row) { return Text.starts_with(Row.Cuda); });
    const bool IsWord = Found != std::end(Words);
    Result += IsWord ? Found->Hip : Text.take_front();
    Text = Text.drop_front(IsWord ? Found->Cuda.size() : 1);
  }
  return Result;
}

std::string cudaNameOf(StringRef Name) {
  const Word *Longest = nullptr;
  for (const Word &Row : Words)
    if (Name.starts_with(Row.Hip) &&
        (!Longest || Longest->Hip.size() < Row.Hip.size()))
      Longest = &Row;
  return Longest ? (Longest->Cuda + Name.drop_front(Longest->Hip.size())).str()
                 : Name.str();
}

StringRef withoutVariant(StringRef Name) {
  for (const StringRef Suffix : {"_ptds", "_ptsz", "_spt", "_v2"})
    Name.consume_back(Suffix);
  return Name;
}

} // namespace rowmap
