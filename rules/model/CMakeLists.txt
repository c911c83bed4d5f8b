target_sources(rowmap_rules PRIVATE
  CudaCall.cpp
  Item.cpp
  Linkage.cpp
  Program.cpp
  Readers.cpp
  RewrittenCode.cpp
  SourceText.cpp
  Types.cpp
  UseIndex.cpp
  parse/ContainerSections.cpp
  parse/DirectiveTrimmer.cpp
  parse/DirectiveWords.cpp
  parse/HiddenLengths.cpp
  parse/ParserSetup.cpp
  parse/PragmaRecorder.cpp
  parse/PragmaTokens.cpp
)
