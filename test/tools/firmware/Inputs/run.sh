set -e
source=$1 program=$2 machine=$3
shift 3
file=$(dirname "$0")/$machine.yaml
[ ! -e "$file" ] || machine=$file
dspc -O2 --machine="$machine" "$@" "$source" -o "$program"
dspc-hazards --machine="$machine" "$program" >&2
exec dspc-sim --machine="$machine" "$program"
