# The completion for zsh.
include "usage";

def format_value:
    {file: "_files", directory: "_files -/", pid: "_pids", text: " "}[get_value_kind] as $action |
    if .placeholder then ":\(.placeholder | escape(":")):\($action)" else "" end;

# The specifications for _arguments. A long option's value may follow "=".
def list_specifications:
    ("-" + (.short // empty), "--" + .long + if .placeholder then "=" else "" end) as $spelling |
    "*\($spelling)[\(.description | escape("[]\\"))]\(format_value)";

"#compdef loopscope",
"",
"local -a choices=(--help --version",
(.commands[] | @sh "    \(.name + ":" + .summary)"),
")",
"(( CURRENT == 2 )) && { _describe command choices; return }",
"shift words",
"(( CURRENT-- ))",
"local dashes=$words[(i)--]",
"case $words[1] in",
(.commands[] |
    "\(.name))",
    (select(.accepts_command) |
        "    (( dashes < CURRENT )) && { shift dashes words; (( CURRENT -= dashes )); _normal; return }"),
    "    _arguments -S \\",
    (.options[] | list_specifications | @sh "        \(.) \\"),
    "        '*:file:_files' ;;"),
"esac"
