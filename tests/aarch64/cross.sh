# shellcheck shell=sh
# What run.sh and counters.sh share. Debian's arm64 packages are unpacked into a folder and not
# installed; prun is cross-built against them, and the folder is an emulated machine's root.

# use_folder FOLDER: sets $folder and $root, and goes to the top of the project.
use_folder() {
    mkdir -p "$1"
    folder=$(realpath "$1")
    root=$folder/root
    cross_cc="aarch64-linux-gnu-gcc --sysroot=$root"
    cd "$(dirname "$0")/../.." || exit
}

arm64_apt() {
    apt-get -q -o APT::Architecture=arm64 -o APT::Architectures::=arm64 \
        -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status" \
        -o Dir::Cache="$folder/apt" -o Dir::Cache::archives=archives "$@"
}

# unpack_once PACKAGE...: these, a kernel, and the libraries that the build needs.
unpack_once() {
    [ -e "$folder/kernel" ] && return
    mkdir -p "$folder/apt/lists/partial" "$folder/apt/archives/partial" "$root"
    : >"$folder/apt/status"
    arm64_apt update
    # shellcheck disable=SC2046 # one word for each package
    arm64_apt install -y --download-only --no-install-recommends linux-image-cloud-arm64 \
        $(awk '$1 == "build" && $3 { print $2 }' contrib/packages.txt) libstdc++6 "$@"
    for package in "$folder"/apt/archives/*.deb; do
        dpkg-deb -x "$package" "$root"
    done
    # The cross linker would follow an absolute link out of the folder.
    find "$root" -type l -lname '/*' -execdir sh -c 'ln -sfnr "$1$(readlink "$2")" "$2"' - "$root" {} \;
    rm -rf "$root/lib/modules" "$root/usr/share/doc" "$root/usr/share/locale"
    mv "$root"/boot/vmlinuz-* "$folder/kernel"
}

# cross_make ARGUMENT...: builds into the machine's /prun/build, by the root's own pkg-config files.
cross_make() {
    PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig PKG_CONFIG_SYSROOT_DIR=$root \
        make BUILD="$root/prun/build" CC="$cross_cc" "$@"
}

# pack_root INIT [TEST...]: makes $folder/initrd of the files that pass these tests of find.
pack_root() {
    cp "$1" "$root/init"
    shift
    (cd "$root" && find . "$@" | cpio --quiet -o -H newc -R 0:0) >"$folder/initrd"
}
