#!/usr/bin/env bash
# A private PostgreSQL for the C++ and Python tests.
#   postgres.sh install    gets conda-forge's, which has pgvector, or else Debian's, which has not
#   postgres.sh serve DIR  serves DIR/data on a Unix socket in DIR until standard input closes
# `serve` prints one line: "ready", "ready with pgvector" or "missing". DIR gets a psql, and may be
# served again.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../../scripts/lib.sh"

prefix=$TOOLS/conda/postgresql
unprivileged=()
if ((EUID == 0)); then
  # PostgreSQL refuses to run as root, and no other user can read root's home.
  prefix=/var/cache/tenon/postgresql
  unprivileged=(setpriv --reuid nobody --regid nogroup --clear-groups)
fi

if [[ $1 == install ]]; then
  [[ -x $prefix/bin/pg_ctl ]] && exit
  command -v micromamba >/dev/null &&
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge postgresql=18 pgvector=0.8 >&2 &&
    exit
  need_packages postgresql
  exit
fi

cd "$2"
bin=$prefix/bin ready="ready with pgvector"
if [[ ! -x $bin/pg_ctl ]]; then
  debian=(/usr/lib/postgresql/*/bin)
  bin=${debian[-1]} ready=ready
fi
if [[ ! -x $bin/pg_ctl ]]; then
  echo missing
  exit
fi

run() { "${unprivileged[@]}" env -i LC_ALL=C TZ=UTC "$bin/$1" -D data "${@:2}" </dev/null >&2; }

if [[ ! -d data ]]; then
  ((EUID != 0)) || chown nobody .
  run initdb --no-sync --auth trust --username tenon --encoding UTF8 2>initdb.log
  ln -s "$bin/psql" psql
fi
# The tests crash the server, never the machine, so they can do without fsync.
run pg_ctl start --silent --wait --log server.log \
  -o "-c listen_addresses= -c fsync=off -c max_connections=200 -k '$PWD'"
trap 'run pg_ctl stop --silent --mode immediate' EXIT
echo "$ready"
cat >/dev/null
