//===- Libraries.h - Names that belong to well-known libraries --*- C++ -*-===//
//
// Such code comes without sources, and knows nothing of the program's data.
//
//===----------------------------------------------------------------------===//

#ifndef ROWMAP_FORTRAN_LIBRARIES_H
#define ROWMAP_FORTRAN_LIBRARIES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace rowmap::fortran {

inline bool startsWithAny(llvm::StringRef Name,
                          llvm::ArrayRef<llvm::StringRef> Prefixes) {
  return llvm::any_of(Prefixes,
                      [&](llvm::StringRef P) { return Name.starts_with(P); });
}

inline bool isLibraryModule(llvm::StringRef Name) {
  return llvm::is_contained({"mpi",          "mpi_f08", "mpi_ext",  "netcdf",
                             "pnetcdf",      "hdf5",    "h5lt",     "adios2",
                             "openacc",      "cudafor", "cublas",   "cublas_v2",
                             "cufft",        "curand",  "cusparse", "nvtx",
                             "roctx",        "ifport",  "ifcore",   "omp_lib",
                             "omp_lib_kinds"},
                            Name) ||
         startsWithAny(Name, {"petsc", "hipfort", "onemkl_", "mkl_"});
}

/// Whether the procedure \p Name reaches nothing but its arguments.
inline bool isLibraryProcedure(llvm::StringRef Name) {
  return startsWithAny(Name, {"mpi_", "nf_", "nf90_", "nf90mpi_", "h5", "nvtx",
                              "roctx", "acc_get_", "acc_init", "acc_wait",
                              "acc_async_", "acc_on_device",
                              "acc_set_default_async"}) ||
         llvm::is_contained({"flush", "getarg", "iargc"}, Name);
}

/// Whether \p Name is an intrinsic function of gfortran that Flang lacks.
inline bool isGnuFunction(llvm::StringRef Name) {
  return llvm::is_contained(
      {"access", "algama", "besj0",    "besj1",    "besjn",  "besy0",  "besy1",
       "besyn",  "chmod",  "complex",  "cotan",    "ctime",  "dacosh", "dasinh",
       "datanh", "dbesj0", "dbesj1",   "dbesjn",   "dbesy0", "dbesy1", "dbesyn",
       "dcosd",  "dcotan", "dgamma",   "dlgama",   "dsind",  "dtime",  "fdate",
       "fstat",  "iargc",  "ierrno",   "imagpart", "isatty", "lgamma", "lstat",
       "mclock", "ran",    "realpart", "stat",     "time8",  "zcos",   "zexp",
       "zlog",   "zsin",   "zsqrt"},
      Name);
}

/// Whether the intrinsic \p Name asks about its argument, but doesn't read it.
inline bool isInquiry(llvm::StringRef Name) {
  return llvm::is_contained(
      {"allocated", "associated", "present",       "size",    "shape",
       "lbound",    "ubound",     "is_contiguous", "sizeof",  "storage_size",
       "kind",      "len",        "rank",          "epsilon", "huge",
       "tiny",      "digits",     "precision",     "range",   "radix",
       "bit_size"},
      Name);
}

} // namespace rowmap::fortran

#endif
