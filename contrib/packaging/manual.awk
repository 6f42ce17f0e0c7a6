# Makes a page of docs/ fit a terminal: tables become lists, and links plain text.

function plain(text,    link, label, page) {
    while (match(text, /\[[^][]*\]\([^()]*\)/)) {
        link = substr(text, RSTART + 1, RLENGTH - 2)
        label = substr(link, 1, index(link, "](") - 1)
        page = substr(link, index(link, "](") + 2)
        sub(/#.*/, "", page)
        if (page != "" && page != label)
            label = label " (" page ")"
        text = substr(text, 1, RSTART - 1) label substr(text, RSTART + RLENGTH)
    }
    return text
}

function print_row(row,    cells, count, i, text) {
    gsub(/\\\|/, "\001", row)
    count = split(row, cells, / *\| */) - 1
    if (!in_table++) {
        for (i = 3; i <= count; i++)
            headings[i] = cells[i] == "Meaning" || count == 3 ? "" : cells[i] ": "
        return
    }
    for (i = 3; i <= count; i++)
        if (cells[i] != "")
            text = text (text == "" ? "" : ". ") headings[i] cells[i]
    text = text == "" ? cells[2] : cells[2] "\n: " text
    gsub(/\001/, "|", text)
    print plain(text) "\n"
}

NR == 1 || /^\|---/ { next }
/^```/ { in_code = !in_code; print; if (!in_code && !blocks++) print "\n# DESCRIPTION"; next }
in_code { print; next }
/^\|/ { print_row($0); next }
{ in_table = 0 }
/^## / { print toupper(substr($0, 2)); next }
{ sub(/^###/, "##"); print plain($0) }
