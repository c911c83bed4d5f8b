target_sources(rowmap_rules PRIVATE
  Alternatives.cpp
  FlowNotes.cpp
  MergeFixes.cpp
  Module.cpp
  RowmapCheck.cpp
  WrongMemorySpaceCheck.cpp
  cuda/Finder.cpp
  cuda/HostTables.cpp
  cuda/SpaceFaults.cpp
  cuda/StrandedRows.cpp
  directives/FaultyItems.cpp
  directives/LostCopyBackCheck.cpp
  directives/PointerSectionCheck.cpp
  directives/ShallowMapCheck.cpp
  directives/UnattachedRowsCheck.cpp
)
