//===- ClangOptions.cpp - Sorts flags by Clang's table of options ---------===//

#include "tool/project/ClangOptions.h"
#include "rules/core/Paths.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
namespace options = clang::options;

namespace rowmap::cli {

/// \p Args must outlive the result.
static opt::InputArgList parse(ArrayRef<std::string> Args,
                               options::ClangVisibility Driver) {
  unsigned MissingIndex = 0, MissingCount = 0;
  return clang::getDriverOptTable().ParseArgs(
      to_vector(map_range(Args, std::mem_fn(&std::string::c_str))),
      MissingIndex, MissingCount, opt::Visibility(Driver));
}

Words fromMsvc(Words Args, const Job &J) {
  // The source `/Users/a.c` is no /U flag.
  erase_if(Args, [&](StringRef Arg) {
    return Arg == "--" || absolutePath(Arg, J.Directory) == J.File;
  });
  // Clang would take `/openmp:llvm` for /o and a file.
  static const Regex OpenMP("^[-/](Qi?)?openmp(:|$)");
  for (std::string &Arg : Args)
    if (OpenMP.match(Arg))
      Arg = "/clang:-fopenmp";
  opt::InputArgList Parsed = parse(Args, options::CLOption);
  Words Spelled;
  for (const opt::Arg *A : Parsed) {
    opt::ArgStringList Rendered;
    switch (A->getOption().getID()) {
    case options::OPT__SLASH_imsvc:
      Spelled.insert(Spelled.end(), {"-isystem", A->getValue()});
      break;
    case options::OPT__SLASH_clang:
      Spelled.emplace_back(A->getValue());
      break;
    case options::OPT__SLASH_std:
      Spelled.push_back("-std=" + StringSwitch<std::string>(A->getValue())
                                      .Case("c++latest", "c++26")
                                      .Case("c++23preview", "c++23")
                                      .Case("clatest", "c23")
                                      .Default(A->getValue()));
      break;
    case options::OPT__SLASH_TC:
      Spelled.emplace_back("-xc");
      break;
    case options::OPT__SLASH_TP:
      Spelled.emplace_back("-xc++");
      break;
    case options::OPT_D: // `/DA#1` is `-DA=1`.
      Spelled.insert(Spelled.end(),
                     {"-D", Regex("^([^=#]*)#").sub("\\1=", A->getValue())});
      break;
    default:
      // Clang's table has /I, /U, /FI and others as aliases of GCC's flags.
      A->render(Parsed, Rendered);
      append_range(Spelled, Rendered);
    }
  }
  return Spelled;
}

static bool affectsParsing(const opt::Arg &A) {
  static const Regex Irrelevant(
      "^-f(openmp|no-openmp|openacc|offload|sycl|plugin|pass-|module|profile|"
      "sanitize|time-|proc-stat|save-|diagnostics|crash-|error-|lto|pch-|"
      "coverage|xray)");
  auto IsAnyOf = [&](std::initializer_list<options::ID> IDs) {
    return any_of(IDs, [&](options::ID I) { return A.getOption().matches(I); });
  };
  if (IsAnyOf({options::OPT_M_Group, options::OPT_include_pch,
               options::OPT_mllvm, options::OPT_H, options::OPT_P,
               options::OPT_d_Group}))
    return false;
  if (IsAnyOf({options::OPT_offload_Group, options::OPT_cuda_Group,
               options::OPT_hip_Group, options::OPT_sycl_Group}))
    return IsAnyOf({options::OPT_cuda_path_EQ});
  if (IsAnyOf({options::OPT_f_Group, options::OPT_f_clang_Group}))
    return !Irrelevant.match(A.getSpelling());
  return IsAnyOf(
      {options::OPT_Preprocessor_Group, options::OPT_IncludePath_Group,
       options::OPT_m_Group, options::OPT_O_Group, options::OPT_std_EQ,
       options::OPT_ansi, options::OPT_x, options::OPT_target,
       options::OPT__sysroot_EQ, options::OPT_stdlib_EQ,
       options::OPT_gcc_toolchain, options::OPT_gcc_install_dir_EQ,
       options::OPT_pthread, options::OPT_nostdinc, options::OPT_nostdincxx,
       options::OPT_nostdlibinc, options::OPT_undef, options::OPT_trigraphs});
}

Words keepForParsing(ArrayRef<std::string> Args) {
  opt::InputArgList Parsed = parse(Args, options::ClangOption);
  opt::ArgStringList Kept;
  for (const opt::Arg *A : Parsed)
    if (affectsParsing(*A))
      A->render(Parsed, Kept);
  return {Kept.begin(), Kept.end()};
}

} // namespace rowmap::cli
