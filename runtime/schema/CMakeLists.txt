tenon_library(runtime_schema
  SOURCES applicators.cc branches.cc compiler.cc evaluator.cc format.cc keyword_reader.cc
    keywords.cc metaschema.cc node.cc pattern.cc pattern_syntax.cc portable.cc references.cc
    schema.cc uri.cc validate.cc wording.cc
  DEPS runtime_json PkgConfig::PCRE2 PkgConfig::IDN2)
