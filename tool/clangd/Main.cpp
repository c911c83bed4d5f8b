//===- Main.cpp - clangd with rowmap's checks -----------------------------===//

#include "tool/support/LlvmPaths.h"
#include <vector>

// clangd's headers are not packaged.
namespace clang::clangd {
int clangdMain(int Argc, char **Argv);
} // namespace clang::clangd

int main(int Argc, char **Argv) {
  // clangd looks for Clang's own headers beside itself. A later flag wins.
  std::string ResourceDir = "--resource-dir=" + rowmap::clangResourceDir();
  std::vector<char *> Args(Argv, Argv + Argc + 1);
  Args.insert(Args.begin() + 1, ResourceDir.data());
  return clang::clangd::clangdMain(Argc + 1, Args.data());
}
