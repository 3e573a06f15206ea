#!/usr/bin/env bash
# Installs, moves the prefix, and builds and runs the examples against it. Usage: install.sh BUILD_DIRECTORY LIBDIR
set -euxo pipefail
examples=$(cd "$(dirname "${BASH_SOURCE[0]}")/../../examples" && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cmake --install "$1" --prefix "$work_directory/first"
cd "$work_directory"
mv first moved
libraries=$work_directory/moved/$2

cmake -S "$examples" -B examples -G Ninja -DCMAKE_PREFIX_PATH="$work_directory/moved"
cmake --build examples --parallel 1
read -ra flags < <(PKG_CONFIG_PATH=$libraries/pkgconfig pkg-config --cflags --libs gpdial)
"${CC:-cc}" -std=c23 -Wall -Wextra -pedantic -Werror "$examples/bot.c" "${flags[@]}" -Wl,-rpath,"$libraries" -o plain_bot
# The two headers go into other people's programs, which may be written to older standards.
"${CC:-cc}" -std=c99 -pedantic -Werror -fsyntax-only -xc - -Imoved/include <<<'#include <gpdial/gpdial.h>'
"${CXX:-c++}" -std=c++17 -pedantic -Werror -fsyntax-only -xc++ - -Imoved/include <<<'#include <gpdial/gpdial.hpp>'

moved/bin/gpdial train restaurants --dialogues 20 --set test.dialogues=1 --out policy.gpd
printf '%s\n' 'cheap thai food' 'yes' >input
moved/bin/gpdial chat policy.gpd <input | sed -n 's/^bot  *//p' >expected
[[ $(wc -l <expected) == 3 ]]
for bot in examples/bot examples/c_bot ./plain_bot; do
  "$bot" policy.gpd <input | diff expected -
  if "$bot" absent.gpd </dev/null 2>stderr; then exit 1; fi
  grep 'cannot read absent.gpd' stderr
done

examples/regression | grep '^0\.5'

if [[ $(uname) == Linux ]]; then
  nm -DC --defined-only "$libraries/libgpdial.so" >exported
  grep gpdial_send exported
  if grep -vE ' . (gpdial_[a-z_]+$|gpdial::(Agent|Conversation)::)' exported; then exit 1; fi
  { nm -C "$libraries/libgpdial.so" && ldd "$libraries/libgpdial.so"; } >linked
  if grep -E 'gpdial::simulator|sqlite' linked; then exit 1; fi
fi
