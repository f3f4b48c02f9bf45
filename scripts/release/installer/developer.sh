usage() {
  say "Installs tmcp, tmcp-dev and tmcp-codex, and removes any pin."
  say ""
  say "  TMCP_RELEASE_URL   the folder that holds a release's files"
  say "  TMCP_INSTALL_DIR   where to install (/usr/local/bin for root, else ~/.local/bin)"
}

remove_pin() {
  if [ -e "$_folder/tmcp.pin" ] || [ -L "$_folder/tmcp.pin" ]; then
    rm -f "$_folder/tmcp.pin"
    say "Removed the pin $_folder/tmcp.pin, so an edit to a project's manifest applies at once."
  fi
  rm -f "$_folder/tmcp.pin.secrets"
}

main() {
  case $#:${1:-} in
    0:) ;;
    1:-h | 1:--help) usage && exit ;;
    *) die "Cannot use the arguments \"$*\". This installer takes only --help." ;;
  esac
  stage_release
  install_roles
  remove_pin
  advise_on_path
  say "Next, run tmcp-dev init in a project."
}
