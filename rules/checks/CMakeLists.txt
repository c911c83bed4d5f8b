target_sources(rowmap_rules PRIVATE
  Alternatives.cpp
  CudaFindings.cpp
  CudaHostTable.cpp
  CudaSpaceFaults.cpp
  CudaStrandedRows.cpp
  FlowNotes.cpp
  LostCopyBackCheck.cpp
  MergeFixes.cpp
  Module.cpp
  PointerSectionCheck.cpp
  RowmapCheck.cpp
  ShallowMapCheck.cpp
  UnattachedRowsCheck.cpp
  WrongMemorySpaceCheck.cpp
)
