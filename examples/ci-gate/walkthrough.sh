#!/bin/sh
# Gate release notes and docs in a new git repository: sh walkthrough.sh FOLDER
set -eu
here=$(cd "$(dirname "$0")" && pwd)
mkdir "$1" && cd "$1"
commit() { git -c user.name=Example -c user.email=dev@example.com commit --quiet "$@"; }
gate() {
    echo "\$ factcheck gate $*"
    factcheck gate "$@" && echo "exit 0" || echo "exit $?"
}

git init --quiet --initial-branch main
while read -r subject; do commit --allow-empty -m "$subject"; done < "$here/history.txt"
git log --oneline > commits.txt
cp -R "$here/project/." .

# No commit mentions the mobile app, so the gate fails. It is true, so the team accepts it.
gate
gate --update-baseline
git add . && commit -m "docs: write the release notes"
gate

# The next change has two wrong edits.
git switch --quiet --create polish
sed -i.old 's/by 40%/by 60%/' RELEASE_NOTES.md
sed -i.old 's/with `zstd` by default/with `brotli` by default/' docs/configuration.md
gate --changed-since main
