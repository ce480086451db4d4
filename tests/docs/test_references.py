"""Checks that the links, files, functions, make targets, commands and options in the docs exist."""

import re
import subprocess
import unittest

from manual import BUILD, PAGES, ROOT, get_code_fragments, get_code_spans, get_prose


def get_help(*command):
    return subprocess.check_output([BUILD / "loopscope", *command, "--help"], text=True)


COMMANDS = re.findall(r"^  ([a-z]+) +[A-Z]", get_help(), re.M)
OPTIONS = {
    command: {
        name
        for names in re.findall(r"^  (?:(-\w), )?(--[\w-]+)", get_help(command), re.M)
        for name in names
        if name
    }
    for command in COMMANDS
}


def get_anchors(page):
    headings = re.findall(r"^#+ (.*)", get_prose(page), re.M)
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def get_links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", get_prose(page))


def find_in_code(pattern):
    return [
        (page.name, match)
        for page in PAGES
        for line in get_code_fragments(page)
        for match in re.findall(pattern, line)
    ]


class References(unittest.TestCase):
    def expect_all(self, items, predicate):
        self.assertTrue(items)
        self.assertEqual([item for item in items if not predicate(*item)], [])

    def test_link_targets_exist(self):
        def target_exists(page, path, anchor):
            target = page.parent / path if path else page
            return target.exists() and (not anchor or anchor in get_anchors(target))

        self.expect_all(
            [(page, *link) for page in PAGES for link in get_links(page)], target_exists
        )

    def test_the_readme_lists_every_page(self):
        listed = [ROOT / path for path, _ in get_links(PAGES[0])]
        self.expect_all([(page,) for page in PAGES[1:]], listed.__contains__)

    def test_command_lines_use_real_options(self):
        def are_options_known(_, match):
            own_arguments = re.split(r" -- | \| |#", match[1] + " ")[0]
            return set(re.findall(r"(?<=[ \[])--?[a-z][\w-]*", own_arguments)) <= OPTIONS[match[0]]

        self.expect_all(
            find_in_code(rf"(?:^|loopscope )({'|'.join(COMMANDS)})( .*)"), are_options_known
        )

    def test_every_command_and_option_is_described(self):
        words = {word for _, word in find_in_code(r"[\w-]+")}
        listed = [span.split()[0] for span in get_code_spans(ROOT / "docs/commands.md")]
        self.expect_all([(command,) for command in COMMANDS], listed.__contains__)
        self.expect_all(
            [
                (command, option)
                for command in COMMANDS
                for option in OPTIONS[command]
                if option != "-h"
            ],
            lambda _, option: option in words,
        )

    def test_the_supported_versions_of_node_are_those_of_the_table(self):
        table = (ROOT / "targets/node/v8/versions.c").read_text()
        sentence = re.search(r"Node (.*) are supported", (ROOT / "docs/targets.md").read_text())
        self.assertEqual(re.findall(r"\d+", sentence[1]), re.findall(r"node_major = (\d+)", table))

    def test_make_targets_exist(self):
        rules = subprocess.run(
            ["make", "-pq", "clean"], cwd=ROOT, text=True, stdout=subprocess.PIPE
        ).stdout
        self.expect_all(
            find_in_code(r"(?:^|sudo |\d )make((?: [a-z][a-z-]*)+)"),
            lambda _, targets: all(f"\n{target}:" in rules for target in targets.split()),
        )

    def test_the_architecture_names_real_files_and_functions(self):
        sources = [
            path
            for directory in ROOT.iterdir()
            if directory not in (BUILD, ROOT / "node_modules")
            for path in directory.rglob("*")
            if path.suffix in (".c", ".h", ".js")
        ]
        text = "".join(path.read_text(errors="replace") for path in sources)
        named = [(span,) for span in get_code_spans(ROOT / "docs/architecture.md")]
        self.expect_all(
            [name for name in named if re.fullmatch(r"[\w/.*]+\.(c|h|js)", name[0])],
            lambda name: any(path.match(name) for path in sources),
        )
        self.expect_all(
            [name for name in named if re.fullmatch(r"\w+\(\)", name[0])],
            lambda name: re.search(rf"\b{name[:-2]}\(", text),
        )
