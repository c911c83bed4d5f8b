target_sources(rowmap_rules PRIVATE
  MergeFixes.cpp
  Module.cpp
  RowmapCheck.cpp
  WrongMemorySpaceCheck.cpp
  cuda/Finder.cpp
  cuda/HostTables.cpp
  cuda/SpaceFaults.cpp
  cuda/StrandedRows.cpp
  directives/EarlierOutput.cpp
  directives/FaultyItems.cpp
  directives/LostCopyBackCheck.cpp
  directives/PointerSectionCheck.cpp
  directives/Repairs.cpp
  directives/RowUses.cpp
  directives/ShallowMapCheck.cpp
  directives/UnattachedRowsCheck.cpp
)
