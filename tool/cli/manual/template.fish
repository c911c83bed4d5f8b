# Completion of rowmap for fish.

complete -c rowmap -n 'test (count (commandline -opc)) = 1' -a verify -d 'Run before and after the fix'

set -l when 'not contains -- verify (commandline -opc)[2]'
@OPTIONS@

set when 'contains -- verify (commandline -opc)[2]'
@VERIFY_OPTIONS@
