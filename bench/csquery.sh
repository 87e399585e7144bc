# csquery on saved trees, beside node_exporter's infiniband collector.
# shellcheck shell=bash
# shellcheck source=tests/bats/csquery.bash
source "$ROOT/tests/bats/csquery.bash"

make_machine() { # adapters
	TREE=$WORK/machine-$1
	for ((i = 0; i < $1; i++)); do
		add_port "mlx5_$i:1"
	done
	# Debian's node_exporter reads no hw_counters, so this twin has the files that both read.
	cp -r "$TREE" "$TREE-pma"
	rm -r "$TREE-pma"/sys/class/infiniband/*/ports/1/hw_counters
}

cpu_ns() { cat /proc/"$1"/task/*/schedstat | awk '{ ns += $1 } END { printf "%.0f", ns }'; }

# The server's CPU time for one scrape, with its start-up and its own metrics left out.
scrape_seconds() { # tree, scrapes
	local server address before
	prometheus-node-exporter --collector.disable-defaults --collector.infiniband \
		--web.disable-exporter-metrics --path.sysfs "$1/sys" \
		--web.listen-address=127.0.0.1:0 &>exporter.log &
	server=$!
	until address=$(grep -o -m 1 '127.0.0.1:[1-9][0-9]*' exporter.log); do
		kill -0 $server
		sleep 0.1
	done
	curl --silent --noproxy '*' "http://$address/metrics" | grep -c ^node_infiniband >/dev/null
	before=$(cpu_ns $server)
	curl --silent --noproxy '*' "http://$address/metrics?[1-$2]" >/dev/null
	jq -n "($(cpu_ns $server) - $before) / 1e9 / $2"
	kill $server
	wait $server || true
}

# Each is a whole run of the program, from exec to exit.
csq_seconds() { RUNS=${RUNS:-50} cpu_seconds "csquery --sysroot $*"; }

for adapters in 1 8 80; do
	make_machine $adapters
	row "csquery --prometheus, $adapters adapters, CPU" s "$(csq_seconds "$TREE-pma" --prometheus)" \
		'node_exporter scrape' "$(scrape_seconds "$TREE-pma" 50)" 2
	for options in --prometheus '' --all --json --csv '--json --state state' ports describe \
		'check --state checks'; do
		rm -f state checks
		# shellcheck disable=SC2086 # several words
		row "csquery ${options%% [sc][th]*}, $adapters adapters with hw_counters, CPU" s \
			"$(csq_seconds "$TREE" $options)"
	done
done
row 'csquery --version, CPU' s "$(RUNS=${RUNS:-50} cpu_seconds 'csquery --version')"
