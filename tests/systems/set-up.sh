#!/bin/sh
# set-up.sh FOLDER SYSTEM
# Makes FOLDER/SYSTEM the root of that system, with its compiler, pytest and the libraries that prun
# is built with, unless it is there. Packages are only unpacked, so this needs no root.
#   el8, el9                     RHEL's glibc, with programs from conda-forge
#   bullseye, bookworm, trixie   Debian, from DEBIAN_MIRROR or else this machine's own mirror
set -eu

mkdir -p "$1"
folder=$(realpath "$1")
system=$2
root=$folder/$system
machine=$(uname -m)
cd "$(dirname "$0")/../.."

# conda's lib/ is not on the path of RHEL's loader, so prun finds none of its libraries by luck.
unpack_el() {
    CONDA_FOLDER=$root/usr contrib/packages.sh conda build el "$system"
    target=$machine-conda-linux-gnu
    ln -sfn "$target/sysroot/lib64" "$root/usr/lib64"
    ln -sfn usr/lib64 "$root/lib64"
    ln -sfn usr/bin "$root/bin"
    ln -sf bash "$root/usr/bin/sh"
    for tool in gcc g++ ld.bfd nm objcopy objdump readelf strip; do ln -sf "$target-$tool" "$root/usr/bin/$tool"; done
    for library in libgcc_s.so.1 libstdc++.so.6 libjemalloc.so.2; do
        ln -sfr "$root/usr/lib/$library" "$root/usr/lib64/"
    done
}

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
        -o Dir::State="$state" -o Dir::State::status="$state/status" -o Dir::Cache="$state" \
        -o Dir::Cache::archives=archives -o APT::Sandbox::User="$(id -un)" \
        -o Acquire::Languages=none "$@"
}

own_mirror() {
    # shellcheck disable=SC2016 # apt expands it
    apt-get indextargets --no-release-info --format '$(REPO_URI)' | grep -m 1 '/debian/$' || {
        echo "This machine's apt has no mirror of Debian. Name one in DEBIAN_MIRROR." >&2
        exit 1
    }
}

unpack_debian() {
    state=$folder/$system-apt
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    mirror=${DEBIAN_MIRROR:-$(own_mirror)}
    keys=/usr/share/keyrings/debian-archive-keyring.gpg
    echo "deb [signed-by=$keys] $mirror $system main" >"$state/sources.list"
    echo "Unpacking Debian $system into $root"
    private_apt update
    # shellcheck disable=SC2046 # one word for each package
    private_apt install -y --download-only --no-install-recommends \
        $(awk '$1 == "build" && $3 { print $2 }' contrib/packages.txt) \
        bash dash coreutils findutils gawk grep make sed tar g++ python3-pytest-xdist libjemalloc2
    for name in bin sbin lib lib64; do
        mkdir -p "$root/usr/$name"
        ln -sfn "usr/$name" "$root/$name"
    done
    for package in "$state"/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" |
            tar -C "$root" -x --keep-directory-symlink --no-same-owner \
                --exclude=./usr/share/doc --exclude=./usr/share/locale --exclude=./usr/share/man
    done
    rm -rf "$state"
}

CONDA_FOLDER=$folder/sandbox contrib/packages.sh conda sandbox
[ -e "$root/etc/passwd" ] && exit
case $system in
el*) unpack_el ;;
*) unpack_debian ;;
esac
ln -sf gcc "$root/usr/bin/cc"
ln -sf gawk "$root/usr/bin/awk"
mkdir -p "$root/dev" "$root/etc" "$root/proc" "$root/sys" "$root/tmp"
printf '127.0.0.1 localhost %s\n' "$(uname -n)" >"$root/etc/hosts"
getent passwd "$(id -u)" >"$root/etc/passwd"
