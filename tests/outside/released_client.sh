#!/bin/sh
# Runs a release's executable, unless the command would itself open a journal, which may be of a newer format.
# `.ci/run` fills in the paths.
if [ -z "${GMAIL_ROLES_GRANT+set}" ] && [ -e "${GMAIL_ROLES_HOME-}/journal.sqlite" ]; then
  case "${0##*/} $*" in
    "gmail-roles log"* | "gmail-roles --json log"* | "gmail-roles undo"* | "gmail-roles --json undo"*) exec '@TODAYS@' "$@" ;;
    "gmail-roles "* | *" whoami") ;;
    *) exec '@TODAYS@' "$@" ;;
  esac
fi
exec '@RELEASED@' "$@"
