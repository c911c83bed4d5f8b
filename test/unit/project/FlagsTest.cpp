//===- FlagsTest.cpp - Any compiler's command, for Clang ------------------===//

#include "tool/project/Flags.h"
#include "llvm/ADT/StringExtras.h"
#include <gtest/gtest.h>

namespace rowmap::cli {
namespace {

ClangFlags translate(llvm::StringRef Command) {
  Job J{"/project/a.c", "/project"};
  for (llvm::StringRef Word : llvm::split(Command, ' '))
    J.Command.push_back(Word.str());
  return llvm::cantFail(translateCommand(J));
}

std::string args(llvm::StringRef Command) {
  return llvm::join(translate(Command).Args, " ");
}

TEST(Flags, KeepsWhatChangesTheSource) {
  EXPECT_EQ(args("gcc -DA=1,2 -UB -Iinc -isystem sys -include c.h -std=gnu99 "
                 "-funsigned-char -mavx2 -c a.c -o a.o"),
            "-D A=1,2 -U B -I inc -isystem sys -include c.h -std=gnu99 "
            "-funsigned-char -mavx2");
}

TEST(Flags, DropsWhatWritesFilesOrLoadsCode) {
  EXPECT_EQ(args("clang -MD -MF a.d -MJ a.json -save-temps -ftime-trace "
                 "-fplugin=p.so -Xclang -load -Xclang p.so -Wp,-MD,a.d "
                 "--serialize-diagnostics a.dia -E -P -dM"),
            "");
}

TEST(Flags, UnwrapsFlagsForLaterStages) {
  EXPECT_EQ(args("clang -Xclang -include-pch -Xclang p.pch -Xclang -include "
                 "-Xclang p.h -Wp,-DA"),
            "-include p.h -D A");
}

TEST(Flags, ReadsNvcc) {
  EXPECT_EQ(args("nvcc -ccbin g++ -arch sm_80 -Ia,b -isystem=c --std c++17 "
                 "-Xcompiler=-DA,-Wall -Xptxas -O3 -x cu"),
            "-I a -I b -isystem c -std=c++17 -D A -x cuda");
}

TEST(Flags, SplitsTheMacrosOfNvcc) {
  EXPECT_EQ(args("nvcc -DA=1,B=2 -D C,D --define-macro=E=3,F -UG,H"),
            "-D A=1 -D B=2 -D C -D D -D E=3 -D F -U G -U H");
  EXPECT_EQ(args(R"(nvcc -DA=x\,y -DB="x,y" -DF(x,y)=x -DL=1,2)"),
            R"(-D A=x,y -D B="x,y" -D F(x,y)=x -D L=1,2)");
}

TEST(Flags, ReadsClangCl) {
  EXPECT_EQ(args("clang-cl.exe /nologo /DA /D B#2 -DC /UD /Iinc /FIc.h /W4 "
                 "-imsvc sys /std:c++17 /clang:-DE /EHsc /Foa.obj /c -- a.c"),
            "-fms-extensions -D A -D B=2 -D C -U D -I inc -include c.h "
            "-isystem sys -std=c++17 -D E");
  for (const char *Command :
       {"clang-cl /openmp", "cl /openmp:llvm", "clang --driver-mode=cl -openmp",
        "icx-cl /Qiopenmp", "clang-cl -Xclang -fopenmp"})
    EXPECT_TRUE(translate(Command).OpenMP) << Command;
}

TEST(Flags, DoesNotMisreadOtherCompilers) {
  EXPECT_EQ(args("icx -xCORE-AVX512 -ipo -qopenmp -mp"), "");
  EXPECT_EQ(args("nvc++ --c++17 -Minfo=accel"), "--driver-mode=g++ -std=c++17");
}

TEST(Flags, NotesTheModels) {
  for (const char *Command :
       {"gcc -fopenmp", "nvc -mp=gpu", "icx -fiopenmp", "cc -h omp",
        "nvcc -Xcompiler -fopenmp", "ccache clang -fopenmp=libomp"})
    EXPECT_TRUE(translate(Command).OpenMP && !translate(Command).OpenACC)
        << Command;
  for (const char *Command : {"gcc -fopenacc", "nvc -acc=gpu", "cc -hacc"})
    EXPECT_TRUE(translate(Command).OpenACC && !translate(Command).OpenMP)
        << Command;
  EXPECT_EQ(translate("clang -fopenmp-version=45").OpenMPVersion, 45U);
}

} // namespace
} // namespace rowmap::cli
