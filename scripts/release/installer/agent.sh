usage() {
  say "Installs tmcp, and pins it to the manifest of the project that it runs in."
  say ""
  say "  --manifest FILE    pin this manifest instead (or a bare FILE, or TMCP_MANIFEST)"
  say "  TMCP_RELEASE_URL   the folder that holds a release's files"
  say "  TMCP_INSTALL_DIR   where to install (/usr/local/bin for root, else ~/.local/bin)"
}

read_arguments() {
  _given=${TMCP_MANIFEST:-}
  case $#:${1:-} in
    0:) return ;;
    1:-h | 1:--help) usage && exit ;;
    2:--manifest) _given=$2 ;;
    1:--manifest=*) _given=${1#*=} ;;
    1:[!-]*) _given=$1 ;;
    *) _given= ;;
  esac
  [ -n "$_given" ] || die "Cannot use the arguments \"$*\". This installer takes --manifest FILE or --help."
}

# The shell has no JSON parser, so the verified executable says what the pin must hold.
describe_project() {
  _root='' _manifest='' _secrets='' _public='' _private='' _secret=''
  TMCP_INTERNAL=describe "$_stage/tmcp" ${_given:+"$_given"} >"$_stage/project" </dev/null ||
    die "Cannot pin this project. Nothing was changed."
  while IFS= read -r _line; do
    _subject=${_line#* }
    case $_line in
      "root "*) _root=$_subject ;;
      "manifest "*) _manifest=$_subject ;;
      "secrets "*) _secrets=$_subject ;;
      "public "*) _public="$_public $_subject" ;;
      "private "*) _private="$_private $_subject" ;;
      "secret "*) _secret="$_secret $_subject" ;;
    esac
  done <"$_stage/project"
}

# A link counts as the file that it leads to. ls, because stat's flags differ between systems.
owner_of() {
  # shellcheck disable=SC2012
  ls -ldnL "$1" | { read -r _ _ _uid _ && say "$_uid"; }
}

home_of() {
  if [ "$_system" = Darwin ]; then
    id -P "$1" 2>/dev/null | cut -d: -f9
  else
    { getent passwd "$1" || cat /etc/passwd; } 2>/dev/null | while IFS=: read -r _ _ _uid _ _ _home _; do
      if [ "$_uid" = "$1" ]; then say "$_home" && break; fi
    done
  fi
}

# When root sets up another user's project, that user will run the servers, and cannot use root's home.
adopt_owners_home() {
  _owner=$(owner_of "$_root")
  [ "$(id -u)" = 0 ] && [ "$_owner" != 0 ] || return 0
  _home=$(home_of "$_owner")
  if [ -z "$_home" ]; then
    warn "The project's owner (uid $_owner) has no home folder, so its servers get HOME=${HOME:-}."
    return
  fi
  export HOME="$_home"
  unset XDG_CONFIG_HOME XDG_DATA_HOME XDG_CACHE_HOME XDG_STATE_HOME
  describe_project
}

print_variables() {
  for _name in $1; do
    case $_name in [0-9]* | *[!A-Za-z0-9_]*) die "Cannot pin a variable named $_name. Nothing was changed." ;; esac
    eval "_value=\${$_name}"
    case ${_value?} in *'
'*) die "Cannot pin $_name, because its value has a line break. Nothing was changed." ;;
    esac
    say "$_name=$_value"
  done
}

stage_pin() {
  _private_names=$_private$_secret
  {
    say "tmcp-pin 1"
    say "workspaceFolder=$_root"
    say "privateNames=${_private_names# }"
    print_variables "$_public"
    say ""
    cat "$_manifest"
  } >"$_stage/tmcp.pin"
  chmod 644 "$_stage/tmcp.pin"
  [ -z "$_private_names" ] || stage_secrets
  (cd / && "$_stage/tmcp" list >/dev/null </dev/null) || die "The new pin does not work. Nothing was changed."
}

# Nobody else can enter the stage, so the file is never readable before it has its mode.
stage_secrets() {
  {
    say "tmcp-pin 1"
    print_variables "$_private"
    say ""
    [ -z "$_secrets" ] || cat "$_secrets"
  } >"$_stage/tmcp.pin.secrets"
  chmod 600 "$_stage/tmcp.pin.secrets"
  _reader=$(id -u)
  if [ "$_reader" = 0 ]; then
    _reader=$(owner_of "${_secrets:-$_manifest}")
    chown "$_reader" "$_stage/tmcp.pin.secrets"
  fi
}

# The pin goes in before the executable and is never removed, so tmcp is at no moment unpinned.
install_pinned() {
  adopt_owners_home
  stage_pin
  [ -z "$_private_names" ] || put_in_place tmcp.pin.secrets
  put_in_place tmcp.pin
  [ -n "$_private_names" ] || rm -f "$_folder/tmcp.pin.secrets"
  install_roles
  say "Pinned it to the project $_root: $_folder/tmcp.pin is a copy of $_manifest."
  [ -z "$_private_names" ] || say "Its secrets are in $_folder/tmcp.pin.secrets, which only uid $_reader can read."
  say "The workspace's manifest can now only turn tools off. Run this installer again to renew the pin."
  warn_of_weak_pin
}

warn_of_weak_pin() {
  case $(cd "$_folder" && pwd -P)/ in "${_root%/}/"*)
    warn "$_folder is inside the workspace, so an agent that edits files can change or remove the pin." \
      "Set TMCP_INSTALL_DIR to a folder outside it."
    ;;
  esac
  case ":$PATH:" in *":$_root/"* | *":$_root:"* | *:[!/]*)
    warn "The pinned PATH has a folder that is relative or inside the workspace, where an agent can put a program."
    ;;
  esac
}

main() {
  read_arguments "$@"
  stage_release
  describe_project
  if [ -n "$_root" ]; then
    install_pinned
  else
    install_roles
    if [ -e "$_folder/tmcp.pin" ] || [ -L "$_folder/tmcp.pin" ]; then
      say "There is no manifest here, so the pin $_folder/tmcp.pin stays. Run this installer in a project to renew it."
    else
      say "There is no manifest here, so tmcp is not pinned: it uses the manifest of whichever project it runs in."
    fi
  fi
  advise_on_path
}
