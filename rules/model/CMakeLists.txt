target_sources(rowmap_rules PRIVATE
  CudaCall.cpp
  Item.cpp
  Mappers.cpp
  OpenACCReader.cpp
  OpenMPReader.cpp
  PreprocessorLines.cpp
  Program.cpp
  RewrittenCode.cpp
  SourceText.cpp
  UseIndex.cpp
  parse/DirectiveTrimmer.cpp
  parse/DirectiveWords.cpp
  parse/HiddenErrors.cpp
  parse/HiddenLengths.cpp
  parse/MissingNames.cpp
  parse/PragmaRecorder.cpp
)
