#!/bin/bash
# Builds these sources in the given folder, and writes the tools' real output to kept/ again.
here=$(cd "$(dirname "$0")" && pwd)
kept=$here/kept
mkdir -p "$1/src" "$kept" && cp "$here"/*.cpp "$here/CMakeLists.txt" "$1/src" && cd "$1" || exit
cmake -S src -B build >/dev/null && cmake --build build >/dev/null || exit
folder=$PWD
cd build || exit
exec 2>&1

./planted --gtest_output="xml:$kept/gtest.xml" >"$kept/gtest.log"
./planted --gtest_brief=1 >"$kept/gtest-brief.log"
./planted --gtest_color=yes --gtest_print_time=0 --gtest_shuffle --gtest_random_seed=1 >"$kept/gtest-colour.log"
for shard in 0 1; do GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=$shard ./planted >"$kept/gtest-shard$shard.log"; done
LC_ALL=C bash -c './troubles --gtest_filter=Crash.*; exit' >"$kept/gtest-crash.log" 2>&1
./troubles --gtest_filter='Crash.before:Quit.*' --gtest_brief=1 >"$kept/gtest-brief-exit.log"
./troubles --gtest_filter=Crash.before --gtest_brief=1 >"$kept/gtest-brief-green.log"
./planted --gtest_list_tests >"$kept/gtest-list.log"
./troubles --gtest_filter='NoDevice.*' --gtest_output="xml:$kept/gtest-set-up.xml" >"$kept/gtest-set-up.log"
FULL=1 ./troubles --gtest_filter=Crash.before --gtest_output="xml:$kept/gtest-global.xml" >"$kept/gtest-global.log"
cmake --build . --target math_op_api_ut >"$kept/build.log" 2>&1
ctest -L each --output-on-failure >"$kept/ctest-each.log" 2>&1
ctest -L programs >"$kept/ctest.log" 2>&1
ctest -L programs --output-on-failure --output-junit "$kept/ctest.xml" >"$kept/ctest-output.log" 2>&1
ctest -L programs -V -j4 >"$kept/ctest-verbose.log" 2>&1
ctest -R second_try --repeat until-pass:2 >"$kept/ctest-repeat.log" 2>&1
sed -i "s|$folder|/ci/job|g; s|hostname=\"[^\"]*\"|hostname=\"ci\"|" "$kept"/*
