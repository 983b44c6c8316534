# shellcheck shell=bash disable=SC2154
# PostgreSQL, as a role that is no superuser. Tests share it, each under its own wallet id; one that stops the server
# or changes its settings makes a cluster of its own with scripts/postgres-cluster.

postgres_cluster=$services/../postgres-cluster
"$postgres_cluster" --installed || require initdb || return 0
port=$(free_port)
on_exit "$postgres_cluster" "$service_folder" stop
"$postgres_cluster" "$service_folder" create "$port"
(umask 077 && echo '*:*:coffer:coffer:open-sesame' >"$service_folder/pgpass")
export COFFER_TEST_POSTGRES="postgresql://coffer@127.0.0.1:$port/coffer?passfile=$service_folder/pgpass"
