#!/bin/bash
# `attach` gives VOLUME to INSTANCE in PROJECT. `detach` shuts that instance down, so that Slurm saves its queue, and
# takes the volume from it. Both can be repeated, and wait for the result. The keys are the provider's variables.
set -euo pipefail

fail() { echo "hpc-log: $*" >&2 && exit 1; }

case ${OVH_ENDPOINT:-} in
ovh-eu) api=https://eu.api.ovh.com/1.0 ;;
ovh-ca) api=https://ca.api.ovh.com/1.0 ;;
ovh-us) api=https://api.us.ovhcloud.com/1.0 ;;
http*) api=${OVH_ENDPOINT%/} ;;
*) fail "The volume is attached through OVH's API. Put OVH_ENDPOINT and the keys in the environment, and not only in ovh.conf." ;;
esac

field() { sed -n "s/.*\"$1\": *\"\([^\"]*\)\".*/\1/p"; }

# Secrets reach curl on its standard input, and never as arguments.
access_token() {
  local host=www.ovh.com
  [[ $api != *ca.api* ]] || host=ca.ovh.com
  [[ $api != *api.us* ]] || host=us.ovhcloud.com
  printf 'data-urlencode = "%s"\n' grant_type=client_credentials scope=all "client_id=$OVH_CLIENT_ID" \
    "client_secret=$OVH_CLIENT_SECRET" | curl -fsS --max-time 30 --config - "https://$host/auth/oauth2/token" | field access_token
}

headers_for() {
  local time signature
  if [ -z "${OVH_APPLICATION_KEY:-}" ]; then
    echo "Authorization: Bearer $(access_token)"
    return
  fi
  time=$(curl -fsS --max-time 30 "$api/auth/time")
  signature=$(printf %s "$OVH_APPLICATION_SECRET+$OVH_CONSUMER_KEY+$1+$2+$3+$time" | sha1sum | cut -d' ' -f1)
  printf '%s\n' "X-Ovh-Application: $OVH_APPLICATION_KEY" "X-Ovh-Consumer: $OVH_CONSUMER_KEY" \
    "X-Ovh-Timestamp: $time" "X-Ovh-Signature: \$1\$$signature"
}

# Takes a method, a path in the project and a body. It sets `status`, which is 000 where nothing answers, and `answer`.
call() {
  local url=$api/cloud/project/$PROJECT/$2 body=${3:-}
  answer=$(headers_for "$1" "$url" "$body" |
    curl -sS --max-time 60 --write-out '%{http_code}' --request "$1" --header @- \
      --header 'Content-Type: application/json' ${body:+--data "$body"} "$url") || answer=000
  status=${answer: -3} answer=${answer%???}
  [[ $status != 40[13] ]] || fail "OVH refuses $1 $2: $(field message <<<"$answer")"
}

order() {
  call POST "$@"
  [[ $status == 2?? ]] || refusal="OVH said: $(field message <<<"$answer")"
}

# Each of these takes one step, and succeeds once there is none left.
attach() {
  call GET "volume/$VOLUME"
  [ "$status" != 404 ] || fail "The volume $VOLUME does not exist."
  case $(field status <<<"$answer") in
  in-use) [[ $answer == *"$INSTANCE"* ]] && return ;;
  available) order "volume/$VOLUME/attach" "{\"instanceId\":\"$INSTANCE\"}" ;;
  esac
  return 1
}

detach() {
  local state
  call GET "volume/$VOLUME"
  [ "$status" != 404 ] || return 0
  [ "$status" = 200 ] || return 1
  state=$(field status <<<"$answer")
  [[ $answer == *"$INSTANCE"* || $state == detaching ]] || return 0
  [ "$state" = in-use ] || return 1
  call GET "instance/$INSTANCE"
  if [[ $answer =~ \"status\":\ *\"ACTIVE\" ]]; then
    order "instance/$INSTANCE/stop"
  elif [ "$status" = 200 ] && [[ $answer =~ \"status\":\ *\"(SHUTOFF|STOPPED|SHELVED|ERROR) ]]; then
    order "volume/$VOLUME/detach" "{\"instanceId\":\"$INSTANCE\"}"
  fi
  return 1
}

command -v curl >/dev/null || fail "The volume is attached with curl. Install that."
until "$1"; do
  [ $SECONDS -lt 900 ] || fail "The volume $VOLUME is not $1ed after 15 minutes. ${refusal:-}"
  sleep 2
done
