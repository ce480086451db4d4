# The table for completion.bash: the kind of argument that follows each "COMMAND WORD".
include "usage";

def format_entry($command; $word; $kind): @sh "    [\($command + " " + $word)]=" + $kind;

"declare -gA _loopscope_words=(",
format_entry(""; "--help", "--version"; "flag"),
(.commands[] | .name as $command |
    format_entry(""; $command; if .accepts_command then "command" else "file" end),
    (.options[] | format_entry($command; list_spellings; get_value_kind))),
")"
