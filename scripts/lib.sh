# shellcheck shell=bash
# Shared by the scripts: each function installs something unless it is there already.

set -euo pipefail
ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
BUILD=${TENON_BUILD:-$ROOT/build}
# Programs that tests and linters use. They are kept outside the checkout.
TOOLS=${TENON_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/tenon}
export TENON_BUILD=$BUILD TENON_TOOLS=$TOOLS
mkdir -p "$TOOLS"
cd "$ROOT"

# need_packages NAME...: Debian packages.
need_packages() {
  local missing=() sudo=() name
  for name in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed ]] || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" apt-get update -qq >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# need_python NAME: puts on PATH a virtual environment with scripts/packages/NAME.txt.
need_python() {
  local list=$ROOT/scripts/packages/$1.txt venv=$TOOLS/$1
  if ! cmp -s "$list" "$venv/installed.txt"; then
    need_packages python3-venv
    /usr/bin/python3 -m venv "$venv"
    "$venv/bin/pip" install -q --disable-pip-version-check -r "$list" >&2
    cp "$list" "$venv/installed.txt"
  fi
  PATH=$venv/bin:$PATH
}

# need_conda NAME[=VERSION]: puts a conda-forge program on PATH. Fails without micromamba.
need_conda() {
  local prefix=$TOOLS/conda/${1/=/-}
  if [[ ! -d $prefix/bin ]]; then
    micromamba create -q -y -p "$prefix" --override-channels -c conda-forge "$1" >&2 || return
  fi
  PATH=$prefix/bin:$PATH
}

# need_program PROGRAM NAME[=VERSION]: installs the conda-forge package unless PROGRAM is on PATH.
need_program() {
  command -v "$1" >/dev/null || need_conda "$2"
}

# need_npm FOLDER: installs the packages of FOLDER's lock file, and puts their programs on PATH.
need_npm() {
  need_program npm nodejs=24
  if [[ ! $1/node_modules/.package-lock.json -nt $1/package-lock.json ]]; then
    npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund >&2
  fi
  PATH=$ROOT/$1/node_modules/.bin:$PATH
}

# need_go_tool PACKAGE@VERSION: puts Go, and that Go program, on PATH.
need_go_tool() {
  local folder=$TOOLS/go/${1##*/}
  need_program go go
  compgen -G "$folder/*" >/dev/null || GOBIN=$folder go install "$1"
  PATH=$folder:$PATH
}

# need_maven: puts Maven on PATH, with a local repository of the project's own.
need_maven() {
  command -v javac >/dev/null || need_packages default-jdk-headless
  command -v mvn >/dev/null || need_packages maven
  export MAVEN_OPTS="-Dmaven.repo.local=$TOOLS/maven -XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
}

# python_stubs FOLDER: compiles proto/ into FOLDER/tenon/v1. Call need_python first.
python_stubs() {
  mkdir -p "$1"
  python -m grpc_tools.protoc -I proto --{python,pyi,grpc_python}_out="$1" proto/tenon/v1/*.proto
}
