#!/usr/bin/env bash
# Prints the path of promtool. Debian's package is only unpacked: installing it would start a server.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../../scripts/lib.sh"

if [[ ! -x $TOOLS/promtool ]]; then
  work=$(mktemp -d -p "$TOOLS")
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  apt-get download -qq prometheus >&2
  dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x ./usr/bin/promtool
  mv usr/bin/promtool "$TOOLS"
fi
echo "$TOOLS/promtool"
