#!/bin/sh
# Waits for the test process to end, then ends what it left running and removes its folder.
# Each file in $1/running is named for a process and holds the signal that ends it.
folder=$1
PATH=$PATH:/usr/bin:/bin

# Nothing is ever written: this returns when the test process's end of the pipe closes.
read -r _

for entry in "$folder"/running/*; do
    [ -f "$entry" ] && kill "-$(cat "$entry")" "-${entry##*/}"
done
for entry in "$folder"/running/*; do
    [ -f "$entry" ] || continue
    tries=50
    while kill -0 "${entry##*/}"; do
        if [ $((tries -= 1)) -eq 0 ]; then
            kill -9 "-${entry##*/}"
            break
        fi
        sleep 0.1
    done
done
rm -rf "$folder"
