# Sourced by the scripts that run several checks and report their total.
# shellcheck shell=bash

passed=0
failed=0
failures=()

# check TITLE COMMAND...
#
# Adds the tests that the command reports, in the words of lit, pytest or tosa-run,
# to the total. A command that reports none is one test.
check() {
  local title=$1 log status=0 good bad start=$SECONDS
  step "$title"
  log=$(mktemp)
  "${@:2}" 2>&1 | tee "$log" || status=$?
  good=$(tail -n 8 "$log" | sed -nE 's/^ +Passed *: +([0-9]+).*/\1/p; s/^(.*, )?([0-9]+) passed.*/\2/p' | tail -n 1)
  bad=$(tail -n 8 "$log" | sed -nE 's/^ +Failed *: +([0-9]+).*/\1/p; s/^(.*, )?([0-9]+) failed.*/\2/p' | tail -n 1)
  rm "$log"
  if ((status == 0)); then
    passed=$((passed + ${good:-1}))
  else
    passed=$((passed + ${good:-0}))
    failed=$((failed + (${bad:-0} > 0 ? bad : 1)))
    failures+=("$title")
  fi
  echo "($((SECONDS - start)) s)"
}

# Prints the total as the last line, and fails if any check did.
report() {
  echo
  ((failed == 0)) || printf 'Failed: %s\n' "${failures[@]}"
  echo "$passed passed, $failed failed"
  ((failed == 0))
}
