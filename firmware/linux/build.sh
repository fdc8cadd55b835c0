#!/usr/bin/env bash
# Builds a Linux system for bitstreams/sim-linux.toml. docs/linux.md is the manual.
# SPDX-License-Identifier: MIT OR Apache-2.0
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
picolibc=/usr/lib/picolibc/riscv64-unknown-elf

usage() {
    cat <<'END'
usage: build.sh [--no-driver] OUT [PROGRAM...]

Writes OUT/linux.elf, which boots and runs each PROGRAM in turn, OUT/vmlinux, and OUT/NAME.elf for each
program. A PROGRAM is a C file or a static RV32 Linux executable. The default is programs/pair.c.

  --no-driver  disable the profiler's node in the device tree; the kernel stays the same
END
}

fail() {
    echo "error: $*" >&2
    exit 1
}

# The COUNT little-endian bytes at OFFSET in FILE, as a number.
field() {
    od -An --endian=little -tu"$3" -j"$2" -N"$3" "$1" 2>/dev/null | tr -d ' '
}

check_executable() {
    local class=4 machine=18 flags=36 risc_v=243 compressed_or_float=7
    [[ $(head -c4 "$1" | tr -d '\0') == $'\177ELF' && $(field "$1" $class 1) == 1 && $(field "$1" $machine 2) == "$risc_v" ]] ||
        fail "$1 is neither a .c file nor an RV32 ELF"
    (($(field "$1" $flags 4) & compressed_or_float)) &&
        fail "$1 needs compressed instructions or an FPU; build it with -march=rv32ima -mabi=ilp32"
    [[ $(riscv64-unknown-elf-readelf -lW "$1") != *INTERP* ]] || fail "$1 needs a dynamic loader; link it with -static"
}

cc() {
    riscv64-unknown-elf-gcc -mabi=ilp32 -O2 -g -Wall -Wextra "$@"
}

compile() {
    cc -march=rv32im --specs=picolibc.specs -nostartfiles -T "$here/runtime/program.ld" -I "$here/runtime" \
        -I "$here/.." -I "$here/driver" -idirafter "$cache/build/usr/include" "$here"/runtime/*.[cS] "$1" -lm -o "$2"
}

preprocess() {
    riscv64-unknown-elf-gcc -E -P -undef -nostdinc -x assembler-with-cpp -I "$here" -I "$here/.." "$@"
}

# Puts PROGRAM in OUT, and a copy with no symbols in the initramfs as PATH.
add_program() {
    local name=${2##*/}
    if [[ $1 == *.c ]]; then
        compile "$1" "$out/$name.elf"
    elif [ ! "$1" -ef "$out/$name.elf" ]; then
        cp "$1" "$out/$name.elf"
    fi
    riscv64-unknown-elf-strip "$out/$name.elf" -o "$work/files/$name"
    echo "file $2 files/$name 755 0 0" >>"$work/contents"
}

make_initramfs() {
    local index
    mkdir "$work/files"
    printf '%s\n' 'dir /bin 755 0 0' 'dir /dev 755 0 0' 'dir /sys 755 0 0' 'dir /tmp 1777 0 0' \
        'nod /dev/console 600 0 0 c 5 1' 'file /order order 644 0 0' >"$work/contents"
    printf '/bin/%s\n' "${names[@]}" >"$work/order"
    add_program "$here/init.c" /init
    for index in "${!programs[@]}"; do
        add_program "${programs[index]}" "/bin/${names[index]}"
    done
    touch -d @0 "$work/order" "$work"/files/*
    (cd "$work" && "$cache/build/usr/gen_init_cpio" -t 0 contents >initramfs.cpio)
}

make_image() {
    local image=$cache/build/arch/riscv/boot/Image
    preprocess -DINITRAMFS_BYTES="$(stat -c %s "$work/initramfs.cpio")" -DDRIVER_STATUS="\"$driver\"" "$here/soc.dts" |
        dtc -I dts -O dtb -o "$work/soc.dtb"
    preprocess -DKERNEL_BYTES="$(field "$image" 16 8)" "$here/sbi/image.ld" -o "$work/image.ld"
    cp "$image" "$work"
    # No absolute path and no temporary object's name gets into the ELF, so any checkout gives the same bytes.
    ln -s "$here/.." "$work/firmware"
    (
        cd "$work"
        cc -march=rv32ima_zicsr -ffreestanding -fdebug-prefix-map="$PWD"=. -I firmware -I firmware/linux \
            -c firmware/linux/sbi/*.[cS]
        riscv64-unknown-elf-ld -m elf32lriscv --no-warn-rwx-segments --nmagic -T image.ld ./*.o -o linux.elf
    )
    cp "$work/linux.elf" "$cache/build/vmlinux" "$out"
}

driver=okay
if [ "${1:-}" = --no-driver ]; then
    driver=disabled
    shift
fi
case ${1:-} in
-h | --help) usage && exit ;;
'' | -*) usage >&2 && exit 2 ;;
esac
out=$1
shift
[ $# -gt 0 ] || set -- "$here/programs/pair.c"
programs=("$@")

for tool in riscv64-linux-gnu-gcc riscv64-unknown-elf-gcc gcc make flex bison bc dtc xz flock; do
    command -v $tool >/dev/null || fail "$tool is missing; docs/linux.md lists the packages to install"
done
[ -d $picolibc ] || fail "$picolibc is missing; install picolibc-riscv64-unknown-elf"

names=()
for program in "${programs[@]}"; do
    [ -f "$program" ] || fail "$program is not a file"
    [[ $program == *.c ]] || check_executable "$program"
    name=${program##*/}
    name=${name%.c}
    name=${name%.elf}
    name=${name//[^[:alnum:]_+-]/_}
    [[ " init linux ${names[*]} " != *" $name "* ]] || fail "the name '$name' is taken; rename $program"
    names+=("$name")
done

cache=$(realpath -m "${STATSMOD_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/statsmod}/linux")
mkdir -p "$cache" "$out"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Held to the end, because another checkout may build another kernel in the same place.
exec 9>"$cache/lock"
flock 9
"$here/kernel.sh" "$cache"
make_initramfs
make_image
