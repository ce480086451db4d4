#!/usr/bin/env bash
# manuals.sh BUILD VERSION: writes the manual pages to BUILD/man and the completions to
# BUILD/completion, from the option tables that the hidden option --dump-usage prints as JSON.
set -euo pipefail
shopt -s inherit_errexit

build=$1
version=$2
templates=$(dirname "$0")

program=$("$build/loopscope" --dump-usage)
commands=$(jq -r '.commands[].name' <<<"$program")

# Prints the program's usage, with each command's usage merged into its entry in `commands`.
collect_usage() {
    local command
    for command in $commands; do
        "$build/loopscope" "$command" --dump-usage
    done | jq -s --argjson program "$program" '$program + {commands: ([$program.commands, .] | transpose | map(add))}'
}

usage=$(collect_usage)

# render_template NAME [JQ_OPTION...]
render_template() {
    jq -r -L "$templates" -f "$templates/$1.jq" "${@:2}" <<<"$usage"
}

# render_page COMMAND: the main page if COMMAND is empty. So that commands and options can be copied
# from the page, sed turns hyphenation off and makes each hyphen an ASCII minus; scdoc does neither.
render_page() {
    render_template man --arg command "$1" --arg version "$version" --rawfile reference docs/commands.md |
        scdoc | sed -E -e '/^\.TH /a .nh' -e '/^\./!s/\\?-/\\-/g'
}

rm -rf "$build/man"
mkdir -p "$build/man" "$build/completion"
render_template bash | cat - "$templates/completion.bash" >"$build/completion/bash"
render_template zsh >"$build/completion/zsh"
render_template fish >"$build/completion/fish"
for command in $commands; do
    render_page "$command" >"$build/man/loopscope-$command.1"
done
render_page "" >"$build/man/loopscope.1"
