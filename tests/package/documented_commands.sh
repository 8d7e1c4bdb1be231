#!/usr/bin/env bash
# documented_commands.sh SOURCE BUILD SCRATCH PROGRAMS
# Installs Krylith, and runs as written each line of the docs' shell blocks that starts one of PROGRAMS, such as "krylith|gcc".
set -euo pipefail
source=$1 build=$2 scratch=$3 programs=$4

rm -rf "$scratch"
mkdir -p "$scratch/build/release"
cd "$scratch"
export PREFIX=./prefix PATH=$PWD/prefix/bin:$PATH
cmake --install "$build" --prefix $PREFIX >/dev/null

# What the pages take for granted.
ln -s "$source/examples" examples
ln -s "$PWD/prefix/bin" build/release/bin
cp examples/solve_from_c.c main.c
cp examples/solve_from_fortran.f90 main.f90
cp examples/rod.mtx A.mtx
krylith convert gallery:elasticity:3 beam.mtx >/dev/null
for z in {1..3}; do for y in {0..3}; do printf "%s $y $z\n" {0..3}; done; done >nodes.txt
seq 144 | krylith convert - load.mtx >/dev/null

# A line with MATRIX, OUT or PROGRAM is a synopsis.
mapfile -t commands < <(sed -n '/^```sh$/,/^```$/p' "$source/README.md" "$source"/docs/*.md |
  grep -E "^(gzip .*\| |build/release/bin/)?($programs) " | grep -vwE 'MATRIX|OUT|PROGRAM' | sort -u)
for program in ${programs//|/ }; do
  if [[ " ${commands[*]}" != *" $program "* ]]; then echo "No page runs $program" >&2 && exit 1; fi
done

for command in "${commands[@]}"; do
  echo "$ $command"
  bash -eo pipefail -c "$command"
  if [[ $command =~ ^(gcc|gfortran) ]]; then ./a.out; fi
done
