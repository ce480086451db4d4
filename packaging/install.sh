#!/usr/bin/env bash
# install.sh install|uninstall, with its settings from mk/install.mk.
#
# The manifest lists the installed files and the directories that were created for them. So uninstall
# needs no build, works for any version, and keeps the directories that existed before.
set -euo pipefail
umask 022

DESTDIR=$TO_DESTDIR
PREFIX=$(realpath -ms "$TO_PREFIX/")
PREFIX=${PREFIX%/}
LIBDIR=$(realpath -ms "$TO_LIBDIR")

# The commands locate these relative to their own path, so only PREFIX moves them.
private=$PREFIX/lib/loopscope
headers=$PREFIX/include/loopscope

share=$PREFIX/share
docs=$share/doc/loopscope
manifest=$DESTDIR$private/installed-files
created_directories=()

create_directory() {
    [[ -d $DESTDIR$1/ ]] && return
    create_directory "${1%/*}"
    mkdir -p "$DESTDIR$1"
    created_directories+=("$1/")
}

# Removes any existing file, and lists the path first, so that a partial installation can be removed.
prepare_path() {
    create_directory "${1%/*}"
    printf '%s\n' "${created_directories[@]}" "$1" >>"$manifest"
    created_directories=()
    rm -f "$DESTDIR$1"
}

# install_file MODE FILE PATH
install_file() {
    prepare_path "$3"
    install -m "$1" "$2" "$DESTDIR$3"
}

# install_files MODE DIRECTORY FILE...
install_files() {
    local file
    for file in "${@:3}"; do
        install_file "$1" "$file" "$2/${file##*/}"
    done
}

install_tool() {
    install_files 755 "$PREFIX/bin" "$BUILD/loopscope"
    install_files 755 "$private" "$BUILD/loopscope-static"
    install_files 644 "$private" "$BUILD"/node/*
    install_files 644 "$PREFIX/lib/systemd/system" examples/*.service
}

install_runtime() {
    install_files 644 "$headers" runtime/include/loopscope/*.h
    install_files 644 "$LIBDIR" "$BUILD/libloopscope.a"
    install_files 755 "$LIBDIR" "$BUILD/$SONAME"
    prepare_path "$LIBDIR/libloopscope.so"
    ln -s "$SONAME" "$DESTDIR$LIBDIR/libloopscope.so"
    prepare_path "$LIBDIR/pkgconfig/loopscope.pc"
    packaging/pkg-config.sh "$VERSION" "$PREFIX/include" "$LIBDIR" >"$DESTDIR$LIBDIR/pkgconfig/loopscope.pc"
}

install_manual() {
    install_files 644 "$share/man/man1" "$BUILD"/man/*.1
    install_file 644 "$BUILD/completion/bash" "$share/bash-completion/completions/loopscope"
    install_file 644 "$BUILD/completion/zsh" "$share/zsh/site-functions/_loopscope"
    install_file 644 "$BUILD/completion/fish" "$share/fish/vendor_completions.d/loopscope.fish"
    install_files 644 "$docs" README.md CHANGELOG.md LICENSE
    install_files 644 "$docs/docs" docs/*
    install_files 644 "$docs/examples" examples/*
}

# The manifest is removed after the files, so that a failed attempt can be repeated.
uninstall() {
    local path paths
    mapfile -t paths < <(LC_ALL=C sort -ru "$manifest") # a directory after its contents
    for path in "${paths[@]}"; do
        [[ $path == */ ]] || rm -f "$DESTDIR$path"
    done
    rm "$manifest"
    for path in "${paths[@]}"; do
        [[ $path != */ || ! -d $DESTDIR$path ]] || rmdir --ignore-fail-on-non-empty "$DESTDIR$path"
    done
}

if [[ $1 == install ]]; then
    [[ -e $manifest ]] && uninstall # an earlier version may have had other files
    mkdir -p "$DESTDIR/"
    create_directory "$private"
    install_tool
    install_runtime
    install_manual
    echo "Installed loopscope $VERSION in $DESTDIR$PREFIX"
elif [[ -e $manifest ]]; then
    uninstall
    echo "Removed loopscope from $DESTDIR$PREFIX"
else
    echo "Nothing to remove: make install has put no files in $DESTDIR$PREFIX"
fi
