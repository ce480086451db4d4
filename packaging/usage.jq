# Helpers for the templates. Their input is the JSON that manuals.sh collects:
#
#   {description, examples, commands: [{name, summary, operands, description, examples,
#    accepts_command, options: [{long, short, placeholder, description}]}]}
#
# `short` and `placeholder` may be null.

# What a shell completes as an option's value.
def get_value_kind:
    if .placeholder == null then "flag"
    else {FILE: "file", TRACE: "file", DIR: "directory", BUILD_DIR: "directory", PID: "pid"}[.placeholder] // "text"
    end;

def list_spellings: "-" + (.short // empty), "--" + .long;

# Puts a backslash before each character that is in the string $characters.
def escape($characters): split("") | map(if inside($characters) then "\\" + . else . end) | join("");
