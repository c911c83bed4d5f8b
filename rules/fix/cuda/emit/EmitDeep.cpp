//===- EmitDeep.cpp - Prints a macro of rowmap.h for a CUDA call ----------===//

#include "rules/fix/cuda/emit/DeepCall.h"
#include "rules/fix/directives/emit/Emit.h"
#include "llvm/ADT/StringExtras.h"

namespace rowmap::cuda {

Edit emit(const DeepCall &Call, const Layout &Style) {
  std::string Head =
      Call.Macro + "(" +
      llvm::join(llvm::map_range(Call.Arguments, macroArgument), ", ");
  if (!Call.Deep.Index.empty())
    Head += ", " + Call.Deep.Index;
  const std::string Only = emitOnOneLine(Call.Deep.Steps, /*IsC89=*/false);
  Code Lines;
  if (Call.Deep.Steps.empty()) {
    Lines.line(Head + ")");
  } else if (!Only.empty()) {
    Lines.line(Head + ", " + Only + ")");
  } else {
    Lines.line(Head + ", {");
    Lines.append(emitSteps(Call.Deep.Steps, /*IsC89=*/false), 1);
    Lines.line("})");
  }
  std::string Text = llvm::StringRef(Style.print(Lines)).ltrim().str();
  if (!Call.Unused.empty())
    Text = "((void)" + Call.Unused + ", " + Text + ")";
  return {Call.Range.getBegin(), Call.Range.getEnd(), Text};
}

} // namespace rowmap::cuda
