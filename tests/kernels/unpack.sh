#!/usr/bin/env bash
# Usage: unpack.sh METAPACKAGE DIRECTORY
# Downloads one of Debian's kernels, and writes its image and an initramfs to DIRECTORY.
# It installs no package.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
init=$(realpath "$(dirname "$0")/init.sh")
package=$(LC_ALL=C apt-cache depends "$1" | awk '/Depends: linux-image/ { print $2 }')
if [[ -z $package ]]; then
    echo "package $1 was not found: this script needs Debian 12's package lists" >&2
    exit 1
fi
release=${package#linux-image-}

rm -rf "$2"
mkdir -p "$2/root/modules"
cd "$2"
apt-get download -qq -o APT::Sandbox::User="$(id -un)" "$package" busybox-static
for archive in ./*.deb; do
    dpkg-deb -x "$archive" package
done
mv "package/boot/vmlinuz-$release" vmlinuz

depmod --basedir package "$release"
modprobe --dirname package --set-version "$release" --config /dev/null --show-depends --all \
    virtio_pci 9pnet_virtio 9p overlay | awk '$1 == "insmod" && !seen[$2]++ { print ++count + 100, $2 }' |
    while read -r index module; do
        cp "$module" "root/modules/$index-${module##*/}"
    done
install -D package/bin/busybox root/bin/busybox
install "$init" root/init
(cd root && find . | bin/busybox cpio -o -H newc) >initramfs
rm -rf ./*.deb package root
