# usage: measure-each.sh MACHINE PROGRAM FUNCTION...
set -e
machine=$1 program=$2
shift 2
for function; do
  dspc-sim --machine="$machine" "$program" --measure="$function" 2>&1
done
