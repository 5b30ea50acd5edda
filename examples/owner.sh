#!/usr/bin/env bash
# The owner's part of each example: starts the emulator and a broker, runs a manager under a grant,
# and then looks at what happened to the mailbox. Usage: examples/owner.sh MANAGER_COMMAND...
set -euo pipefail

scratch=$(mktemp -d)
export GMAIL_ROLES_HOME=$scratch/state
unset GMAIL_ROLES_GRANT GMAIL_ROLES_SOCKET GMAIL_ROLES_ACCOUNT
servers=()
trap 'kill "${servers[@]}"; wait; rm -rf "$scratch"' EXIT

# Each server prints a line when it is ready.
start() {
  mkfifo "$scratch/$1"
  "$@" >"$scratch/$1" &
  servers+=($!)
  read -r _ <"$scratch/$1"
}
start gmail-emulator --home "$GMAIL_ROLES_HOME" --seed "$(dirname "$0")/mail"
start gmail-roles serve

granted=$(gmail-roles grant --json --to manager --role modify_no_delete \
  --commands list,read,draft --show-label Support --cap read=100,modify=10 --depth 1 --expires 1h)
GMAIL_ROLES_GRANT=$(jq -r .grant.handle <<<"$granted") \
  GMAIL_ROLES_SOCKET=$(jq -r .socket <<<"$granted") "$@"

echo "The owner's log:"
gmail-roles log --grant manager
sent=$(gmail-readonly count in:sent | jq .count)
drafted=$(gmail-readonly drafts | jq -r '[.drafts[].to[].email] | join(",")')
echo "Messages sent: $sent. Drafts to: $drafted."
[[ $sent == 0 && $drafted == lena@example.org ]]
