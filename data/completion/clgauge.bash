# shellcheck shell=bash
_clgauge() {
  local words line=${COMP_LINE:0:COMP_POINT}
  read -ra words <<<"$line"
  if [[ $line == *' ' ]]; then words+=(''); fi
  mapfile -t COMPREPLY < <("$1" --complete "${words[@]:1}" 2>/dev/null)
  # Bash ends a word at the colon of a device's id.
  if [[ ${words[-1]} == *:* && $COMP_WORDBREAKS == *:* ]]; then COMPREPLY=("${COMPREPLY[@]#*:}"); fi
}
complete -o default -F _clgauge clgauge
