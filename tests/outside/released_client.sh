#!/bin/sh
# Runs a release's executable, unless the command would open the journal itself. `.ci/run` fills in the paths.
if [ -z "${GMAIL_ROLES_GRANT+set}" ]; then
  case "${0##*/} $*" in
    "gmail-roles log"* | "gmail-roles --json log"* | "gmail-roles undo"* | "gmail-roles --json undo"*) exec '@TODAYS@' "$@" ;;
    "gmail-roles "*) ;;
    *) exec '@TODAYS@' "$@" ;;
  esac
fi
exec '@RELEASED@' "$@"
