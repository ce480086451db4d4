# The completion for fish.
include "usage";

def format_description: "-d '" + escape("'\\") + "'";

def format_option: [
    "-s " + (.short // empty),
    "-l " + .long,
    {
        file: "-r",
        directory: "-x -a '(__fish_complete_directories)'",
        pid: "-x -a '(__fish_complete_pids)'",
        text: "-x"
    }[get_value_kind] // empty,
    (.description | format_description)
] | join(" ");

"function __loopscope_in",
"    test \"$argv\" = \"$(commandline -opc | sed -n 2p)\"",
"end",
"function __loopscope_command",
"    complete -C \"$(commandline -cp | string replace -r '.*? -- ' '')\"",
"end",
"complete -c loopscope -n __fish_use_subcommand -l help -l version",
(.commands[] |
    "complete -c loopscope -n __fish_use_subcommand -f -a \(.name) \(.summary | format_description)",
    "complete -c loopscope -n '__loopscope_in \(.name)' " + (
        (.options[] | format_option),
        (select(.accepts_command) | "-n 'contains -- -- (commandline -opc)' -f -a '(__loopscope_command)'")))
