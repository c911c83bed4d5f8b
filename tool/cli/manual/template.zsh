#compdef rowmap

local -a options
if [[ $words[2] == verify ]] && ((CURRENT > 2)); then
  shift words
  ((CURRENT--))
  options=(
@VERIFY_OPTIONS@
  )
else
  ((CURRENT == 2)) && compadd verify
  options=(
@OPTIONS@
  )
fi
_arguments -S $options '*:file:_files'
