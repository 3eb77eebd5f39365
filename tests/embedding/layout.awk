# From the Fortran module, writes a program that prints each constant, each type's size, and each member's offset and
# size. With -v language=c it is the same program for the C headers.
function show(label, in_c, in_fortran) {
    if (language == "c")
        printf "printf(\"%s %%d\\n\", (int)(%s));\n", label, in_c
    else
        statements = statements sprintf("print '(a, 1x, i0)', '%s', &\n%s\n", label, in_fortran)
}

function names_in(line, names) {
    sub(/.*:: /, "", line)
    gsub(/\([^)]*\)| = [^,]*| /, "", line)
    return split(line, names, ",")
}

BEGIN {
    print language == "c" ? "#include <polyad/polyad.h>\n#include <stdio.h>\nint main(void) {" : "use polyad"
}

/^ *(enumerator|integer, parameter) ::/ {
    count = names_in($0, names)
    for (i = 1; i <= count; i++)
        show(names[i], names[i], names[i])
}

/^ *end type/ {
    type = ""
}

type != "" && !/:: reserved/ {
    count = names_in($0, names)
    for (i = 1; i <= count; i++) {
        member = variable "%" names[i]
        show(type "." names[i], "offsetof(" type ", " names[i] ")", "loc(" member ") - loc(" variable ")")
        show("size", "sizeof(((" type " *)0)->" names[i] ")", "c_sizeof(" member ")")
    }
}

/^ *type, bind\(c\) ::/ {
    type = $NF
    variable = "v" NR
    if (language != "c")
        print "type(" type ") :: " variable
    show(type, "sizeof(" type ")", "c_sizeof(" variable ")")
}

END {
    print language == "c" ? "}" : statements "end"
}
