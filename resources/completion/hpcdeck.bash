#!/bin/bash
# Completion for bash. hpcdeck says what may follow; where it says nothing, a file's name does.
_hpcdeck() {
  mapfile -t COMPREPLY < <("${COMP_WORDS[0]}" __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null | grep .)
}
complete -o default -F _hpcdeck hpcdeck
