//===- Libraries.cpp - Names that belong to well-known libraries ----------===//

#include "rules/fortran/Libraries.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace rowmap::fortran {

static bool startsWithAny(StringRef Name, ArrayRef<StringRef> Prefixes) {
  return any_of(Prefixes, [&](StringRef P) { return Name.starts_with(P); });
}

bool isLibraryModule(StringRef Name) {
  return is_contained({"mpi", "mpi_f08", "mpi_ext", "netcdf", "pnetcdf", "hdf5",
                       "h5lt", "adios2", "openacc", "cudafor", "cublas",
                       "cublas_v2", "cufft", "curand", "cusparse", "nvtx",
                       "roctx", "ifport", "ifcore"},
                      Name) ||
         startsWithAny(Name, {"petsc", "hipfort", "onemkl_", "mkl_"});
}

bool isLibraryProcedure(StringRef Name) {
  return startsWithAny(Name, {"mpi_", "nf_", "nf90_", "nf90mpi_", "h5", "nvtx",
                              "roctx"}) ||
         is_contained({"flush", "getarg", "iargc"}, Name);
}

bool isGnuFunction(StringRef Name) {
  return is_contained(
      {"access", "algama", "besj0",    "besj1",    "besjn",  "besy0",  "besy1",
       "besyn",  "chmod",  "complex",  "cotan",    "ctime",  "dacosh", "dasinh",
       "datanh", "dbesj0", "dbesj1",   "dbesjn",   "dbesy0", "dbesy1", "dbesyn",
       "dcosd",  "dcotan", "dgamma",   "dlgama",   "dsind",  "dtime",  "fdate",
       "fstat",  "iargc",  "ierrno",   "imagpart", "isatty", "lgamma", "lstat",
       "mclock", "ran",    "realpart", "stat",     "time8",  "zcos",   "zexp",
       "zlog",   "zsin",   "zsqrt"},
      Name);
}

bool isInquiry(StringRef Name) {
  return is_contained({"allocated", "associated", "present", "size", "shape",
                       "lbound", "ubound", "is_contiguous", "sizeof"},
                      Name);
}

} // namespace rowmap::fortran
