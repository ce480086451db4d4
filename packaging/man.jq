# The scdoc source of the manual page of $command, or of the main page if that is empty.
# $reference is docs/commands.md, whose tables give the exit statuses and the related documents.
include "usage";

# Returns one line in which no character is scdoc markup.
def format_text: split("\n") | join(" ") | (.[:1] | escape("\\*_+#-.;|[]:`")) + (.[1:] | escape("\\*_+"));

def format_section($title; lines): "", "# " + $title, "", lines;

def format_item($term; $text): $term, "\t" + ($text | format_text), "";

# The cells of each row of the Markdown table whose first column is $heading.
def list_rows($heading):
    ($reference | split("\n\n")[] | select(startswith("| \($heading) |")) | split("\n")[2:][] | .[2:-2] | split(" | "))
    // error("docs/commands.md has no table whose first column is '\($heading)'");

def list_documents($name):
    [list_rows("Command") | select(.[0] | startswith("`\($name) ")) | .[1] | scan("\\(([a-z-]+\\.md)")[]] |
    "docs/" + unique[];

def format_header($page; $summary; synopsis):
    "\($page | ascii_upcase)(1) \"loopscope \($version)\" \"loopscope manual\"",
    format_section("NAME"; "\($page) - \($summary | format_text)"),
    format_section("SYNOPSIS"; synopsis),
    format_section("DESCRIPTION"; .description | format_text);

def format_footer(pages; documents):
    format_section("EXAMPLES"; "```", (.examples | split("\n")[] | ltrimstr("  ") | escape("\\`")), "```"),
    format_section("SEE ALSO";
        ([pages | "*\(.)*(1)"] | join(", ")),
        "",
        "In the installation's _share/doc/loopscope_: " + (["docs/commands.md", documents] | join(", ")));

def format_option:
    ([list_spellings | "*\(.)*"] | join(", ")) + if .placeholder then "=_\(.placeholder | format_text)_" else "" end;

def format_command_page:
    format_header("loopscope-" + .name; .summary | (.[:1] | ascii_downcase) + .[1:];
        "*loopscope \(.name)* [OPTION...] \(.operands | format_text)"),
    format_section("OPTIONS"; .options[] | format_item(format_option; .description + ".")),
    format_footer("loopscope"; list_documents(.name));

def format_main_page:
    format_header("loopscope"; "trace the waits and the order of an event loop's callbacks";
        "*loopscope* COMMAND [OPTION...]++", "*loopscope --help* | *--version*"),
    format_section("COMMANDS"; .commands[] | format_item("*\(.name)*"; .summary + ".")),
    format_section("EXIT STATUS"; list_rows("Exit status") | format_item("*\(.[0])*"; .[1] | split("`") | add)),
    format_footer("loopscope-" + .commands[].name; "README.md");

if $command == "" then format_main_page else .commands[] | select(.name == $command) | format_command_page end
