# Completion of rowmap for bash.

_rowmap() {
  # For each option, the argument that has compgen list its values.
  local -A options
  if [[ ${COMP_WORDS[1]} == verify ]] && ((COMP_CWORD > 1)); then
    options=(
@VERIFY_OPTIONS@
    )
  else
    options=(
@OPTIONS@
    )
  fi

  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} way=-f
  # bash splits --name=value into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
    way=-f
  elif [[ -n ${options[$before]:-}${options[$before=]:-} ]]; then
    way=${options[$before]:-}${options[$before=]:-}
  elif [[ $word == -* ]]; then
    way="-W${!options[*]}"
  fi

  COMPREPLY=()
  [[ $way == -W ]] && return
  mapfile -t COMPREPLY < <(
    ((COMP_CWORD == 1)) && compgen -W verify -- "$word"
    compgen "$way" -- "$word"
  )
  if [[ $way == -[fd] ]]; then
    compopt -o filenames 2>/dev/null
  elif [[ ${COMPREPLY[0]:-} == *= ]]; then
    compopt -o nospace 2>/dev/null
  fi
  return 0
}

complete -F _rowmap rowmap
