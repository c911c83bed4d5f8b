//===- CheckedCall.cpp - CUDA calls that hide no error --------------------===//

#include "rules/fix/cuda/emit/CheckedCall.h"
#include "rules/model/CudaCall.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace rowmap::cuda {

namespace {

void addComment(Code &Out, const Sequence &New) {
  if (!New.Comment.empty())
    Out.line("// " + New.Comment);
}

/// Adds \p Body under the loops of \p Repeated, which go on while \p Also does.
void repeat(Code &Out, const Step &Repeated, const std::string &Body,
            const std::string &Also = "") {
  unsigned Depth = 0;
  for (const Step::Loop &Loop : Repeated.Loops)
    Out.line("for (" + Loop.First + "; " + Loop.While + Also + "; " +
                 Loop.Next + ")",
             Depth++);
  if (Repeated.What != Step::Stop) {
    if (!Repeated.If.empty())
      Out.line("if (" + Repeated.If + ")", Depth++);
    return Out.line(Body, Depth);
  }
  Code Stop;
  Stop.open("if (" + Repeated.If + ")");
  Stop.line("fprintf(stderr, \"%s:%d: rowmap: error: " +
            inFormat(Repeated.Text) + "\\n\", __FILE__, __LINE__);");
  Stop.line("exit(1);");
  Stop.close();
  Out.append(Stop, Depth);
}

/// Adds \p Steps, which go on from the value that \p Status has.
void chain(Code &Out, ArrayRef<Step> Steps, const std::string &Status,
           const Statement &Place) {
  const std::string Success = spelledAt(Place, "cudaSuccess");
  const std::string Fine = Status + " == " + Success;
  const std::string FailsFirst = " != " + Success + " && " + Fine;
  for (const Step &Next : Steps) {
    const std::string Body =
        (Next.What == Step::Plain ? "" : Status + " = ") + Next.Text + ";";
    if (Next.What == Step::Cleanup)
      Out.nest("if (" + Next.Text + FailsFirst + ")",
               Status + spelledAt(Place, " = cudaPeekAtLastError();"));
    else if (Next.Loops.empty())
      Out.nest("if (" + Fine + ")", Body);
    else
      repeat(Out, Next, Body, " && " + Fine);
  }
}

/// Takes the first of \p Steps if it can be the first value of a status.
std::string takeFirstValue(ArrayRef<Step> &Steps, const Statement &Place) {
  if (Steps.front().What != Step::Call || !Steps.front().Loops.empty())
    return spelledAt(Place, "cudaSuccess");
  return Steps.consume_front().Text;
}

/// \p Body, in a block with \p Declarations if there are any.
Code scoped(ArrayRef<std::string> Declarations, const Code &Body) {
  if (Declarations.empty())
    return Body;
  Code Out;
  Out.open();
  for (const std::string &Declaration : Declarations)
    Out.line(Declaration);
  Out.append(Body);
  Out.close();
  return Out;
}

/// Leaves the first error of \p New in \p Status, which \p Head assigns.
Code assigned(const Sequence &New, const std::string &Head,
              const std::string &Status, const Statement &Place) {
  ArrayRef<Step> Steps = New.Steps;
  Code Out, Rest;
  addComment(Out, New);
  Out.line(Head +
           (New.DeclaresFirst ? spelledAt(Place, "cudaSuccess")
                              : takeFirstValue(Steps, Place)) +
           ";");
  chain(Rest, Steps, Status, Place);
  Out.append(scoped(New.Declarations, Rest));
  return Out;
}

/// Prints the first error of \p New, for code next to \p Place.
Code reported(const Sequence &New, const Statement &Place) {
  auto Report = [&](StringRef Error) {
    return "fprintf(stderr, \"" + New.Work + ": %s\\n\", " +
           runtimeCall(Place, "cudaGetErrorString", {Error}) + ");";
  };
  const std::string Fails = spelledAt(Place, " != cudaSuccess");
  ArrayRef<Step> Steps = New.Steps;
  const std::string First = takeFirstValue(Steps, Place);
  Code Out;
  if (Steps.empty()) {
    addComment(Out, New);
    Out.nest("if (" + First + Fails + ")",
             Report(runtimeCall(Place, "cudaPeekAtLastError")));
    return Out;
  }
  const std::string Status = Place.localName("status");
  Out.open();
  addComment(Out, New);
  for (const std::string &Declaration : New.Declarations)
    Out.line(Declaration);
  Out.line(spelledAt(Place, "cudaError_t ") + Status + " = " + First + ";");
  chain(Out, Steps, Status, Place);
  Out.nest("if (" + Status + Fails + ")", Report(Status));
  Out.close();
  return Out;
}

/// Gives each call of \p New the check macro of \p Call.
Code wrapped(const Sequence &New, const CheckedCall &Call) {
  // The first step stays outside the block, in place of the user's statement.
  Code Out, Rest;
  addComment(Out, New);
  for (const Step &Next : New.Steps) {
    const bool IsOutside =
        &Next == New.Steps.data() && Next.Loops.empty() && !New.DeclaresFirst;
    const std::string Body = Next.What == Step::Plain
                                 ? Next.Text + ";"
                                 : Call.Prefix + Next.Text + Call.Suffix;
    repeat(IsOutside ? Out : Rest, Next, Body);
  }
  Out.append(scoped(New.Declarations, Rest));
  return Out;
}

Fix withHeaders(Fix Edits, ArrayRef<std::string> Headers) {
  for (const std::string &Header : Headers)
    Edits.Includes.push_back({Edits.Edits.front().Begin, Header});
  return Edits;
}

Fix withStdio(Fix Edits) {
  return withHeaders(std::move(Edits), {"<stdio.h>"});
}

} // namespace

std::string spelledAt(const Statement &Place, StringRef Text) {
  return spelledFor(Place.function().getASTContext(), Text);
}

std::string runtimeCall(const Statement &Place, StringRef Routine,
                        ArrayRef<StringRef> Arguments) {
  return spelledAt(Place, Routine) + "(" + llvm::join(Arguments, ", ") + ")";
}

Sequence waitForDevice(const Statement &Place) {
  return {.Work = "waiting for the device",
          .Steps = {{Step::Call, runtimeCall(Place, "cudaDeviceSynchronize")}}};
}

std::string inFormat(StringRef Text) {
  std::string Result;
  for (const char Next : Text) {
    if (Next == '"' || Next == '\\' || Next == '%')
      Result += Next == '%' ? '%' : '\\';
    Result += Next;
  }
  return Result;
}

Fix replaceReported(const Statement &Old, const Sequence &New) {
  return withHeaders(withStdio(Old.replace(reported(New, Old))), New.Headers);
}

Fix surroundReported(const Statement &Old, const Code &Before,
                     const Sequence &After) {
  return withStdio(Old.between(Before, reported(After, Old)));
}

Fix CheckedCall::replace(const Sequence &New) const {
  if (Style == Ignored)
    return replaceReported(Place, New);
  if (Style != Test)
    return withHeaders(
        Place.replace(Style == Wrapper
                          ? wrapped(New, *this)
                          : assigned(New, Prefix + " ", Status, Place)),
        New.Headers);
  std::string Head = spelledAt(Place, "cudaError_t ") + Status;
  Code Lines;
  if (MayBeJumpedOver)
    Lines.line(std::exchange(Head, Status) + ";");
  Lines.append(assigned(New, Head + " = ", Status, Place));
  Fix Result = Place.before(Lines);
  Result.Edits.push_back({Range.getBegin(), Range.getEnd(), Status});
  return withHeaders(std::move(Result), New.Headers);
}

Fix CheckedCall::precede(Sequence New) const {
  if (Style == Ignored || Style == Wrapper)
    return addBefore(Place, New);
  New.Steps.push_back({Step::Cleanup, Text});
  return replace(New);
}

Fix CheckedCall::follow(Sequence New) const {
  if (Place.isInBlock() && Style == Wrapper)
    return Place.after(wrapped(New, *this));
  if (Place.isInBlock() && Style == Ignored)
    return withStdio(Place.after(reported(New, Place)));
  New.Steps.insert(New.Steps.begin(), {Step::Call, Text});
  return replace(New);
}

Fix CheckedCall::addBefore(const Statement &Other, const Sequence &New) const {
  // A check macro may name locals, or return, so it stays in its own function.
  if (Style == Wrapper && &Other.function() == &Place.function())
    return Other.before(wrapped(New, *this));
  return withStdio(Other.before(reported(New, Other)));
}

} // namespace rowmap::cuda
