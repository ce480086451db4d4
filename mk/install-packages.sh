#!/usr/bin/env bash
# Installs each named Debian or Ubuntu package that is missing, and starts no service.
# PACKAGE=PROGRAM counts as present if that program is on the PATH.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

is_present() {
    case $1 in
    bpftool=*) bpftool version >/dev/null 2>&1 || compgen -G '/usr/lib/linux-tools/*/bpftool' >/dev/null ;;
    *=*) command -v "${1#*=}" >/dev/null ;;
    *) [[ $(dpkg-query -W -f '${db:Status-Status}' "$1" 2>/dev/null) == installed ]] ;;
    esac
}

# Ubuntu has bpftool inside its kernel tools, and Chromium only as a snap.
resolve_package_name() {
    if [[ $(LC_ALL=C apt-cache policy "$1") =~ Candidate:\ [0-9] ]]; then
        echo "$1"
    elif [[ $1 == bpftool ]]; then
        echo linux-tools-generic
    elif [[ $1 == chromium ]]; then
        echo chromium-browser
    else
        echo "$1"
    fi
}

# systemd counts a service as enabled even if only an alias of it is left.
list_enabled_services() {
    find /etc/rc[2-5].d /etc/systemd/system -type l \( -name 'S*' -o -path '/etc/systemd/*' \) \
        2>/dev/null | sort || true
}

install_packages() {
    export DEBIAN_FRONTEND=noninteractive
    local before package packages=()
    before=$(list_enabled_services)
    if [[ ! -e /usr/sbin/policy-rc.d ]]; then # exit status 101 prevents services from starting
        trap 'rm -f /usr/sbin/policy-rc.d' EXIT
        printf '#!/bin/sh\nexit 101\n' >/usr/sbin/policy-rc.d
        chmod +x /usr/sbin/policy-rc.d
    fi
    apt-get update -qq
    for package in "$@"; do
        packages+=("$(resolve_package_name "$package")")
    done
    apt-get install -qq -y --no-install-recommends "${packages[@]}"
    comm -13 <(echo "$before") <(list_enabled_services) | xargs -r rm -f
}

if [[ ${1-} == --as-root ]]; then
    install_packages "${@:2}"
    exit
fi

missing=()
for requirement in "$@"; do
    is_present "$requirement" || missing+=("${requirement%%=*}")
done
((${#missing[@]})) || exit 0
echo "Installing ${missing[*]}"
if ((EUID == 0)); then
    install_packages "${missing[@]}"
else
    sudo "$0" --as-root "${missing[@]}"
fi
