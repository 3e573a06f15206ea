#!/usr/bin/env bash
# Seeds and runs one fuzz target. First: ./dev build && cmake --preset fuzz && cmake --build --preset fuzz
# Usage: tests/fuzz/run.sh acts|messages|policy [SECONDS]
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."
target=${1:?name a target: acts, messages or policy}
corpus=build-fuzz/corpus/$target
mkdir -p "$corpus"

seed_acts() {
  printf %s 'inform(colour="red",price<=25,ports!="usb")|request(phone)' >"$corpus/several"
  printf %s 'confirm("name"="Da\"te",lit=dontcare,="dontcare",type=lamp,name=none)' >"$corpus/quoted"
  printf %s 'confreq(price>"£1.5e1",colour)|deny(colour=grün,size=9)' >"$corpus/numbers"
}

seed_messages() {
  cat >"$corpus/protocol" <<'END'
M{"id":"a","start":true,"context":{"group":"expert"}}
M{"id":"a","texts":[{"text":"red, not usb","score":0.7},{"text":"under £30","score":0.2}],"explain":true}
M{"id":"a","acts":[{"act":"reqalts()|request(phone)","score":0.8},{"act":"inform(price>=25)"}]}
M{"id":"a","end":true,"success":true}
END
  cat >"$corpus/rasa" <<'END'
M{"state":null,"rasa":{"intent":{"name":"more"},"intent_ranking":[{"name":"nlu_fallback"},{"name":"ask_phone","confidence":0.6}],"entities":[{"entity":"shade","value":"red","role":"not","start":0,"end":3,"confidence_entity":0.9},{"entity":"price","value":25}]}}
M{"id":7,"rasa":{"entities":[{"entity":"amount-of-money","text":"under £30","start":0,"end":9,"value":{"from":null,"to":30},"additional_info":{"to":{"value":30,"unit":"£"}}},{"entity":"price","value":"about 20","role":"max","confidence_role":0.6}]}}
W{"sender":7,"message":"something else"}
W{"sender":7,"message":"/inform@0.8{\"shade\":[\"red\"],\"price\":{\"from\":5}}"}
END
  printf '%s\n' 'Ta red lamp between 10 and 50 pounds' 'Ainform(ports!=vga,price<40)' $'P\x45\x01' 'Aaffirm()' \
    'Areqalts()' $'P\x70\x02' 'Twhat is the phone of Alder' 'Arepeat()' 'Tno, start over' >"$corpus/state"
  printf '%s\n' 'Ta red lamp with usb and hdmi' 'Tunder 20' 'Tyes' R 'Twhat is its phone' R $'P\x30\x02' 'Arepeat()' \
    'M{"id":"a","text":"Birch"}' R 'M{"id":"a","text":"something else"}' >"$corpus/reload"
}

seed_policy() {
  local method
  for method in refit incremental; do
    build/gpdial train tests/fuzz/shop.yaml --set learner.schedule.method=$method --out build-fuzz/seed.gpd >/dev/null
    tail -c +29 build-fuzz/seed.gpd >"$corpus/$method" # Without the 28 bytes of the container header.
  done
}

case $target in
  acts) seed_acts ;;
  messages) seed_messages ;;
  policy) seed_policy ;;
esac
exec "build-fuzz/tests/fuzz/fuzz_$target" "$corpus" -max_total_time="${2:-300}" -timeout=20 -print_final_stats=1 \
  -artifact_prefix=build-fuzz/
