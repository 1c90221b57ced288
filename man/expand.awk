# Turns man/pages/* into the manual, and gives each name that a page describes a page that leads to it.
#
#   awk -v out=DIR -v examples=DIR -f expand.awk CALLS HEADER... PAGE...
#
# CALLS is the output of list-calls. In a page, these comment lines are replaced:
#   .\" example NAME    by examples/NAME.cu or .c, and the session that ends that file
#   .\" functions       by the prototypes of the page's calls
#   .\" families        by a list of the pages in section 3heddle

function fail(message) {
    print FILENAME ": " message > "/dev/stderr"
    exit 1
}

function escaped(line,    parts, count, i) {
    count = split(line, parts, "\\")
    line = parts[1]
    for (i = 2; i <= count; i++)
        line = line "\\e" parts[i]
    gsub(/-/, "\\-", line)
    gsub(/'/, "\\(aq", line)
    gsub(/`/, "\\(ga", line)
    gsub(/\^/, "\\(ha", line)
    gsub(/~/, "\\(ti", line)
    return line ~ /^\./ ? "\\&" line : line
}

function emit(line) {
    print line > target
    after_heading = line ~ /^\.S[HShs] /
}

function begin_display(title) {
    emit((mdoc ? ".Ss " : ".SS ") title)
    emit(mdoc ? ".Bd -literal" : ".EX")
}

function end_display() {
    emit(mdoc ? ".Ed" : ".EE")
}

function emit_example(name,    file, line, blanks, in_session) {
    file = name ".cu"
    if ((getline line < (examples "/" file)) <= 0) {
        file = name ".c"
        if ((getline line < (examples "/" file)) <= 0)
            fail("there is no example called " name)
    }
    begin_display("Program: " escaped(file))
    do {
        if (!in_session && line ~ /^\/\/ \$ /) {
            in_session = 1
            blanks = 0
            end_display()
            begin_display("Session: heddle example " escaped("--run " name))
        }
        if (in_session)
            sub(/^\/\/ ?/, "", line)
        if (line == "") {
            blanks++
            continue
        }
        for (; blanks; blanks--)
            emit("")
        emit(escaped(line))
    } while ((getline line < (examples "/" file)) > 0)
    close(examples "/" file)
    end_display()
    if (!in_session)
        fail(file " does not end with a session")
}

function link(name,    file) {
    file = out "/man" substr(section, 1, 1) "/" name "." section
    if (file == target)
        return
    print ".so man" substr(section, 1, 1) "/" title "." section > file
    close(file)
}

# One call, with its parameters filled into lines that fit a terminal.
function emit_prototype(name,    text, head, parameters, count, i, line) {
    text = prototype[name]
    head = substr(text, 1, index(text, name "(") - 1)
    count = split(substr(text, index(text, "(") + 1), parameters, ", ")
    line = head name "(" parameters[1]
    for (i = 2; i <= count + 1; i++) {
        if (i <= count && length(line parameters[i]) < 68) {
            line = line ", " parameters[i]
            continue
        }
        sub(name "\\(", "\\fB" name "\\fP(", line)
        emit(line (i <= count ? "," : ";"))
        line = "    " parameters[i]
    }
}

function emit_calls(header, prefix,    i, name, begun) {
    for (i = 1; i <= call_count; i++) {
        name = calls[i]
        if ("heddle-" family[name] != title || name !~ prefix)
            continue
        if (!begun++) {
            if (!after_heading && !mdoc)
                emit(".PP")
            emit(mdoc ? ".Bd -literal" : ".EX")
            emit("#include <" header ">")
            emit("")
        }
        if (family[name] != "unsupported" && name in prototype)
            emit_prototype(name)
        else
            emit("\\fB" name "\\fP")
        link(name)
    }
    if (begun)
        end_display()
}

function emit_families(    i, file, line, summary) {
    for (i = 1; i < ARGC; i++) {
        if ((file = ARGV[i]) !~ /\.3heddle$/)
            continue
        summary = ""
        while (summary == "" && (getline line < file) > 0)
            if (sub(/^\.Nd /, "", line) || sub(/^heddle.* \\- /, "", line))
                summary = line
        close(file)
        sub(/.*\//, "", file)
        sub(/\.3heddle$/, "", file)
        emit(".TP")
        emit(".BR " escaped(file) " (3heddle)")
        emit(summary)
    }
}

NR == FNR {
    calls[++call_count] = $1
    family[$1] = $2
    next
}

FILENAME ~ /\.h$/ {
    if (/^(CUresult|cudaError_t|const char \*|struct cuda[A-Za-z]* cuda)/)
        declaration = ""
    declaration = declaration " " $0
    if (/;/ && match(declaration, /cu[A-Za-z0-9_]*\(/)) {
        name = substr(declaration, RSTART, RLENGTH - 1)
        gsub(/ +[_A-Z]*HEDDLE[_A-Z]*\([^)]*\)|^ +|;.*/, "", declaration)
        gsub(/ +/, " ", declaration)
        sub(/\( /, "(", declaration)
        if (declaration ~ /^(CUresult|cudaError_t|const char|struct)/ && !(name in prototype))
            prototype[name] = declaration
    }
    if (/;/)
        declaration = ""
    next
}

FNR == 1 {
    close(target)
    title = section = FILENAME
    sub(/.*\./, "", section)
    sub(/.*\//, "", title)
    sub(/\.[^.]*$/, "", title)
    target = out "/man" substr(section, 1, 1) "/" title "." section
    mdoc = in_name = 0
}

/^\.Dd/ { mdoc = 1 }
/^\.S[Hh] / { in_name = $2 == "NAME" }
in_name && $1 == ".Nm" { link($2) }
in_name && !mdoc && !/^\./ {
    names = $0
    if (sub(/ *\\- .*/, "", names))
        in_name = 0
    gsub(/\\/, "", names)
    for (count = split(names, aliases, /[, ]+/); count; count--)
        if (aliases[count] != "")
            link(aliases[count])
}

$1 == ".\\\"" && $2 == "example" && NF == 3 { emit_example($3); next }
$0 == ".\\\" families" { emit_families(); next }
$0 == ".\\\" functions" {
    emit_calls("cuda_runtime.h", "^cuda")
    emit_calls("cuda.h", "^cu[A-Z]")
    next
}
{ emit($0) }
