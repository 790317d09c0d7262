# Turns the output of `gpumeter-agent --help` into its completion for Bash.
/^  [a-z]+  / { commands = commands " " $1 }

/^  (-h, )?--/ {
    split($1 == "-h," ? $2 : $1, flag, "=")
    flags = flags " " flag[1]
    choices = flag[2] ~ /^[a-z|]+$/ ? flag[2] : ""
    gsub(/\|/, " ", choices)
    if (flag[2] != "")
        cases = cases "    " flag[1] ") words='" choices "' ;;\n"
}

END {
    print "_gpumeter_agent() {"
    print "    local words='" commands "'"
    print "    [[ $2 == -* ]] && words='" flags "'"
    print "    case $3 in\n" cases "    esac"
    print "    mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$2\")"
    print "}"
    print "complete -o default -F _gpumeter_agent gpumeter-agent"
}
