tenon_library(daemon_store
  SOURCES conversations.cc database.cc interactions.cc migrations.cc open.cc postgres.cc
    postgres_url.cc run_reads.cc run_writes.cc sql_store.cc sqlite.cc upkeep.cc
  DEPS providers_env providers_io runtime_json PostgreSQL::PostgreSQL SQLite::SQLite3)
