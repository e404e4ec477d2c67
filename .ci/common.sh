# What .ci/run and .ci/platforms share. Each sets postgres_port and berth_port first.
shared=../shared
berth_pid=

step() { printf '\n== %s (at %d s)\n' "$*" $SECONDS; }

stop_berth() {
  [[ -z $berth_pid ]] || { kill "$berth_pid" && wait "$berth_pid"; } || true
  berth_pid=
}

# start_berth [FLAG...]: on an empty database.
start_berth() {
  stop_berth
  database=$("$shared/bin/scratch-postgres" db $postgres_port served)
  restart_berth "$@"
}

# restart_berth [FLAG...]: on the same database.
restart_berth() {
  stop_berth
  node dist/cli/main.js serve --port $berth_port --database-url "$database" --log-level warn "$@" &
  berth_pid=$!
  curl -sf -o /dev/null --retry 30 --retry-delay 1 --retry-connrefused "http://127.0.0.1:$berth_port/"
}
