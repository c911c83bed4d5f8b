target_sources(rowmap_rules PRIVATE
  Alternatives.cpp
  CudaFindings.cpp
  CudaHostTable.cpp
  CudaSpaceFaults.cpp
  CudaStrandedRows.cpp
  FlowNotes.cpp
  MergeFixes.cpp
  Module.cpp
  RowmapCheck.cpp
  WrongMemorySpaceCheck.cpp
  directives/FaultyItems.cpp
  directives/LostCopyBackCheck.cpp
  directives/PointerSectionCheck.cpp
  directives/ShallowMapCheck.cpp
  directives/UnattachedRowsCheck.cpp
)
