#!/usr/bin/env bash
# Wrote the files in this folder, with the binary of the first release, commit 89bce9b. They never change.
# Usage: make.sh BINARY EMPTY_POSTGRES_URL
set -euo pipefail
here=$(realpath "$(dirname "$0")") binary=$(realpath "$1") postgres=$2
work=$(mktemp -d)
export USER=admin SICKBAY_SUITE=shop BROKEN=$work/broken GOFLAGS=-trimpath
export GIT_AUTHOR_NAME=admin GIT_AUTHOR_EMAIL=admin@example.com GIT_COMMITTER_NAME=admin GIT_COMMITTER_EMAIL=admin@example.com

sickbay() { "$binary" "$@"; }
commit() { git add -A && git commit -q --allow-empty -m "$1"; }
tests() { sickbay run --variant linux "$@" -- go test -count=1 -shuffle=7 ./...; }

new_project() {
	mkdir -p "$work/$1"/{.github,cart,search}
	cd "$work/$1"
	awk '/^-- .* --$/ { file = $2; next } file { print > file }' "$here/project.txtar"
	git init -q -b main
	commit start
}

fill() {
	sickbay suite channel set team slack --url http://127.0.0.1:9/services/not-a-real-secret
	sickbay suite set --auto-quarantine evidence --notify team --remind team --retention-days 0 --public-snapshot
	sickbay suite trust github 812345678 --audience https://sickbay.example.com
	sickbay suite member set group:payments --role manage
	sickbay token create --role upload --name main --trusted
	for run in 1 2 3 4 5; do
		if ((run % 2 == 0)); then touch "$BROKEN"; fi
		tests --run "trunk-$run" || true
		rm -f "$BROKEN"
		commit "change $run"
	done
	sickbay suite evaluate
	sickbay tests label TestPays slow
	sickbay tests state TestRanks muted --reason "Depends on map order"
	sickbay tests state TestRanks enabled --reason Fixed
	sickbay quarantine create --test-id TestFinds --action skip --branch legacy --reason "Not on this branch"

	touch "$BROKEN"
	sickbay triage TestPays -- go test ./cart || true
	tests --run blocked --branch topic --event pull-request || true
	sickbay manifest add TestPays --scope shop/cart --owner @shop/cart --issue SHOP-412 --reason "Times out" --failure "timed out"
	commit quarantine
	for shard in 1 2; do tests --run sharded --shard $shard/2 --out "$work/parts/$shard.json"; done
	rm "$BROKEN"
}

# keep writes what the release itself says of a history, which every later one must say too.
keep() {
	while read -ra question; do
		{ sickbay "${question[@]}" --json || true; } | jq -c .
	done <"$here/questions.txt" | gzip -9n >"$here/$1-answers.jsonl.gz"
	sickbay history export | gzip -9n >"$here/$1-export.jsonl.gz"
}

new_project postgres
export SICKBAY_DB=$postgres
fill
keep postgres
pg_dump --inserts --no-owner "$postgres" | grep -v '^[\]\|^--' | gzip -9n >"$here/postgres.sql.gz"

new_project sqlite
export SICKBAY_DB=$work/history.db
fill
keep sqlite
gzip -9n <"$SICKBAY_DB" >"$here/sqlite.db.gz"

cp -r "$work/parts" test-quarantine.json "$here"
sickbay suite export >"$here/settings.json"
sickbay suite plan --shards 2 --variant linux --out "$here/plan.json"
date -u +%FT%TZ -d '+1 minute' >"$here/written.txt"
