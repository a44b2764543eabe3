#!/bin/sh
# Runs a rollout's playbook on the hosts whose groups or variables have changed since the revision that is deployed.
#   roll-out-changes.sh REVISION INVENTORY PLAYBOOK [FLAG OF ansible-playbook...]
set -eu
deployed=$1 inventory=$2
shift 2

affected=$(hostorder diff "$deployed" -i "$inventory" --playbook "$1" --format limit)
# Ansible takes an empty limit for all hosts.
if [ -z "$affected" ]; then
    echo "No host is affected."
    exit
fi
# Not @FILE: the playbook passes its limit on to the service, which reads no file.
exec ansible-playbook -i "$inventory" --limit "$(echo "$affected" | paste -sd, -)" "$@"
