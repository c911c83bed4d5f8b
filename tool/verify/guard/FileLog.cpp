//===- FileLog.cpp - Lists and saves the files that a process opens -------===//
//
// A preloaded library. It appends a record to the file that ROWMAP_READ_LOG or
// ROWMAP_WRITE_LOG names for each regular file that is opened in that way:
// its path and a null character. It also saves files before they are changed.
//
// The journal is the folder that ROWMAP_JOURNAL names. Its file 'log' has a
// record for each change, of two fields that each end in a null character:
//
//   NAME PATH   PATH was what NAME in the journal is, or else didn't exist.
//   /NEW PATH   The folder PATH was moved to /NEW.
//
// Paths that start with ROWMAP_JOURNAL_SPARES are left out.
//
//===----------------------------------------------------------------------===//

#include "tool/verify/guard/Report.h"

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

using namespace rowmap::guard;

namespace {

/// A path as openat() takes it.
struct Place {
  int At;
  const char *Path;
};

/// Whether a change reaches through a link in the last part of the path.
enum class Link { Followed, Itself };

using PathBuffer = char[PATH_MAX];

/// An open file. The system is called directly, here and below, since the C
/// library's functions lead back to this file's.
class File {
public:
  File(int At, const char *Path, int Flags)
      : Number(syscall(SYS_openat, At, Path, Flags | O_CLOEXEC, 0600)) {}
  File(const File &) = delete;
  ~File() {
    if (Number >= 0)
      close(Number);
  }
  operator int() const { return Number; }

private:
  int Number;
};

bool pathOf(int Open, PathBuffer &Path) {
  char Link[32];
  snprintf(Link, sizeof Link, "/proc/self/fd/%d", Open);
  ssize_t Length = readlink(Link, Path, PATH_MAX - 1);
  Path[Length < 0 ? 0 : Length] = 0;
  return Path[0] == '/';
}

/// Finds the real path of \p Where, of which only the folder need exist.
bool resolve(Place Where, Link How, PathBuffer &Path) {
  File Itself(Where.At, Where.Path,
              O_PATH | (How == Link::Itself ? O_NOFOLLOW : 0));
  if (Itself >= 0)
    return pathOf(Itself, Path);
  std::string_view Name = Where.Path;
  Name = Name.substr(0, Name.find_last_not_of('/') + 1);
  int Start = static_cast<int>(Name.rfind('/') + 1);
  snprintf(Path, PATH_MAX, "%.*s.", Start, Where.Path);
  File Folder(Where.At, Path, O_PATH);
  if (Name.empty() || !pathOf(Folder, Path))
    return false;
  size_t Length = strlen(Path);
  snprintf(Path + Length, PATH_MAX - Length, "/%.*s",
           static_cast<int>(Name.size()) - Start, Where.Path + Start);
  return true;
}

/// Whether \p Path belongs to the CUDA driver's cache, which other processes
/// share. It is neither a result nor to be put back.
bool isInCache(std::string_view Path) {
  return Path.ends_with("/.nv") || Path.find("/.nv/") != Path.npos;
}

bool isSpared(std::string_view Path) {
  const char *Spared = getenv("ROWMAP_JOURNAL_SPARES");
  return (Spared && Path.starts_with(Spared)) || Path.starts_with("/proc/") ||
         Path.starts_with("/sys/") || isInCache(Path);
}

bool append(int Log, char *First, char *Second) {
  iovec Fields[] = {{First, strlen(First) + 1}, {Second, strlen(Second) + 1}};
  return writev(Log, Fields, 2) ==
         static_cast<ssize_t>(Fields[0].iov_len + Fields[1].iov_len);
}

/// Makes \p Name in \p Journal a likeness of \p Path, which has \p Status.
bool save(const char *Path, const struct stat &Status, int Journal,
          const char *Name) {
  if (S_ISDIR(Status.st_mode))
    return syscall(SYS_mkdirat, Journal, Name, Status.st_mode) == 0;
  if (S_ISLNK(Status.st_mode)) {
    PathBuffer Target = {};
    return readlink(Path, Target, PATH_MAX - 1) > 0 &&
           syscall(SYS_symlinkat, Target, Journal, Name) == 0;
  }
  File From(AT_FDCWD, Path, O_RDONLY);
  File To(Journal, Name, O_WRONLY | O_CREAT | O_TRUNC);
  ssize_t Sent = 1;
  while (Sent > 0)
    Sent = sendfile(To, From, nullptr, 1 << 30);
  timespec Times[] = {Status.st_atim, Status.st_mtim};
  return Sent == 0 && fchmod(To, Status.st_mode) == 0 &&
         futimens(To, Times) == 0;
}

/// Saves what is at \p Where, unless that is done already. With \p IsNew, it
/// has just been made, and is recorded as not there. If this returns false,
/// errno says why, and the change must not be made.
bool preserve(Place Where, Link How, bool IsNew = false) {
  const char *Folder = getenv("ROWMAP_JOURNAL");
  int Errno = errno;
  PathBuffer Path;
  if (!Folder || !Where.Path || !resolve(Where, How, Path) || isSpared(Path)) {
    errno = Errno;
    return true;
  }
  File Journal(AT_FDCWD, Folder, O_PATH);
  File Log(Journal, "log", O_WRONLY | O_CREAT | O_APPEND);
  if (Log < 0)
    return false;
  // No other thread or process changes the file while it is being saved.
  flock(Log, LOCK_EX);

  // Once a folder has moved, a path may stand for another file than before.
  struct stat Moves = {}, Status = {};
  fstatat(Journal, "moves", &Moves, 0);
  char Name[48], Mark[56];
  snprintf(Name, sizeof Name, "%zx-%ld", std::hash<std::string_view>()(Path),
           static_cast<long>(Moves.st_size));
  snprintf(Mark, sizeof Mark, "%s.done", Name);

  bool Exists = !IsNew && lstat(Path, &Status) == 0;
  bool IsSpecial = Exists && !S_ISREG(Status.st_mode) &&
                   !S_ISDIR(Status.st_mode) && !S_ISLNK(Status.st_mode);
  bool IsSafe =
      IsSpecial || (Exists && Status.st_nlink == 0) ||
      faccessat(Journal, Mark, F_OK, 0) == 0 ||
      ((!Exists || save(Path, Status, Journal, Name)) &&
       append(Log, Name, Path) && File(Journal, Mark, O_WRONLY | O_CREAT) >= 0);
  // A process that was forked meanwhile would keep the lock alive.
  flock(Log, LOCK_UN);
  if (IsSafe)
    errno = Errno;
  return IsSafe;
}

/// Records that a rename has succeeded, if it was that of a folder.
void noteRename(Place From, Place To) {
  const char *Folder = getenv("ROWMAP_JOURNAL");
  struct stat Status;
  PathBuffer Old, New;
  if (!Folder || !resolve(From, Link::Itself, Old) ||
      !resolve(To, Link::Itself, New) || lstat(New, &Status) != 0 ||
      !S_ISDIR(Status.st_mode) || (isSpared(Old) && isSpared(New)))
    return;
  File Journal(AT_FDCWD, Folder, O_PATH);
  for (const char *Name : {"log", "moves"})
    append(File(Journal, Name, O_WRONLY | O_CREAT | O_APPEND), New, Old);
}

void addToLog(const char *Log, int Open) {
  PathBuffer Path;
  if (!pathOf(Open, Path) || isInCache(Path))
    return;
  File Out(AT_FDCWD, Log, O_WRONLY | O_CREAT | O_APPEND);
  [[maybe_unused]] ssize_t Written = write(Out, Path, strlen(Path) + 1);
}

int logged(int Open) {
  int Errno = errno;
  struct stat Status;
  if (Open >= 0 && fstat(Open, &Status) == 0 && S_ISREG(Status.st_mode)) {
    bool Reads = (fcntl(Open, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (char *Log = getenv(Reads ? "ROWMAP_READ_LOG" : "ROWMAP_WRITE_LOG"))
      addToLog(Log, Open);
  }
  errno = Errno;
  return Open;
}

FILE *logged(FILE *Stream) {
  if (Stream)
    logged(fileno(Stream));
  return Stream;
}

// Each of these saves what a call may change, and tells whether it may go on.
bool mayOpen(int At, const char *Path, int Flags) {
  return !(Flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC)) ||
         preserve({At, Path}, Link::Followed);
}

bool mayOpen(const char *Path, const char *How) {
  return mayOpen(AT_FDCWD, Path,
                 *How == 'r' && !strchr(How, '+') ? O_RDONLY : O_RDWR);
}

bool mayChange(int At, const char *Path) {
  return preserve({At, Path}, Link::Itself);
}

int created(int Open, const char *Path) {
  if (Open >= 0)
    preserve({AT_FDCWD, Path}, Link::Itself, /*IsNew=*/true);
  return Open;
}

char *created(char *Folder) {
  if (Folder)
    preserve({AT_FDCWD, Folder}, Link::Itself, /*IsNew=*/true);
  return Folder;
}

/// A file that takes another's place counts as written.
template <typename Call> int renamed(Place From, Place To, Call Rename) {
  if (!preserve(From, Link::Itself) || !preserve(To, Link::Itself) ||
      Rename() != 0)
    return -1;
  noteRename(From, To);
  if (char *Log = getenv("ROWMAP_WRITE_LOG"))
    addToLog(Log, File(To.At, To.Path, O_PATH));
  return 0;
}

mode_t modeIn(va_list Rest, int Flags) {
  bool Creates = (Flags & O_CREAT) || (Flags & O_TMPFILE) == O_TMPFILE;
  return Creates ? va_arg(Rest, mode_t) : 0;
}

} // namespace

// The C library's headers may rename or define these functions, so ours get
// their names from the assembler.
#define STAND_IN(Result, Name, Parameters, Body)                               \
  ROWMAP_INTERPOSE Result rowmap_##Name Parameters __asm__(#Name);             \
  Result rowmap_##Name Parameters {                                            \
    static auto *Next = next<decltype(rowmap_##Name)>(#Name);                  \
    Body                                                                       \
  }

#define RETURN_WITH_MODE(At, ...)                                              \
  va_list Rest;                                                                \
  va_start(Rest, Flags);                                                       \
  mode_t Mode = modeIn(Rest, Flags);                                           \
  va_end(Rest);                                                                \
  return mayOpen(At, Path, Flags) ? logged(Next(__VA_ARGS__, Flags, Mode)) : -1;

#define STAND_INS(Suffix)                                                      \
  STAND_IN(int, open##Suffix, (const char *Path, int Flags, ...),              \
           RETURN_WITH_MODE(AT_FDCWD, Path))                                   \
  STAND_IN(int, openat##Suffix, (int At, const char *Path, int Flags, ...),    \
           RETURN_WITH_MODE(At, At, Path))                                     \
  STAND_IN(int, __open##Suffix##_2, (const char *Path, int Flags),             \
           return mayOpen(AT_FDCWD, Path, Flags) ? logged(Next(Path, Flags))   \
                                                 : -1;)                        \
  STAND_IN(int, creat##Suffix, (const char *Path, mode_t Mode),                \
           return mayOpen(Path, "w") ? logged(Next(Path, Mode)) : -1;)         \
  STAND_IN(int, truncate##Suffix, (const char *Path, off_t Size),              \
           return mayOpen(Path, "w") ? Next(Path, Size) : -1;)                 \
  STAND_IN(int, mkstemp##Suffix, (char *Path),                                 \
           return created(Next(Path), Path);)                                  \
  STAND_IN(int, mkstemps##Suffix, (char *Path, int Tail),                      \
           return created(Next(Path, Tail), Path);)                            \
  STAND_IN(int, mkostemp##Suffix, (char *Path, int Flags),                     \
           return created(Next(Path, Flags), Path);)                           \
  STAND_IN(int, mkostemps##Suffix, (char *Path, int Tail, int Flags),          \
           return created(Next(Path, Tail, Flags), Path);)                     \
  STAND_IN(FILE *, fopen##Suffix, (const char *Path, const char *How),         \
           return mayOpen(Path, How) ? logged(Next(Path, How)) : nullptr;)     \
  STAND_IN(                                                                    \
      FILE *, freopen##Suffix, (const char *Path, const char *How, FILE *Old), \
      return mayOpen(Path, How) ? logged(Next(Path, How, Old)) : nullptr;)

STAND_INS()
STAND_INS(64)
STAND_IN(char *, mkdtemp, (char *Path), return created(Next(Path));)

/// For a function that makes or removes the name Path, in the folder \p At.
#define CHANGES_NAME(Name, At, Parameters, ...)                                \
  STAND_IN(int, Name, Parameters,                                              \
           return mayChange(At, Path) ? Next(__VA_ARGS__) : -1;)

CHANGES_NAME(remove, AT_FDCWD, (const char *Path), Path)
CHANGES_NAME(unlink, AT_FDCWD, (const char *Path), Path)
CHANGES_NAME(rmdir, AT_FDCWD, (const char *Path), Path)
CHANGES_NAME(unlinkat, At, (int At, const char *Path, int Flags), At, Path,
             Flags)
CHANGES_NAME(mkdir, AT_FDCWD, (const char *Path, mode_t Mode), Path, Mode)
CHANGES_NAME(mkdirat, At, (int At, const char *Path, mode_t Mode), At, Path,
             Mode)
CHANGES_NAME(link, AT_FDCWD, (const char *Old, const char *Path), Old, Path)
CHANGES_NAME(symlink, AT_FDCWD, (const char *Old, const char *Path), Old, Path)
CHANGES_NAME(symlinkat, At, (const char *Old, int At, const char *Path), Old,
             At, Path)

#define RENAMES(Name, FromAt, ToAt, Parameters, ...)                           \
  STAND_IN(int, Name, Parameters,                                              \
           return renamed({FromAt, From}, {ToAt, To},                          \
                          [&] { return Next(__VA_ARGS__); });)

RENAMES(rename, AT_FDCWD, AT_FDCWD, (const char *From, const char *To), From,
        To)
RENAMES(renameat, FromAt, ToAt,
        (int FromAt, const char *From, int ToAt, const char *To), FromAt, From,
        ToAt, To)
RENAMES(renameat2, FromAt, ToAt,
        (int FromAt, const char *From, int ToAt, const char *To,
         unsigned Flags),
        FromAt, From, ToAt, To, Flags)
