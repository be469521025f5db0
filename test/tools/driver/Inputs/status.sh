# Runs a command, then prints its exit status after all that it printed.
"$@" 2>&1
echo "status $?"
