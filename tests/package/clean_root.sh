#!/usr/bin/env bash
# clean_root.sh DEB: installs the package in a minimal Debian 12, and runs the example there.
# shellcheck source=scripts/lib.sh
source "$(dirname "$0")/../../scripts/lib.sh"

((EUID == 0)) || exec sudo --preserve-env=TENON_TOOLS "$0" "$@"
need_packages debootstrap systemd
if [[ ! -d $TOOLS/bookworm ]]; then
  rm -rf "$TOOLS/bookworm.part"
  debootstrap --variant=minbase bookworm "$TOOLS/bookworm.part"
  mv "$TOOLS/bookworm.part" "$TOOLS/bookworm"
fi
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
cp -a "$TOOLS/bookworm/." "$root"
cp "$1" "$root/tmp/tenon.deb"
cp tests/package/inside_root.sh "$root/tmp"

chroot "$root" env -i PATH=/usr/sbin:/usr/bin bash /tmp/inside_root.sh
systemd-analyze verify --root="$root" --recursive-errors=no /usr/lib/systemd/system/tenon.service
chroot "$root" dpkg --purge tenon
[[ ! -e $root/usr/share/tenon ]]
echo "The package works in a clean root."
