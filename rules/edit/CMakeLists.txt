target_sources(rowmap_rules PRIVATE
  ClauseEdits.cpp
  Includes.cpp
  Layout.cpp
  Names.cpp
  Spelling.cpp
  Statement.cpp
)
