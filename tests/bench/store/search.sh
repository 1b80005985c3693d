#!/usr/bin/env bash
# Compares search over 10,000 and 100,000 chunks. It installs and builds what it needs.
#   search.sh sqlite|postgres [all|keyword]
# DIMENSIONS is the size of the vectors: 128 by default. Indexing takes minutes; KEEP names a folder
# that holds the databases for the next run, at a short path that every user can reach.
TENON_BUILD=${TENON_BUILD:-$(cd "$(dirname "$0")/../../.." && pwd)/build-bench}
KEEP=${KEEP:+$(realpath -m "$KEEP")}
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../../../scripts/lib.sh"

store=${1:-} searches=${2:-all} dimensions=${DIMENSIONS:-128}
if [[ ! $store =~ ^(sqlite|postgres)$ || ! $searches =~ ^(all|keyword)$ ]]; then
  echo "usage: [DIMENSIONS=N] [KEEP=FOLDER] $0 sqlite|postgres [all|keyword]" >&2
  exit 2
fi
scripts/build bench_search >&2

scratch=$(mktemp -d /tmp/tenon-XXXXXX)
chmod a+x "$scratch"
# Closing its input stops the server.
trap 'exec 3>&- && wait && rm -rf "$scratch"' EXIT
folder=${KEEP:-$scratch}/$store-$dimensions
mkdir -p "$folder"

urls=("sqlite:$folder/small.db" "sqlite:$folder/large.db")
if [[ $store == postgres ]]; then
  tests/support/postgres.sh install
  mkfifo "$scratch/greeting"
  exec 3> >(tests/support/postgres.sh serve "$folder" >"$scratch/greeting")
  if ! read -r greeting <"$scratch/greeting" || [[ $greeting != "ready with pgvector" ]]; then
    echo "$0 needs PostgreSQL with pgvector, which it installs if micromamba is on PATH" >&2
    exit 1
  fi
  urls=()
  for name in small large; do
    "$folder/psql" -qX -h "$folder" -U tenon postgres <<<"SELECT 'CREATE DATABASE $name'
      WHERE '$name' NOT IN (SELECT datname FROM pg_database) \\gexec"
    urls+=("postgresql://tenon@/$name?host=$folder")
  done
fi
"$BUILD/bin/bench_search" "${urls[@]}" "$dimensions" "$searches"
