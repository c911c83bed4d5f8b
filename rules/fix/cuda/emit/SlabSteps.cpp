//===- SlabSteps.cpp - The CUDA calls that serve a slab of rows -----------===//

#include "rules/fix/cuda/emit/SlabSteps.h"
#include "rules/edit/Names.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace clang;
using llvm::formatv;

namespace rowmap::cuda {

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

static std::string lengthOf(const SlabShape &Rows, size_t Level) {
  return asSize(*Rows.Table.levels()[Level]).text();
}

/// The number of slots in level \p Last.
static std::string slotsIn(const SlabShape &Rows, size_t Last) {
  std::string Text = lengthOf(Rows, 0);
  for (size_t Level = 1; Level <= Last; ++Level)
    Text += " * " + lengthOf(Rows, Level);
  return Text;
}

/// The number of slots in the first \p Levels, which follow each other.
static std::string slotsBefore(const SlabShape &Rows, size_t Levels) {
  std::string Text = slotsIn(Rows, 0);
  for (size_t Level = 1; Level < Levels; ++Level)
    Text += " + " + slotsIn(Rows, Level);
  return Text;
}

static std::string slotsBeforeSlab(const SlabShape &Rows) {
  const std::string Slots = slotsBefore(Rows, Rows.depth());
  return Rows.Alignment == 1 ? Slots
                             : formatv("({0} + {1}) / {2} * {2}", Slots,
                                       Rows.Alignment - 1, Rows.Alignment)
                                   .str();
}

std::string slabBehind(StringRef Table, const SlabShape &Rows, bool IsConst) {
  const bool IsPlain = Rows.depth() == 1 && Rows.Alignment == 1;
  return formatv("({0}{1})({2} + {3})", IsConst ? "const " : "",
                 pointerTo(Rows.element()), Table,
                 IsPlain ? Rows.Table.Length.text() : slotsBeforeSlab(Rows));
}

static bool isCxx(const Statement &Place) {
  return Place.function().getLangOpts().CPlusPlus;
}

static Step::Loop loop(const std::string &Type, const std::string &Counter,
                       const std::string &Count) {
  return {Type + " " + Counter + " = 0", Counter + " < " + Count,
          "++" + Counter};
}

static std::string nameOf(CopyKind Kind, const Statement &Place) {
  return Kind.spelling(Place.function().getASTContext());
}

Step copyBlock(StringRef Target, StringRef Source, StringRef Bytes,
               CopyKind Kind, const Statement &Place) {
  return {Step::Call,
          runtimeCall(Place, "cudaMemcpy",
                      {Target, Source, Bytes, nameOf(Kind, Place)})};
}

static std::string addressOf(StringRef Variable) {
  return ("(void **)&" + Variable).str();
}

static Step allocate(StringRef Address, StringRef Bytes,
                     const Statement &Place) {
  return {Step::Call, runtimeCall(Place, "cudaMalloc", {Address, Bytes})};
}

Step allocateManaged(StringRef Address, StringRef Bytes,
                     const Statement &Place) {
  const std::string Flags =
      isCxx(Place) ? "" : spelledAt(Place, ", cudaMemAttachGlobal");
  return {Step::Call, runtimeCall(Place, "cudaMallocManaged",
                                  {Address, Bytes.str() + Flags})};
}

Step allocatePinned(StringRef Variable, StringRef Bytes,
                    const Statement &Place) {
  // HIP's routine takes flags, for which C has no default.
  const bool NeedsFlags =
      !isCxx(Place) && usesHip(Place.function().getASTContext());
  return {Step::Call,
          runtimeCall(
              Place, "cudaMallocHost",
              {addressOf(Variable),
               Bytes.str() + (NeedsFlags ? ", hipHostMallocDefault" : "")})};
}

SlabSteps::SlabSteps(const SlabShape &Rows, std::string Slab,
                     const Statement &Place)
    : Rows(Rows), Slab(std::move(Slab)), Place(Place),
      Offset(Place.localName("offset")) {
  for (size_t Level = 0; Level < Rows.depth(); ++Level)
    Counters.push_back(Place.localName(Twine(static_cast<char>('i' + Level))));
  if (!isCxx(Place))
    Later = Place.localName("j");
  // The loops over jagged rows count in `size_t`, but a formula needs the type
  // that it was written for.
  const std::string &Type = Rows.Table.Type;
  Columns =
      asSize(Rows.row()).at(Counters.front(), Type == "size_t" ? "" : Type);
}

void SlabSteps::build(Sequence &Out, StringRef Table, StringRef Address,
                      StringRef Stem, CudaStrategy How, StringRef Host) {
  const std::string SlabBytes = measureSlab(Out, Stem);
  const bool IsApart = !Slab.empty(), IsStaged = How == CudaStrategy::Staged;
  std::string Block =
      Rows.TableBytes.empty() ? bytesOfTable() : Rows.TableBytes;
  if (!IsApart) {
    Block = bytesOfSlots(slotsBeforeSlab(Rows)) + " + " + SlabBytes;
    Slab = slabBehind(Table, Rows);
  }
  Out.Steps.push_back(IsStaged ? allocate(Address, Block, Place)
                               : allocateManaged(Address, Block, Place));
  if (IsApart)
    Out.Steps.push_back(allocate(addressOf(Slab), SlabBytes, Place));
  if (IsStaged)
    return sendSlots(Out, Table, Stem, Host);
  fill(Out, Table, Table);
  imitate(Out, Table, Host);
}

std::string SlabSteps::stage(Sequence &Out, StringRef Stem) const {
  const std::string Staging = Place.localName(Stem + "_rows");
  Out.Declarations.push_back(pointerTo(Rows.element(), Counters.size() + 1) +
                             Staging + " = NULL;");
  Out.DeclaresFirst |= Out.Steps.empty();
  Out.Steps.push_back(allocatePinned(Staging, bytesOfTable(), Place));
  return Staging;
}

void SlabSteps::sendSlots(Sequence &Out, StringRef Table, StringRef Stem,
                          StringRef Host) const {
  const std::string Staging = stage(Out, Stem);
  fill(Out, Staging, Table);
  imitate(Out, Staging, Host);
  llvm::append_values(
      Out.Steps, copyBlock(Table, Staging, bytesOfTable(), HostToDevice, Place),
      Step{Step::Cleanup, runtimeCall(Place, "cudaFreeHost", {Staging})});
}

std::string SlabSteps::declareMap(Sequence &Out, StringRef Host) const {
  const std::string Map = Place.localName(stemOf(Host) + "_copies");
  Out.Declarations.push_back(formatv("std::map<const void *, {0}> {1};",
                                     pointerTo(Rows.element()), Map));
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
  if (Rows.MayRepeatRows && Later.empty()) {
    const std::string Copy = declareMap(Out, Host) + "[" + Row + "]";
    const std::string If = ifPresent(Host, Depth - 1);
    llvm::append_values(
        Out.Steps, eachSlot(Depth - 1, Step::Plain, Copy + " = " + Own, If),
        eachSlot(Depth - 1, Step::Plain, Own + " = " + Copy, If));
  } else if (Rows.MayRepeatRows) {
    Out.Steps.push_back(
        eachLaterSlot(Step::Plain, formatv("{0} = {1}[{2}]", Own, Into, Later),
                      formatv("{0} == {1}[{2}]", Row, Host, Later)));
  }
  for (size_t Level = 0; Level < Depth && Rows.MayHaveNullRows; ++Level)
    Out.Steps.push_back(
        eachSlot(Level, Step::Plain, slot(Into, Level) + " = NULL",
                 ifPresent(Host, Level, "!" + hostSlot(Host, Level))));
}

/// Makes \p Out begin by waiting for the kernels on \p Stream, if there is one.
static void await(Sequence &Out, StringRef Stream, const Statement &Place) {
  if (!Stream.empty())
    Out.Steps.push_back(
        {Step::Call, runtimeCall(Place, "cudaStreamSynchronize", {Stream})});
}

void SlabSteps::resetSlots(Sequence &Out, StringRef Table, StringRef Host,
                           StringRef Stream) const {
  if (Rows.isIrregular())
    Out.Comment = "The device's slots are equal, or null, where those of '" +
                  Host.str() + "' are.";
  await(Out, Stream, Place);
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
    const std::string Seen = Place.localName(stemOf(Host) + "_seen");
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
  await(Out, Stream, Place);
  const std::string Slots = stage(Out, stemOf(Table));
  Out.Steps.push_back(
      copyBlock(Slots, Table, bytesOfTable(), DeviceToHost, Place));
  for (size_t Level = 0; Level < Depth && Rows.MayHaveNullRows; ++Level)
    addStop(Out,
            eachSlot(Level, Step::Stop,
                     formatv("a row of '{0}' is null on the device", Host),
                     ifPresent(Host, Level + 1, "!" + slot(Slots, Level))));
  if (Rows.MayRepeatRows)
    stopAtRepeats(Out, Host, Slots);
  llvm::append_values(
      Out.Steps,
      copyRow(DeviceToHost, Host, slot(Slots, Depth - 1), "", Stream),
      Step{Step::Cleanup, runtimeCall(Place, "cudaFreeHost", {Slots})});
}

void SlabSteps::copySlots(Sequence &Out, StringRef Table,
                          StringRef Host) const {
  const std::string Bytes = bytesOfSlots(slotsBefore(Rows, 1));
  Out.Steps.push_back(allocate(addressOf(Table), Bytes, Place));
  Out.Steps.push_back(copyBlock(Table, Host, Bytes, HostToDevice, Place));
}

Step SlabSteps::copy(CopyKind Kind, StringRef Host, StringRef Stream,
                     StringRef Width, StringRef Pitch) const {
  if (Pitch.empty())
    return copyRow(Kind, Host, deviceRow(), "", Stream);
  return copyRow(Kind, Host,
                 formatv("({0}char *){1} + {2} * {3}",
                         Kind.ToDevice ? "" : "const ", Slab, slotNumber(0),
                         Pitch),
                 Width, Stream);
}

/// Copies \p Bytes, or else all of each row, between \p Host and \p Device.
Step SlabSteps::copyRow(CopyKind Kind, StringRef Host, std::string Device,
                        StringRef Bytes, StringRef Stream) const {
  std::string Target = std::move(Device);
  std::string Source = hostSlot(Host, Counters.size() - 1);
  if (!Kind.ToDevice)
    std::swap(Target, Source);
  const std::string Size = Bytes.empty()
                               ? "sizeof(" + Rows.element() + ") * " + Columns
                               : Bytes.str();
  Step Result = eachRow(
      Step::Call,
      Stream.empty()
          ? copyBlock(Target, Source, Size, Kind, Place).Text
          : runtimeCall(Place, "cudaMemcpyAsync",
                        {Target, Source, Size, nameOf(Kind, Place), Stream}));
  Result.If = ifPresent(Host, Counters.size());
  return Result;
}

std::string SlabSteps::bytesOfSlots(StringRef Slots) const {
  const bool IsFactor = Slots == lengthOf(Rows, 0);
  return formatv("sizeof({0}) * {1}", pointerTo(Rows.element()),
                 IsFactor ? Slots.str() : "(" + Slots.str() + ")");
}

std::string SlabSteps::bytesOfTable() const {
  return bytesOfSlots(slotsBefore(Rows, Counters.size()));
}

std::string SlabSteps::measureSlab(Sequence &Out, StringRef Stem) const {
  if (!Rows.SlabBytes.empty())
    return Rows.SlabBytes;
  std::string Bytes = "sizeof(" + Rows.element() + ")";
  if (Rows.Table.isJagged()) {
    const std::string Total = Place.localName(Stem + "_total");
    Out.Declarations.push_back("size_t " + Total + " = 0;");
    Out.Steps.push_back(
        {Step::Plain,
         Total + " += " + Columns,
         {loop("size_t", Counters.front(), lengthOf(Rows, 0))}});
    return Bytes + " * " + Total;
  }
  return Bytes + " * " + slotsIn(Rows, Rows.depth() - 1) + " * " + Columns;
}

std::string SlabSteps::slotNumber(size_t Level) const {
  const std::string Own =
      (Rows.Table.levels()[Level]->Type == "size_t" ? "" : "(size_t)") +
      Counters[Level];
  return Level ? formatv("({0} * {1} + {2})", slotNumber(Level - 1),
                         lengthOf(Rows, Level), Own)
                     .str()
               : Own;
}

std::string SlabSteps::startOf(StringRef Table, size_t Level) const {
  return formatv("({0})({1} + {2})",
                 pointerTo(Rows.element(), Counters.size() + 1 - Level), Table,
                 slotsBefore(Rows, Level));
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
  for (size_t Level = 0; Level < Levels && Rows.MayHaveNullRows; ++Level)
    Tests.push_back(hostSlot(Host, Level));
  if (!Condition.empty())
    Tests.push_back(Condition.str());
  return llvm::join(Tests, " && ");
}

std::string SlabSteps::deviceRow() const {
  return Slab + " + " +
         (Rows.Table.isJagged()
              ? Offset
              : slotNumber(Counters.size() - 1) + " * " + Columns);
}

Step SlabSteps::eachSlot(size_t Level, Step::Kind What, std::string Text,
                         std::string If) const {
  Step Result{What, std::move(Text), {}, std::move(If)};
  for (const auto [Counter, Outer] : llvm::zip_first(
           ArrayRef(Counters).take_front(Level + 1), Rows.Table.levels()))
    Result.Loops.push_back(loop(Outer->Type, Counter, Outer->Length.text()));
  return Result;
}

/// For a table of one level: a step for each slot and each one after it.
Step SlabSteps::eachLaterSlot(Step::Kind What, std::string Text,
                              std::string If) const {
  const std::string &Type = Rows.Table.Type;
  Step Result = eachSlot(0, What, std::move(Text), std::move(If));
  Step::Loop &Search =
      Result.Loops.emplace_back(loop(Type, Later, Rows.Table.Length.text()));
  Search.First = formatv("{0} {1} = {2} + 1", Type, Later, Counters[0]);
  return Result;
}

Step SlabSteps::eachRow(Step::Kind What, std::string Text) const {
  Step Result = eachSlot(Counters.size() - 1, What, std::move(Text), "");
  if (Rows.Table.isJagged()) {
    Step::Loop &Loop = Result.Loops.front();
    Loop = loop("size_t", Counters.front(), lengthOf(Rows, 0));
    Loop.First += ", " + Offset + " = 0";
    Loop.Next = Offset + " += " + Columns + ", " + Loop.Next;
  }
  return Result;
}

void SlabSteps::fill(Sequence &Out, StringRef Into, StringRef Table) const {
  const size_t Depth = Rows.depth();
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
                 IsLast ? Columns : lengthOf(Rows, Level + 1)),
         {loop("size_t", Row, slotsIn(Rows, Level))}});
  }
}

} // namespace rowmap::cuda
