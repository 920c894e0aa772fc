#!/bin/sh
# Usage: install.sh install STAGED DESTINATION | uninstall DESTINATION
#
# Copies a staged prefix, and keeps a list of its files there. Only a file on that list is ever
# replaced or removed, so another MPI in the same place is safe.
set -eu

LIST=share/oxmpi/files

fail() {
    printf 'oxmpi: %s\n' "$1" >&2
    exit 1
}

remove_listed() {
    # mpifort adds modules here as it meets new compilers.
    for modules in "$destination"/lib/fortran/*/; do
        if grep -qs oxmpi "$modules/mpif.h"; then rm -r -- "$modules"; fi
    done
    while IFS= read -r file; do
        rm -f -- "$destination/$file"
    done <"$destination/$LIST"
    rm -- "$destination/$LIST"
    for folder in include/mpi_abi lib/fortran lib/oxmpi share/oxmpi; do
        rmdir -- "$destination/$folder" 2>/dev/null || true
    done
}

install() {
    # Hidden files and folders are locks and drafts.
    files=$(cd "$staged" && find . -name '.?*' -prune -o ! -type d -print | cut -c3- | sort)
    for file in $files; do
        path=$destination/$file
        if { [ -e "$path" ] || [ -L "$path" ]; } && ! grep -qsxF "$file" "$destination/$LIST"; then
            fail "$path belongs to other software, so nothing was installed. Choose another PREFIX."
        fi
    done
    # Unlinked rather than overwritten, as jobs may be running from them.
    if [ -e "$destination/$LIST" ]; then remove_listed; fi
    umask 022
    mkdir -p -- "$destination/${LIST%/*}"
    printf '%s\n' "$files" >"$destination/$LIST"
    for file in $files; do
        mkdir -p -- "$destination/${file%/*}"
        cp -P -- "$staged/$file" "$destination/$file"
    done
}

case ${1-}:$# in
install:3)
    staged=$2 destination=$3
    [ -x "$staged/bin/mpiexec" ] || fail "$staged holds no build. Run make first."
    install
    ;;
uninstall:2)
    destination=$2
    [ -e "$destination/$LIST" ] || fail "it is not installed in $destination"
    remove_listed
    ;;
*) fail "usage: install.sh install STAGED DESTINATION | uninstall DESTINATION" ;;
esac
