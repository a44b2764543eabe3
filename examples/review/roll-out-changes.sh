#!/usr/bin/env bash
# Runs a rollout's playbook on the hosts whose groups or variables have changed since the revision that is deployed.
set -euo pipefail
if [ $# -lt 3 ]; then
    echo "usage: $0 REVISION INVENTORY PLAYBOOK [FLAG OF ansible-playbook...]" >&2
    exit 2
fi
diff=(hostorder diff "$1" -i "$2" --playbook "$3" --format limit)
play=(ansible-playbook -i "$2" "$3")
shift 3

# The diff must see what the play will.
while [ $# -gt 0 ]; do
    case $1 in
        -e | --extra-vars | -i | --inventory | --vault-password-file | --vault-id)
            diff+=("$1" "${2?needs a value}") && play+=("$1" "$2") && shift ;;
        -e?* | --extra-vars=* | -i?* | --inventory=* | --vault-password-file=* | --vault-id=*)
            diff+=("$1") && play+=("$1") ;;
        --list-*) play+=("$1") ;;
        # Ansible keeps only the last limit. It also takes the start of a flag for it, and several letters together.
        -l* | --l* | --e* | --i* | --vault* | -[!-]*[lei]*)
            echo "$0: this sets --limit itself, and needs -e, -i and vault flags apart and in full; not $1" >&2
            exit 2 ;;
        *) play+=("$1") ;;
    esac
    shift
done

affected=$("${diff[@]}" | paste -sd, -)
if [ "$affected" = '!all' ]; then
    echo "No host is affected."
    exit
fi
# Not @FILE: the playbook passes its limit on to the service, which reads no file.
exec "${play[@]}" --limit "$affected"
