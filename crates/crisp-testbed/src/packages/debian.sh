#!/bin/sh
# Usage: debian.sh PREFIX PACKAGE...
#
# Unpacks packages into PREFIX, with the libraries that this machine lacks, and puts a launcher
# for each program in PREFIX/bin. No package's scripts run, so no service starts. apt keeps its
# state under PREFIX, so it needs neither root nor the machine's package lists.
set -eu
umask 022
export LC_ALL=C
prefix=$1
shift

work=$prefix/apt
mkdir -p "$work/lists/partial" "$work/cache/archives/partial" "$prefix/bin"
cd "$work"
cat >apt.conf <<EOF
Dir::State::Lists "$work/lists";
Dir::Cache "$work/cache";
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::Retries "3";
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
EOF

# A source that fails may be one that we do not need.
apt-get -c apt.conf update || true
apt-get -c apt.conf install --simulate --no-install-recommends "$@" >plan
# Another libc would not match the machine's loader.
awk '$1 == "Inst" && $2 ~ /^(lib|zlib)/ && $2 !~ /perl|^libc6|^libc-(bin|dev|l10n)/ { print $2 }' \
    plan | xargs apt-get -c apt.conf download "$@"
for archive in ./*.deb; do
    dpkg-deb -x "$archive" "$prefix"
done
cd "$prefix"
rm -rf "$work"

libraries=
for folder in "$prefix"/usr/lib/*-linux-* "$prefix"/lib/*-linux-*; do
    [ ! -d "$folder" ] || libraries=${libraries:+$libraries:}$folder
done
for program in "$prefix"/usr/bin/* "$prefix"/usr/sbin/*; do
    [ -x "$program" ] || continue
    launcher=$prefix/bin/${program##*/}
    cat >"$launcher" <<EOF
#!/bin/sh
LD_LIBRARY_PATH='$libraries' exec '$program' "\$@"
EOF
    chmod 755 "$launcher"
done
