//===- Workers.cpp - Runs jobs side by side -------------------------------===//

#include "tool/support/Workers.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/raw_ostream.h"
#include <mutex>

using namespace llvm;

namespace rowmap::cli {

constexpr StringLiteral ClearLine = "\r\x1b[K";

Progress::Progress(StringRef Activity, unsigned Count)
    : Activity(Activity), Count(Count),
      IsShown(Count > 1 && errs().is_displayed()) {}

Progress::~Progress() {
  if (IsShown)
    errs() << ClearLine;
}

void Progress::advance(unsigned Steps) {
  if (IsShown)
    errs() << (ClearLine + "[" + Twine(Done += Steps) + "/" + Twine(Count) +
               "] " + Activity)
                  .str();
}

void runInParallel(StringRef Activity, unsigned Count, unsigned Threads,
                   function_ref<void(unsigned)> Work) {
  Progress Line(Activity, Count);
  std::mutex Terminal;
  DefaultThreadPool Pool(hardware_concurrency(Threads));
  for (unsigned Index = 0; Index < Count; ++Index)
    Pool.async([&, Index] {
      Work(Index);
      std::scoped_lock Guard(Terminal);
      Line.advance();
    });
  Pool.wait();
}

} // namespace rowmap::cli
