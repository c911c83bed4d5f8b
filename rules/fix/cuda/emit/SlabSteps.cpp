//===- SlabSteps.cpp - The CUDA calls that serve a slab of rows -----------===//

#include "rules/fix/cuda/emit/SlabSteps.h"
#include "rules/edit/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace rowmap {

std::string pointerTo(StringRef Type, unsigned Stars) {
  return (Type + (Type.ends_with("*") ? "" : " ") + std::string(Stars, '*'))
      .str();
}

/// The length of \p Level, as a factor that needs no conversion to `size_t`.
static Bound asSize(const Shape &Level) {
  return Level.Type == "size_t" || Level.Length.isLiteral()
             ? Level.Length
             : Level.Length.castTo("size_t");
}

static std::string lengthOf(const SlabShape &Shape, size_t Level) {
  return asSize(*Shape.Table.levels()[Level]).text();
}

/// The number of slots in level \p Last.
static std::string slotsIn(const SlabShape &Shape, size_t Last) {
  std::string Text = lengthOf(Shape, 0);
  for (size_t Level = 1; Level <= Last; ++Level)
    Text += " * " + lengthOf(Shape, Level);
  return Text;
}

/// The number of slots in the first \p Levels, which follow each other.
static std::string slotsBefore(const SlabShape &Shape, size_t Levels) {
  std::string Text = slotsIn(Shape, 0);
  for (size_t Level = 1; Level < Levels; ++Level)
    Text += " + " + slotsIn(Shape, Level);
  return Text;
}

static std::string slotsBeforeSlab(const SlabShape &Shape) {
  const std::string Slots = slotsBefore(Shape, Shape.depth());
  return Shape.Alignment == 1 ? Slots
                              : formatv("({0} + {1}) / {2} * {2}", Slots,
                                        Shape.Alignment - 1, Shape.Alignment)
                                    .str();
}

std::string slabBehind(StringRef Table, const SlabShape &Shape, bool IsConst) {
  const bool IsPlain = Shape.depth() == 1 && Shape.Alignment == 1;
  return formatv("({0}{1})({2} + {3})", IsConst ? "const " : "",
                 pointerTo(Shape.element()), Table,
                 IsPlain ? Shape.Table.Length.text() : slotsBeforeSlab(Shape));
}

Step allocateManaged(StringRef Address, StringRef Bytes,
                     const UseIndex &Index) {
  const bool HasDefaults = Index.program().context().getLangOpts().CPlusPlus;
  return {Step::Call, formatv("cudaMallocManaged({0}, {1}{2})", Address, Bytes,
                              HasDefaults ? "" : ", cudaMemAttachGlobal")};
}

SlabSteps::SlabSteps(const SlabShape &Shape, std::string Slab, const Stmt &User,
                     const UseIndex &Index)
    : Shape(Shape), Slab(std::move(Slab)), User(User), Index(Index),
      Offset(freshName("offset", &User, Index)) {
  for (size_t Level = 0; Level < Shape.depth(); ++Level)
    Counters.push_back(
        freshName(Twine(static_cast<char>('i' + Level)), &User, Index));
  if (!Index.program().context().getLangOpts().CPlusPlus)
    Later = freshName("j", &User, Index);
  // The loops over jagged rows count in `size_t`, but a formula needs the type
  // that it was written for.
  const std::string &Type = Shape.Table.Type;
  Columns =
      asSize(Shape.row()).at(Counters.front(), Type == "size_t" ? "" : Type);
}

void SlabSteps::build(Sequence &Out, StringRef Table, StringRef Address,
                      StringRef Stem, CudaStrategy How, StringRef Host) {
  const std::string SlabBytes = measureSlab(Out, Stem);
  const bool IsApart = !Slab.empty(), IsStaged = How == CudaStrategy::Staged;
  std::string Block =
      Shape.TableBytes.empty() ? bytesOfTable() : Shape.TableBytes;
  if (!IsApart) {
    Block = bytesOfSlots(slotsBeforeSlab(Shape)) + " + " + SlabBytes;
    Slab = slabBehind(Table, Shape);
  }
  Out.Steps.push_back(
      IsStaged
          ? Step{Step::Call, formatv("cudaMalloc({0}, {1})", Address, Block)}
          : allocateManaged(Address, Block, Index));
  if (IsApart)
    Out.Steps.push_back({Step::Call, formatv("cudaMalloc((void **)&{0}, {1})",
                                             Slab, SlabBytes)});
  if (IsStaged)
    return sendSlots(Out, Table, Stem, Host);
  fill(Out, Table, Table);
  imitate(Out, Table, Host);
}

std::string SlabSteps::stage(Sequence &Out, StringRef Stem) const {
  const std::string Staging = freshName(Stem + "_rows", &User, Index);
  Out.Declarations.push_back(pointerTo(Shape.element(), Counters.size() + 1) +
                             Staging + " = NULL;");
  Out.DeclaresFirst |= Out.Steps.empty();
  Out.Steps.push_back({Step::Call, formatv("cudaMallocHost((void **)&{0}, {1})",
                                           Staging, bytesOfTable())});
  return Staging;
}

void SlabSteps::sendSlots(Sequence &Out, StringRef Table, StringRef Stem,
                          StringRef Host) const {
  const std::string Staging = stage(Out, Stem);
  fill(Out, Staging, Table);
  imitate(Out, Staging, Host);
  llvm::append_values(
      Out.Steps, upload(Table, Staging, bytesOfTable()),
      Step{Step::Cleanup, formatv("cudaFreeHost({0})", Staging)});
}

std::string SlabSteps::declareMap(Sequence &Out, StringRef Host) const {
  const std::string Map = freshName(stemOf(Host) + "_copies", &User, Index);
  Out.Declarations.push_back(formatv("std::map<const void *, {0}> {1};",
                                     pointerTo(Shape.element()), Map));
  Out.Headers.emplace_back("<map>");
  return Map;
}

// Slots with one row all get the copy of the last of them. So if the slab is
// copied back in order, the copy that kernels used comes after the unused ones.
void SlabSteps::imitate(Sequence &Out, StringRef Into, StringRef Host) const {
  if (Host.empty())
    return;
  const size_t Depth = Counters.size();
  const std::string Own = slot(Into, Depth - 1);
  const std::string Row = hostSlot(Host, Depth - 1);
  if (Shape.MayRepeatRows && Later.empty()) {
    const std::string Copy = declareMap(Out, Host) + "[" + Row + "]";
    const std::string If = ifPresent(Host, Depth - 1);
    llvm::append_values(
        Out.Steps, eachSlot(Depth - 1, Step::Plain, Copy + " = " + Own, If),
        eachSlot(Depth - 1, Step::Plain, Own + " = " + Copy, If));
  } else if (Shape.MayRepeatRows) {
    Out.Steps.push_back(
        eachLaterSlot(Step::Plain, formatv("{0} = {1}[{2}]", Own, Into, Later),
                      formatv("{0} == {1}[{2}]", Row, Host, Later)));
  }
  for (size_t Level = 0; Level < Depth && Shape.MayHaveNullRows; ++Level)
    Out.Steps.push_back(
        eachSlot(Level, Step::Plain, slot(Into, Level) + " = NULL",
                 ifPresent(Host, Level, "!" + hostSlot(Host, Level))));
}

/// Makes \p Out begin by waiting for the kernels on \p Stream, if there is one.
static void await(Sequence &Out, StringRef Stream) {
  if (!Stream.empty())
    Out.Steps.push_back(
        {Step::Call, formatv("cudaStreamSynchronize({0})", Stream)});
}

void SlabSteps::resetSlots(Sequence &Out, StringRef Table, StringRef Host,
                           StringRef Stream) const {
  if (Shape.isIrregular())
    Out.Comment = "The device's slots are equal, or null, where those of '" +
                  Host.str() + "' are.";
  await(Out, Stream);
  sendSlots(Out, Table, stemOf(Table), Host);
}

static void addStop(Sequence &Out, Step Stop) {
  Out.Steps.push_back(std::move(Stop));
  llvm::append_values(Out.Headers, "<stdio.h>", "<stdlib.h>");
}

void SlabSteps::stopAtRepeats(Sequence &Out, StringRef Host,
                              StringRef Slots) const {
  const size_t Depth = Counters.size();
  const std::string Row = hostSlot(Host, Depth - 1);
  const std::string Own = slot(Slots, Depth - 1);
  const std::string Message = formatv(
      "two slots of '{0}' hold one row, but the device has two copies", Host);
  std::string Test;
  if (!Later.empty()) {
    Test = formatv("{0} == {1}[{2}]", Row, Host, Later);
    if (!Slots.empty())
      Test += formatv(" && {0} != {1}[{2}]", Own, Slots, Later);
    return addStop(
        Out, eachLaterSlot(Step::Stop, Message, ifPresent(Host, Depth, Test)));
  }
  if (Slots.empty()) {
    const std::string Seen = freshName(stemOf(Host) + "_seen", &User, Index);
    Out.Declarations.push_back("std::set<const void *> " + Seen + ";");
    Out.Headers.emplace_back("<set>");
    Test = formatv("!{0}.insert({1}).second", Seen, Row);
  } else {
    Test = formatv("{0}.insert(std::make_pair({1}, {2})).first->second != {2}",
                   declareMap(Out, Host), Row, Own);
  }
  addStop(Out, eachSlot(Depth - 1, Step::Stop, Message,
                        ifPresent(Host, Depth, Test)));
}

void SlabSteps::fetchThroughSlots(Sequence &Out, StringRef Table,
                                  StringRef Host, StringRef Stream) const {
  const size_t Depth = Counters.size();
  await(Out, Stream);
  const std::string Slots = stage(Out, stemOf(Table));
  Out.Steps.push_back(
      {Step::Call, formatv("cudaMemcpy({0}, {1}, {2}, cudaMemcpyDeviceToHost)",
                           Slots, Table, bytesOfTable())});
  for (size_t Level = 0; Level < Depth && Shape.MayHaveNullRows; ++Level)
    addStop(Out,
            eachSlot(Level, Step::Stop,
                     formatv("a row of '{0}' is null on the device", Host),
                     ifPresent(Host, Level + 1, "!" + slot(Slots, Level))));
  if (Shape.MayRepeatRows)
    stopAtRepeats(Out, Host, Slots);
  llvm::append_values(
      Out.Steps,
      copyRow(CopyKind::DeviceToHost, Host, slot(Slots, Depth - 1), "", Stream),
      Step{Step::Cleanup, formatv("cudaFreeHost({0})", Slots)});
}

void SlabSteps::copySlots(Sequence &Out, StringRef Table,
                          StringRef Host) const {
  const std::string Bytes = bytesOfSlots(slotsBefore(Shape, 1));
  Out.Steps.push_back(
      {Step::Call, formatv("cudaMalloc((void **)&{0}, {1})", Table, Bytes)});
  Out.Steps.push_back(upload(Table, Host, Bytes));
}

Step SlabSteps::copy(CopyKind Kind, StringRef Host, StringRef Stream,
                     StringRef Width, StringRef Pitch) const {
  if (Pitch.empty())
    return copyRow(Kind, Host, deviceRow(), "", Stream);
  return copyRow(Kind, Host,
                 formatv("({0}char *){1} + {2} * {3}",
                         writesDevice(Kind) ? "" : "const ", Slab,
                         slotNumber(0), Pitch),
                 Width, Stream);
}

/// Copies \p Bytes, or else all of each row, between \p Host and \p Device.
Step SlabSteps::copyRow(CopyKind Kind, StringRef Host, std::string Device,
                        StringRef Bytes, StringRef Stream) const {
  std::string Target = std::move(Device);
  std::string Source = hostSlot(Host, Counters.size() - 1);
  if (!writesDevice(Kind))
    std::swap(Target, Source);
  const std::string Arguments =
      formatv("{0}, {1}, {2}, {3}", Target, Source,
              Bytes.empty()
                  ? formatv("sizeof({0}) * {1}", Shape.element(), Columns).str()
                  : Bytes.str(),
              spelling(Kind));
  Step Result = eachRow(
      Step::Call,
      Stream.empty()
          ? "cudaMemcpy(" + Arguments + ")"
          : formatv("cudaMemcpyAsync({0}, {1})", Arguments, Stream).str());
  Result.If = ifPresent(Host, Counters.size());
  return Result;
}

Step SlabSteps::upload(StringRef Table, StringRef Host, StringRef Bytes) {
  return {Step::Call,
          formatv("cudaMemcpy({0}, {1}, {2}, cudaMemcpyHostToDevice)", Table,
                  Host, Bytes)};
}

std::string SlabSteps::bytesOfSlots(StringRef Slots) const {
  const bool IsFactor = Slots == lengthOf(Shape, 0);
  return formatv("sizeof({0}) * {1}", pointerTo(Shape.element()),
                 IsFactor ? Slots.str() : "(" + Slots.str() + ")");
}

std::string SlabSteps::bytesOfTable() const {
  return bytesOfSlots(slotsBefore(Shape, Counters.size()));
}

std::string SlabSteps::measureSlab(Sequence &Out, StringRef Stem) const {
  if (!Shape.SlabBytes.empty())
    return Shape.SlabBytes;
  std::string Bytes = "sizeof(" + Shape.element() + ")";
  if (Shape.Table.isJagged()) {
    const std::string Total = freshName(Stem + "_total", &User, Index);
    Out.Declarations.push_back("size_t " + Total + " = 0;");
    Out.Steps.push_back(
        {Step::Plain,
         Total + " += " + Columns,
         {loop("size_t", Counters.front(), lengthOf(Shape, 0))}});
    return Bytes + " * " + Total;
  }
  return Bytes + " * " + slotsIn(Shape, Shape.depth() - 1) + " * " + Columns;
}

std::string SlabSteps::slotNumber(size_t Level) const {
  const std::string Own =
      (Shape.Table.levels()[Level]->Type == "size_t" ? "" : "(size_t)") +
      Counters[Level];
  return Level ? formatv("({0} * {1} + {2})", slotNumber(Level - 1),
                         lengthOf(Shape, Level), Own)
                     .str()
               : Own;
}

std::string SlabSteps::startOf(StringRef Table, size_t Level) const {
  return formatv("({0})({1} + {2})",
                 pointerTo(Shape.element(), Counters.size() + 1 - Level), Table,
                 slotsBefore(Shape, Level));
}

std::string SlabSteps::slot(StringRef Table, size_t Level) const {
  if (!Level)
    return hostSlot(Table, 0);
  return formatv("({0})[{1}]", startOf(Table, Level),
                 StringRef(slotNumber(Level)).drop_front().drop_back());
}

std::string SlabSteps::hostSlot(StringRef Host, size_t Level) const {
  return formatv("{0}[{1}]", Host,
                 llvm::join(ArrayRef(Counters).take_front(Level + 1), "]["));
}

std::string SlabSteps::ifPresent(StringRef Host, size_t Levels,
                                 StringRef Condition) const {
  SmallVector<std::string, 3> Tests;
  for (size_t Level = 0; Level < Levels && Shape.MayHaveNullRows; ++Level)
    Tests.push_back(hostSlot(Host, Level));
  if (!Condition.empty())
    Tests.push_back(Condition.str());
  return llvm::join(Tests, " && ");
}

std::string SlabSteps::deviceRow() const {
  return Slab + " + " +
         (Shape.Table.isJagged()
              ? Offset
              : slotNumber(Counters.size() - 1) + " * " + Columns);
}

Step::Loop SlabSteps::loop(const std::string &Type, const std::string &Counter,
                           const std::string &Count) {
  return {Type + " " + Counter + " = 0", Counter + " < " + Count,
          "++" + Counter};
}

Step::Loop SlabSteps::loop(size_t Level) const {
  return loop(Shape.Table.levels()[Level]->Type, Counters[Level],
              Shape.Table.levels()[Level]->Length.text());
}

Step SlabSteps::eachSlot(size_t Level, Step::Kind What, std::string Text,
                         std::string If) const {
  Step Result{What, std::move(Text), {}, std::move(If)};
  for (size_t Outer = 0; Outer <= Level; ++Outer)
    Result.Loops.push_back(loop(Outer));
  return Result;
}

/// For a table of one level: a step for each slot and each one after it.
Step SlabSteps::eachLaterSlot(Step::Kind What, std::string Text,
                              std::string If) const {
  const auto &Rows = Shape.Table;
  Step Result = eachSlot(0, What, std::move(Text), std::move(If));
  Step::Loop &Search =
      Result.Loops.emplace_back(loop(Rows.Type, Later, Rows.Length.text()));
  Search.First = formatv("{0} {1} = {2} + 1", Rows.Type, Later, Counters[0]);
  return Result;
}

Step SlabSteps::eachRow(Step::Kind What, std::string Text) const {
  Step Result = eachSlot(Counters.size() - 1, What, std::move(Text), "");
  if (Shape.Table.isJagged()) {
    Step::Loop &Loop = Result.Loops.front();
    Loop = loop("size_t", Counters.front(), lengthOf(Shape, 0));
    Loop.First += ", " + Offset + " = 0";
    Loop.Next = Offset + " += " + Columns + ", " + Loop.Next;
  }
  return Result;
}

void SlabSteps::fill(Sequence &Out, StringRef Into, StringRef Table) const {
  const size_t Depth = Shape.depth();
  const std::string &Row = Counters.front();
  if (Depth == 1)
    return Out.Steps.push_back(eachRow(
        Step::Plain, formatv("{0}[{1}] = {2}", Into, Row, deviceRow())));
  for (size_t Level = 0; Level < Depth; ++Level) {
    const bool IsLast = Level + 1 == Depth;
    Out.Steps.push_back(
        {Step::Plain,
         formatv("{0}[{1}] = {2} + {1} * {3}",
                 Level ? "(" + startOf(Into, Level) + ")" : Into.str(), Row,
                 IsLast ? Slab : startOf(Table, Level + 1),
                 IsLast ? Columns : lengthOf(Shape, Level + 1)),
         {loop("size_t", Row, slotsIn(Shape, Level))}});
  }
}

} // namespace rowmap
