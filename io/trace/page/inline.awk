# Makes the page one file: each style sheet and script takes the place of the line that names it.
function inline(tag, file, line) {
    print "<" tag ">"
    while ((getline line < file) > 0)
        print line
    print "</" tag ">"
}
BEGIN { FS = "\"" }
/^<link rel="stylesheet" href=/ { inline("style", $4); next }
/^<script src=/ { inline("script", $2); next }
{ print }
