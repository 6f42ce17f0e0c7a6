#!/bin/sh
# run.sh FOLDER [PYTEST ARGUMENTS...]
# Cross-builds prun against Debian's arm64 packages, which are unpacked into FOLDER and not
# installed, and runs the tests in an emulated machine whose root is that folder.
set -eu

mkdir -p "$1"
folder=$(realpath "$1")
root=$folder/root
shift
cd "$(dirname "$0")/../.."

arm64_apt() {
    apt-get -q -o APT::Architecture=arm64 -o APT::Architectures::=arm64 \
        -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" \
        -o Dir::Cache="$folder/apt" -o Dir::Cache::archives=archives "$@"
}

unpack_packages() {
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" "$root"
    : >"$folder/apt/status"
    arm64_apt update
    # shellcheck disable=SC2046 # one word for each package
    arm64_apt install -y --download-only --no-install-recommends \
        $(awk '$1 == "build" { print $2 }' contrib/packages.txt) linux-image-cloud-arm64 \
        bash dash coreutils mount procps strace g++ check python3-pytest
    for package in "$folder"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$root"
    done
    # The cross linker would follow an absolute link out of the folder.
    find "$root" -type l -lname '/*' -execdir sh -c 'ln -sfnr "$1$(readlink "$2")" "$2"' - "$root" {} \;
    mv "$root"/boot/vmlinuz-* "$folder/kernel"
    rm -rf "$root/lib/modules" "$root/usr/share/doc" "$root/usr/share/locale"
}

[ -e "$folder/kernel" ] || unpack_packages

# A sysroot's own pkg-config files name the libraries of Check.
PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
    make BUILD="$root/prun/build" CC="aarch64-linux-gnu-gcc --sysroot=$root" \
    CFLAGS='-O2 -g -mbranch-protection=standard' all "$root/prun/build/tests/unit"

cp -R tests "$root/prun"
cp tests/aarch64/init.sh "$root/init"
printf '%s\n' "$@" >"$root/prun/arguments"
(cd "$root" && find . | cpio --quiet -o -H newc -R 0:0) >"$folder/initrd"

# With return-address signing, and vectors so long that a signal's frame outgrows its ucontext_t.
qemu-system-aarch64 -machine virt -cpu max,pauth-impdef=on -smp 2 -m 4G -nic none -nographic \
    -no-reboot -kernel "$folder/kernel" -initrd "$folder/initrd" \
    -append 'quiet panic=-1 sysctl.abi.sve_default_vector_length=256' </dev/null | tee "$folder/log"
grep -q '^All passed' "$folder/log"
