#!/usr/bin/env bash
# Runs in a new Debian root that has /tmp/tenon.deb and nothing of the checkout.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
add() { apt-get install -y -qq --no-install-recommends "$@" >/dev/null; }

# With nothing but the package's own dependencies, as the unit would start it.
apt-get update -qq
add /tmp/tenon.deb
tenon --version
tenon config-schema | cmp - /usr/share/tenon/config.schema.json
cp /usr/share/tenon/examples/support/* /etc/tenon
install -d -o tenon /run/tenon /var/lib/tenon
chown tenon /etc/tenon
cd /etc/tenon
as_tenon=(setpriv --reuid=tenon --regid=tenon --clear-groups env XDG_RUNTIME_DIR=/run XDG_STATE_HOME=/var/lib)
trap 'kill $(jobs -p) || true; wait' EXIT
await() {
  until [[ -S $1 ]]; do
    kill -0 $!
    sleep 0.05
  done
}
"${as_tenon[@]}" tenon serve -c /etc/tenon/tenon.yaml &
daemon=$!
await /run/tenon/tenon.sock
"${as_tenon[@]}" tenon health

# The example's tools and client, from the installed protos.
add protobuf-compiler protobuf-compiler-grpc libprotobuf-dev python3-grpcio python3-protobuf
protoc -I /usr/include -I /usr/share/tenon/proto --python_out=. --grpc_python_out=. \
  --plugin=protoc-gen-grpc_python=/usr/bin/grpc_python_plugin /usr/share/tenon/proto/tenon/v1/*.proto
"${as_tenon[@]}" python3 tool_server.py unix:tools.sock &
await tools.sock
python3 client.py unix:/run/tenon/tenon.sock "I was charged twice in March." | tee /tmp/output
grep -q "Validated answer" /tmp/output
tenon run --connect unix:/run/tenon/tenon.sock --context account=acct_1042 --session s -p "Again."
[[ -n $(ls /var/lib/tenon) ]]

kill "$daemon"
wait "$daemon"
