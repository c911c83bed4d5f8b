//===- Sources.cpp - A Fortran file and the modules that it uses ----------===//

#include "rules/fortran/Sources.h"
#include "rules/core/Paths.h"
#include "rules/fortran/Directive.h"
#include "rules/fortran/Libraries.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;
using namespace rowmap::cli;

namespace rowmap::fortran {

constexpr StringLiteral ByteOrderMark = "\xef\xbb\xbf";

/// An error in a directive leaves its meaning open if it has any of these
/// words. Flang gives its errors no other identity.
constexpr StringRef FatalWords[] = {"No explicit type", "not found",
                                    "ubscript",         "Expected OpenMP",
                                    "Misplaced OpenMP", "Invalid OpenMP"};

/// Each compiler has its own, so an empty one stands in.
constexpr StringLiteral OpenACCHeader = "openacc_lib.h";

/// What \p Unit defines: "MODULE", "MODULE-SUBMODULE" as in the names of module
/// files, or nothing.
static std::string moduleOf(const Node &Unit) {
  const Node &Inner = Unit.first();
  if (!Inner.is(Kind::Module, Kind::Submodule))
    return {};
  const Node &Statement = Inner.first().first();
  std::string Name = Statement.child(Kind::Name)->Text.str();
  return Inner.is(Kind::Module)
             ? Name
             : Statement.find(Kind::Name)->Text.str() + "-" + Name;
}

static bool offloads(const Node &Unit) {
  return any_of(
      Unit.findAll({Kind::OmpDirectiveName, Kind::AccDirectiveName}),
      [](const Node *Name) { return roleOf(*Name) != Directive::None; });
}

/// Whether \p Text is worth parsing in search of \p Module.
static bool mayDefine(StringRef Text, StringRef Module) {
  StringRef Name = Module.substr(Module.find('-') + 1);
  return any_of(split(Text, '\n'), [&](StringRef Line) {
    Line.consume_front(ByteOrderMark);
    Line = Line.ltrim();
    Line.consume_front_insensitive("sub");
    return Line.starts_with_insensitive("module") &&
           (Line.contains_insensitive(Name) || Line.contains('&'));
  });
}

/// A job like \p Like for each Fortran file in \p Directory.
static std::vector<Job> jobsIn(StringRef Directory, Job Like) {
  std::vector<Job> Jobs;
  std::error_code EC;
  for (sys::fs::directory_iterator It(Directory, EC), End; !EC && It != End;
       It.increment(EC))
    if (hasFortranName(It->path()) && sys::fs::is_regular_file(It->path())) {
      Like.File = It->path();
      Jobs.push_back(Like);
    }
  sort(Jobs, [](const Job &A, const Job &B) { return A.File < B.File; });
  return Jobs;
}

Sources::Sources(const FortranRequest &Asked, std::string IntrinsicModules,
                 std::string Scratch, Analysis &Result)
    : Asked(Asked), IntrinsicModules(std::move(IntrinsicModules)),
      Scratch(std::move(Scratch)), Result(Result),
      Compiler(this->IntrinsicModules) {}

StringRef Sources::text(const std::string &Path) {
  auto [Entry, IsNew] = Texts.try_emplace(Path);
  if (!IsNew)
    return Entry->second;
  if (auto Edited = Asked.Edited.find(Path); Edited != Asked.Edited.end())
    Entry->second = Edited->second;
  else if (auto Buffer = MemoryBuffer::getFile(Path))
    Entry->second = (*Buffer)->getBuffer();
  return Entry->second;
}

StringRef Sources::lineBefore(const Message &At) {
  StringRef Before = textBefore(At);
  return Before.substr(Before.rfind('\n') + 1);
}

const Options *Sources::optionsOf(const std::string &Path) const {
  auto Found = find_if(Files, [&](const File &F) { return F.Path == Path; });
  return Found == Files.end() ? nullptr : &Found->How;
}

Message Sources::locate(const Position &Where) {
  if (Where.Path.empty())
    return {};
  auto Original = Originals.find(Where.Path);
  std::string Path =
      Original == Originals.end() ? realPath(Where.Path) : Original->second;
  StringRef Text = text(Path), Rest = Text;
  Rest.consume_front(ByteOrderMark);
  for (int Line = 1; Line < Where.Line; ++Line)
    Rest = Rest.split('\n').second;
  Result.Files.insert(Path);
  Result.Texts.try_emplace(Path, Text);
  Rest = Rest.substr(Where.Column - 1);
  return {{}, Path, static_cast<unsigned>(Text.size() - Rest.size())};
}

void Sources::fail(const Message &Error, StringRef Remedy) {
  std::string Place = "rowmap";
  if (!Error.File.empty()) {
    auto [Line, Column] = lineAndColumn(text(Error.File), Error.Offset);
    Place = formatv("{0}:{1}:{2}", displayPath(Error.File), Line, Column);
  }
  if (!Result.failed())
    Result.FirstError = Error;
  Result.Errors += Place + ": error: " + Error.Text + "\n";
  if (!Remedy.empty())
    Result.Errors += Place + ": note: " + Remedy.str() + "\n";
}

void Sources::fail(ArrayRef<FlangError> Errors) {
  constexpr size_t MaxErrors = 20;
  std::set<std::pair<std::string, int>> Lines;
  for (const FlangError &E : Errors) {
    // One error a line: the parser gives one for each token that it expected.
    if (Lines.size() == MaxErrors ||
        !Lines.emplace(E.Where.Path, E.Where.Line).second)
      continue;
    Message Error = locate(E.Where);
    Error.Text = E.Text;
    fail(Error,
         isInDirective(Error) && StringRef(E.Text).starts_with("expected")
             ? "the directive is malformed, or Flang 22 doesn't know it"
             : "");
  }
}

bool Sources::isInDirective(const Message &At) {
  StringRef Line = text(At.File).substr(At.Offset - lineBefore(At).size());
  return is_contained({"$omp", "$acc"}, Line.ltrim(" \t").substr(1, 4).lower());
}

bool Sources::isHarmless(const FlangError &E) {
  auto Says = [&](StringRef Words) {
    return StringRef(E.Text).contains(Words);
  };
  // Flang holds code to restrictions of OpenMP that other compilers, or other
  // versions, don't have. They change the meaning of no name.
  if (Says("DEFAULT(NONE)"))
    return true;
  if (isInDirective(locate(E.Where)))
    return none_of(FatalWords, Says);
  // Any error may come from a name that the library declares.
  return LacksLibrary ||
         (Says("No explicit type") &&
          isGnuFunction(StringRef(E.Text).split('\'').second.rtrim('\'')));
}

void Sources::resolve(const Options &How) {
  Program = Compiler.resolve(How, ModuleFolders, Scratch);
  std::vector<FlangError> Errors = Compiler.takeErrors();
  if (any_of(Program.findAll(Kind::Name),
             [](const Node *N) { return N->Entity; }))
    erase_if(Errors, [&](const FlangError &E) { return isHarmless(E); });
  fail(Errors);
}

size_t Sources::parse(const Job &J) {
  std::string Path = realPath(J.File);
  if (auto Known =
          find_if(Files, [&](const File &F) { return F.Path == Path; });
      Known != Files.end())
    return Known - Files.begin();
  File &New = Files.emplace_back(File{Path});
  if (Error E = readOptions(J, Asked.Reads).moveInto(New.How))
    New.Errors.push_back({toString(std::move(E))});
  auto Write = [&](const std::string &Name, StringRef Text) {
    if (Error E = writeToOutput(Name, [&](raw_ostream &OS) {
          OS << Text;
          return Error::success();
        }))
      New.Errors.push_back({toString(std::move(E))});
  };
  if (text(Path).contains(OpenACCHeader)) {
    Write(joinPath(Scratch, OpenACCHeader), "\n");
    New.How.Directories.push_back(Scratch);
    LacksLibrary = true;
  }

  // Flang reads from the disk.
  std::string Given = J.File;
  if (Asked.Edited.contains(Path)) {
    Given = joinPath(Scratch, "edited" + utostr(Files.size()));
    Originals[Given] = Path;
    Write(Given, text(Path));
  }
  New.Units = Compiler.parse(Given, New.How);
  append_range(New.Errors, Compiler.takeErrors());
  return Files.size() - 1;
}

std::vector<Sources::UnitId> Sources::search(const std::string &Module,
                                             ArrayRef<Job> Candidates) {
  std::vector<UnitId> Found;
  size_t Nearest = 0;
  for (const Job &J : Candidates) {
    if (!mayDefine(text(realPath(J.File)), Module))
      continue;
    size_t Index = parse(J);
    const File &F = Files[Index];
    size_t Unit =
        find_if(F.Units, [&](const Node &N) { return moduleOf(N) == Module; }) -
        F.Units.begin();
    // A file that doesn't parse counts as a definition, if there is no other.
    bool IsBroken = !F.Errors.empty();
    size_t Nearness =
        IsBroken ? 0 : commonDirectory({F.Path, Files.front().Path}).size();
    if ((Unit == F.Units.size() && !IsBroken) || Nearness < Nearest)
      continue;
    if (std::exchange(Nearest, Nearness) < Nearness)
      Found.clear();
    if (!is_contained(Found, UnitId(Index, Unit)))
      Found.emplace_back(Index, Unit);
  }
  return Found;
}

void Sources::requireModule(const std::string &Module, const Node &Use,
                            size_t User) {
  if (!Sought.insert(Module).second)
    return;
  for (size_t Index : {User, size_t{0}})
    for (auto [Unit, Tree] : enumerate(Files[Index].Units))
      if (moduleOf(Tree) == Module)
        return require({Index, Unit});
  if (StringRef(Module).contains('_') &&
      sys::fs::exists(joinPath(IntrinsicModules, Module + ".mod")))
    return;

  std::vector<UnitId> Found = search(Module, Asked.Project);
  for (const std::string &Directory : Files[User].How.Directories)
    if (Found.empty())
      Found = search(Module, jobsIn(Directory, Asked.Wanted));
  if (Found.size() == 1 ||
      (!Found.empty() && Files[Found[0].first].Units.empty()))
    return require(Found.front());

  if (Found.empty())
    return requireCompiled(Module, Use, User);
  Message Error = locate(Use.Text.begin());
  Error.Text = "module '" + Module + "' is defined both in '" +
               displayPath(Files[Found[0].first].Path) + "' and in '" +
               displayPath(Files[Found[1].first].Path) + "'";
  fail(Error, "name only the right one on the command line");
}

void Sources::requireCompiled(const std::string &Module, const Node &Use,
                              size_t User) {
  Message Error = locate(Use.Text.begin());
  Error.Text = "can't find module '" + Module + "'";
  bool IsLibrary = isLibraryModule(Module);
  std::string Home =
      commonDirectory({Files.front().Path, joinPath(realPath("."), Module)});
  for (const std::string &Directory : Files[User].How.Directories) {
    std::string Path = joinPath(Directory, Module + ".mod");
    if (text(Path).take_front(16).contains("!mod$"))
      return ModuleFolders.push_back(Directory);
    if (text(Path).empty())
      continue;
    Error.Text = "can't find the source of module '" + Module + "', and '" +
                 displayPath(Path) + "' is another compiler's file";
    IsLibrary |=
        !isWithin(Path, Home) && !isWithin(Path, Asked.Wanted.Directory);
  }
  if (sys::fs::exists(joinPath(IntrinsicModules, Module + ".mod")))
    return;
  if (!IsLibrary)
    return fail(Error,
                "name its source file too, use -p, or add '-- -I DIR' for the "
                "directory of its source or of Flang's module file");
  LacksLibrary = true;
  // The routines of OpenACC are known by their names.
  if (Module != "openacc")
    Result.Remarks += "rowmap: note: can't find the source of module '" +
                      Module +
                      "'; it is taken for a library that maps no data\n";
}

void Sources::require(UnitId Unit) {
  if (!Required.insert(Unit).second)
    return;
  const auto [Index, Number] = Unit;
  const File &F = Files[Index];
  Result.Files.insert(F.Path);
  if (!F.Errors.empty())
    return fail(F.Errors);
  const Node &Tree = F.Units[Number];
  for (const Node *Parent : Tree.findAll(Kind::ParentIdentifier)) {
    const Node &Ancestor = Parent->first();
    requireModule(Ancestor.Text.str(), Ancestor, Index);
    if (Parent->Children.size() > 1)
      requireModule((Ancestor.Text + "-" + Parent->last().Text).str(), Ancestor,
                    Index);
  }
  for (const Node *Use : Tree.findAll(Kind::UseStmt)) {
    const Node &Name = *Use->child(Kind::Name);
    requireModule(Name.Text.str(), Name, Index);
  }
  Compiler.keep(Index, Number);
  Origins.push_back(Index);
}

bool Sources::load() {
  const File &Own = Files[parse(Asked.Wanted)];
  Result.Files.insert(Own.Path);
  fail(Own.Errors);
  // A main program without directives may still call procedures that have them.
  bool IsAskedFor = Asked.Wanted.IsNamed || any_of(Own.Units, offloads);
  if (Result.failed() || !(IsAskedFor || any_of(Own.Units, [](const Node &N) {
                             return N.child(Kind::MainProgram);
                           })))
    return false;

  for (size_t Unit = 0; Unit < Own.Units.size(); ++Unit)
    require({0, Unit});
  if (!IsAskedFor &&
      none_of(Files, [](const File &F) { return any_of(F.Units, offloads); })) {
    Result = {.Files = std::move(Result.Files)};
    return false;
  }
  if (Result.failed())
    return false;
  resolve(Own.How);
  assert(Program.Children.size() == Origins.size());
  for (auto [Unit, Origin] : zip(Program.Children, Origins))
    if (Origin == 0)
      OwnUnits.push_back(&Unit);
  return !Result.failed() && !Own.How.SharesMemory;
}

} // namespace rowmap::fortran
