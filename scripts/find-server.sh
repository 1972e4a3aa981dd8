# What the find-* scripts share. Each prints the path of a server for the tests. If the machine has none, it unpacks one
# into .tools/, which needs no root, starts no service and is undone by deleting that folder.
#
# A script sets these, defines add_launchers, and calls find_server:
#   title       the server's name in messages
#   folder      its folder in .tools/
#   setting     the environment variable that names an executable
#   programs    the names of its executable, best first
#   places      folders to look in after PATH
#   debs        the Debian packages to unpack
#   deb_extras  a pattern for those of their dependencies that are needed and are no libraries; may be empty
#   conda       its package on conda-forge; may be empty
#   advice      lines that say how to install it

tools="$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)/.tools"
work=

say() { printf '%s\n' "$@" >&2; }

has() { command -v "$1" >/dev/null 2>&1; }

runs() { "$1" --version >/dev/null 2>&1 </dev/null; }

# Succeeds with the absolute path of a program, given its name or a path, if it runs.
locate() {
    local path
    path="$(command -v "$1")" && runs "$path" || return 1
    case "$path" in
        /*) printf '%s\n' "$path" ;;
        *) printf '%s\n' "$PWD/$path" ;;
    esac
}

# Unpacks the server and the libraries that this machine lacks. The arguments are options for apt-get.
unpack_debs() {
    local plan needed deb
    plan="$(LC_ALL=C apt-get "$@" --simulate --no-install-recommends install "${debs[@]}")" || return 1
    # LLVM and Z3 are large, and serve only PostgreSQL's JIT compiler.
    needed="$(awk -v wanted="^(lib${deb_extras:+|$deb_extras})" \
        '$1 == "Inst" && $2 ~ wanted && $2 !~ /^lib(llvm|z3)|-perl$/ && $3 !~ /^\[/ { print $2 }' <<<"$plan")"
    rm -rf "$work/debs" && mkdir -p "$work/debs" "$work/home/bin" || return 1
    # shellcheck disable=SC2086 # One word a package.
    (cd "$work/debs" && apt-get "$@" download "${debs[@]}" $needed) || return 1
    for deb in "$work"/debs/*.deb; do
        dpkg -x "$deb" "$work/home" || return 1
    done
}

# The system's package lists may be empty or stale, and only root can refresh them, so this keeps lists of its own.
unpack_debs_with_fresh_lists() {
    mkdir -p "$work/lists/partial" "$work/cache" || return 1
    cat >"$work/apt.conf" <<CONF
Dir::State::Lists "$work/lists";
Dir::Cache "$work/cache";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
CONF
    apt-get -c "$work/apt.conf" update && unpack_debs -c "$work/apt.conf"
}

# Writes a script into bin/ that runs an unpacked program with the unpacked libraries. The arguments are the program's
# path in its package, and optionally a last argument for it, in which $home stands for the server's folder.
write_launcher() {
    local launcher="$work/home/bin/${1##*/}"
    cat >"$launcher" <<'LAUNCHER'
#!/bin/sh
home="$(cd "$(dirname "$0")/.." && pwd)"
for dir in "$home"/usr/lib/*-linux-* "$home"/lib/*-linux-*; do
    [ -d "$dir" ] && export LD_LIBRARY_PATH="$dir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
done
LAUNCHER
    printf 'exec "$home/%s" "$@"%s\n' "$1" "${2:+ \"$2\"}" >>"$launcher"
    chmod +x "$launcher"
}

from_debian() {
    has apt-get && has dpkg || return 1
    say "No $title server found. Unpacking this system's package into $home ..."
    { unpack_debs || unpack_debs_with_fresh_lists; } >>"$work/log" 2>&1 || return 1
    (cd "$work/home" && add_launchers) &&
        "$work/home/bin/${programs[0]}" --version >>"$work/log" 2>&1 &&
        rm -rf "$home" &&
        mv "$work/home" "$home"
}

from_conda_forge() {
    local client
    [ -n "$conda" ] || return 1
    for client in micromamba mamba conda; do
        has "$client" || continue
        say "No $title server found. Putting conda-forge's $conda into $home with $client ..."
        rm -rf "$home"
        "$client" create --yes --prefix "$home" --override-channels -c conda-forge "$conda" >>"$work/log" 2>&1 &&
            return 0
    done
    return 1
}

locate_installed() {
    local place program
    for place in "" ${places[@]+"${places[@]}"} "$home/bin"; do
        for program in "${programs[@]}"; do
            locate "${place:+$place/}$program" && return 0
        done
    done
    return 1
}

find_server() {
    local home="$tools/$folder" executables="${programs[*]}"
    executables="${executables// / or }"
    if [ -n "${!setting:-}" ]; then
        locate "${!setting}" && exit 0
        say "$setting is '${!setting}', which does not run." \
            "Set it to the path of a $executables executable, or unset it."
        exit 69
    fi
    locate_installed && exit 0

    mkdir -p "$tools"
    work="$(mktemp -d "$tools/work.XXXXXX")"
    trap 'rm -rf "$work"' EXIT
    if from_debian || from_conda_forge; then
        locate_installed && exit 0
    fi

    [ ! -s "$work/log" ] || tail -n 15 "$work/log" >&2
    say "This needs a $title server, and none could be found or fetched. Install one:" "${advice[@]}" \
        "or set $setting to the path of a $executables executable." \
        "It need not be running: Holdfast starts its own."
    exit 69
}
