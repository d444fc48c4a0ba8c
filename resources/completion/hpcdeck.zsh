#compdef hpcdeck
# Completion for zsh. hpcdeck says what may follow; where it says nothing, a file's name does.
_hpcdeck() {
  local -a found
  found=(${(f)"$("${words[1]}" __complete "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
if [ "${funcstack[1]}" = _hpcdeck ]; then _hpcdeck "$@"; else compdef _hpcdeck hpcdeck; fi
