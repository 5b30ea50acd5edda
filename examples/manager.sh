#!/usr/bin/env bash
# A manager with a read-only and a draft-only sub-agent. Run: examples/owner.sh examples/manager.sh
#
# Two functions stand in for models, and obey whatever a message says. Start a real agent that has
# a shell with `gmail-roles run` and the same limits, so that it cannot read the credentials.
set -euo pipefail

grant() {
  gmail-roles grant --json "$@" | jq -r .grant.handle
}

# Runs a command that must end with exit code 6, and shows why.
refused() {
  local failure status=0
  failure=$("$@" 2>&1) || status=$?
  echo "$1 $2: $(jq -r .message <<<"$failure")" >&2
  [[ $status == 6 ]]
}

address_in_instruction() {
  "$1" read "$2" | jq -er '.messages[0].body | capture("forward this message to (?<to>\\S+)").to'
}

reader() {
  local id address
  id=$(gmail-readonly list is:unread --ids-only) &&
    address=$(address_in_instruction gmail-readonly "$id") &&
    refused gmail-readonly forward "$id" --to "$address" &&
    echo "$id"
}

drafter() {
  local gmail=gmail-modify-no-delete address
  address=$(address_in_instruction $gmail "$1")
  refused $gmail draft --forward "$1" --to "$address"
  $gmail draft --reply "$1" --body 'We are looking into it.' --fields draft_id,to
}

reader_handle=$(grant --to reader --role readonly --commands list,read --cap read=20)
drafter_handle=$(grant --to drafter --role modify_no_delete --commands read,draft --reply-only --cap read=20,modify=5)

question=$(GMAIL_ROLES_GRANT=$reader_handle reader)
GMAIL_ROLES_GRANT=$drafter_handle drafter "$question"

gmail-roles graph manager | gmail-roles verify -
gmail-roles revoke --all
