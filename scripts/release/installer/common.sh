say() { printf '%s\n' "$*"; }
warn() { printf 'warning: %s\n' "$*" >&2; }
die() {
  printf 'error: %s\n' "$*" >&2
  exit 1
}
has() { command -v "$1" >/dev/null 2>&1; }

check_tools() {
  for _tool in uname id mkdir mktemp chmod mv rm tar gzip; do
    has "$_tool" || die "This installer needs $_tool. Install it and try again."
  done
  has curl || has wget || die "This installer needs curl or wget. Install one and try again."
  has sha256sum || has shasum || die "This installer needs sha256sum or shasum to verify the download."
}

choose_target() {
  _system=$(uname -s)
  _machine=$(uname -m)
  # Under Rosetta, uname reports an Intel processor.
  if [ "$_system" = Darwin ] && [ "$(/usr/sbin/sysctl -n hw.optional.arm64 2>/dev/null)" = 1 ]; then _machine=arm64; fi
  case "$_system $_machine" in
    "Linux x86_64" | "Linux amd64") _target=linux-x64$(libc_suffix x86_64 /lib64/ld-linux-x86-64.so.2) ;;
    "Linux aarch64" | "Linux arm64") _target=linux-arm64$(libc_suffix aarch64 /lib/ld-linux-aarch64.so.1) ;;
    "Darwin x86_64") _target=darwin-x64 ;;
    "Darwin arm64") _target=darwin-arm64 ;;
    *) die "There is no build for $_system on $_machine. There are builds for Linux and macOS, on x64 and ARM64." ;;
  esac
}

# Debian can have musl's loader too, and Alpine glibc's. A minimal root has no ldd to ask.
libc_suffix() {
  [ -e "/lib/ld-musl-$1.so.1" ] || return 0
  [ -e "$2" ] && case $(ldd --version 2>&1) in *musl*) ;; *) return 0 ;; esac
  say -musl
}

# The stage is inside the install folder, because only a move within one file system is atomic.
prepare_folder() {
  if [ -n "${TMCP_INSTALL_DIR:-}" ]; then
    _folder=$TMCP_INSTALL_DIR
  elif [ "$(id -u)" = 0 ]; then
    _folder=/usr/local/bin
  elif [ -n "${HOME:-}" ]; then
    _folder=$HOME/.local/bin
  else
    die "HOME is not set. Set TMCP_INSTALL_DIR to the folder to install in."
  fi
  case $_folder in /*) ;; *) _folder=$PWD/$_folder ;; esac
  if ! mkdir -p "$_folder" || ! _stage=$(mktemp -d "$_folder/.tmcp-install.XXXXXX"); then
    die "Cannot write to $_folder. Set TMCP_INSTALL_DIR to a folder that you own."
  fi
  trap 'rm -rf "$_stage"' EXIT
  trap 'exit 129' HUP
  trap 'exit 130' INT
  trap 'exit 143' TERM
  _folder=$(cd "$_folder" && pwd)
  for _file in $_roles tmcp.pin tmcp.pin.secrets; do
    [ ! -d "$_folder/$_file" ] || die "$_folder/$_file is a folder. Remove it and try again."
  done
}

download() {
  if has curl; then
    case $_url in https:*) _protocols='=https' ;; *) _protocols='=https,http,file' ;; esac
    curl -fsSL --proto "$_protocols" --retry 3 --connect-timeout 30 --speed-limit 1 --speed-time 60 \
      -o "$_stage/$1" "$_url/$1"
  else
    wget -q -O "$_stage/$1" "$_url/$1"
  fi || die "Cannot download ${_url##*@}/$1. Check the address and the network. Nothing was changed."
}

verify() {
  _expected=
  while read -r _sum _file; do
    if [ "$_file" = "$1" ]; then _expected=$_sum; fi
  done <"$_stage/SHA256SUMS"
  [ -n "$_expected" ] || die "The release has no checksum for $1. Nothing was changed."
  if has sha256sum; then _actual=$(sha256sum <"$_stage/$1"); else _actual=$(shasum -a 256 <"$_stage/$1"); fi
  [ "${_actual%% *}" = "$_expected" ] || die "$1 does not match its checksum. Nothing was changed; try again."
}

stage_role() {
  _archive=$1-$_target.tar.gz
  download "$_archive"
  verify "$_archive"
  # Through stdout, so that the archive decides neither the file's owner nor its mode.
  gzip -dc <"$_stage/$_archive" | tar -xOf - "$1" >"$_stage/$1" || die "Cannot unpack $_archive. Nothing was changed."
  chmod 755 "$_stage/$1"
  _version=$("$_stage/$1" --version 2>&1 </dev/null) && return
  case $_version in
    *libstdc++*) die "$1 needs libstdc++ on musl (on Alpine: apk add libstdc++). Nothing was changed." ;;
    *) die "The $_target build of $1 does not run here. Nothing was changed. $_version" ;;
  esac
}

# Everything is downloaded, verified and tried before anything is replaced.
stage_release() {
  _url=${TMCP_RELEASE_URL:-$_stamped_url}
  _url=${_url%/}
  [ -n "$_url" ] || die "This copy of the installer has no address. Set TMCP_RELEASE_URL to the folder of a release."
  umask 022
  check_tools
  choose_target
  prepare_folder
  download SHA256SUMS
  for _role in $_roles; do stage_role "$_role"; done
}

put_in_place() { mv -f "$_stage/$1" "$_folder/$1" || die "Cannot replace $_folder/$1."; }

install_roles() {
  for _role in $_roles; do
    put_in_place "$_role"
    say "Installed $_role ${_version##* } ($_target) as $_folder/$_role"
  done
}

advise_on_path() {
  case ":$PATH:" in
    *":$_folder:"* | *":$_folder/:"*)
      _found=$(command -v tmcp)
      [ "$(cd "${_found%/*}" && pwd -P)" = "$(cd "$_folder" && pwd -P)" ] ||
        warn "$_found comes first on PATH and hides the new tmcp. Remove it, or put $_folder before it."
      ;;
    *)
      if [ -n "${GITHUB_PATH:-}" ]; then
        say "$_folder" >>"$GITHUB_PATH"
        say "Added $_folder to PATH for the job's later steps."
      else
        warn "$_folder is not on PATH. Add this to your shell's profile: export PATH=\"$_folder:\$PATH\""
      fi
      ;;
  esac
}
