# Turns the output of --help-all into sections of a man page.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/`/, "\\(ga", text)
    gsub(/~/, "\\(ti", text)
    return "\\&" text
}

# The template has its own synopsis.
/^Usage:$/ || /^ *(Usage: )?gpumeter(-agent)? \[/ || /^Help Options:$/ || /^  (-h, )?--help/ { next }

/^Application Options:$/ { print ".SH OPTIONS"; next }
/^$/ { after_gap = 1; next }

/^Usage: / {
    if (!described++)
        print ".SH EACH COMMAND"
    print ".SS " escaped(substr($0, length("Usage: ") + 1))
    after_gap = 0
    next
}

# A term, with its meaning after two spaces or on the next line.
/^  [^ ]/ {
    entry = substr($0, 3)
    gap = index(entry, "  ")
    print ".TP\n\\fB" escaped(gap ? substr(entry, 1, gap - 1) : entry) "\\fR"
    after_gap = 0
    if (!gap)
        next
    $0 = substr(entry, gap)
}

{
    sub(/^ +/, "")
    print (after_gap ? ".PP\n" : "") escaped($0)
    after_gap = 0
}
