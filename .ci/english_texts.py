"""Finds the English in the C source that a route can give to a caller, as xgettext would.

It needs no marks in the source. It takes the template of every call that formats a message, and
every other string that has words in it. An argument that chooses between strings, such as
`changed ? "is now" : "was already"`, gives one whole sentence for each choice.
"""

import itertools
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Union

HOLE, PLURAL = "{}", "{s}"

# The files whose English no route gives as a message.
LEFT_OUT = re.compile("|".join([
    r"server/cli/", r"server/serve/(?!server\.c)", r"server/api/listener", r"base/log",  # terminal
    r"server/admin/(move_flow|copying_flow|registry)",  # `migrate` and `help`
    r"model/words_", r"format/column_names",  # they have their own Chinese
    r"platform/kernel/audit_subjects",  # lists of names
    r"server/api/(assets|metrics|openapi|services)", r"invoicing/documents/focus\.c",  # programs
    r"invoicing/proofs/verify_terms_flow",  # stored rows, spelled out in order to compare them
    r"accounts/receivables/plain_journal", r"platform/db/(schema|copy|dry_run)",
    r"agent/(main|options|probe|enrol|run|uplink|client|recorder)\.",
]))
# Calls whose arguments only a log, a terminal or a library sees.
NOT_SHOWN = re.compile(r"log_\w+|f?printf|f?puts|g_assert\w*|_Static_assert|store_lock|"
                       r"table_writer_remark|host_read|reading_keep|library_load|asm|__asm__")
# Calls that format a message, with the position of the template among their arguments.
MESSAGES = {"g_set_error": 3, "g_set_error_literal": 3, "g_error_new": 2, "g_prefix_error": 1}
# Calls that format any text. It is taken if it has words.
FORMATTERS = {"g_strdup_printf": 0, "g_string_printf": 1, "g_string_append_printf": 1,
              "g_snprintf": 2}

STRING = r'"(?:\\.|[^"\\])*"'
TOKEN = re.compile(rf"""^# (\d+) "(.*?)".*|{STRING}|'(?:\\.|[^'\\])*'|\w+|[^\s\w]|\n""", re.M)
CONVERSION = re.compile(r"(%[-0-9.*]*(?:z|l|ll)?[a-zA-Z%])")
DECLARATION = re.compile(r"(\w+)\([^;()]*\)\s*G_GNUC_PRINTF\((\d+),")
WORDS = re.compile(r"(?<![\w=/-])[A-Za-z][a-z']*[,:;.]? +(\S+ +){0,2}?[a-z]{2,}(?![\w=/-])")
# SQL, a format of json_pack(), a regular expression, or lines of a protocol.
NOT_PROSE = re.compile(r"\b(SELECT|INSERT|UPDATE|DELETE|CREATE|PRAGMA|FROM|WHERE|ORDER|BEGIN|SET) |"
                       r"^[{\[][s{\[][][{}sbiInoO?*#: ]+$|\\b|\(\?|\w\|\w+\||\r")
ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class Literal:
    text: str
    place: str


@dataclass
class Group:
    """What is between a pair of brackets, split at its commas."""
    bracket: str
    items: list[list["Node"]]


Node = Union[str, Literal, Group]


@dataclass
class Text:
    template: str  # with HOLE for each argument
    place: str
    is_needed: bool  # if not, the catalogue may have it, and need not


def unquote(quoted: str) -> str:
    return re.sub(r"\\(.)", lambda match: ESCAPES.get(match[1], match[1]), quoted[1:-1])


def preprocess(root: Path) -> str:
    """All sources as one text, with our macros expanded and the libraries' headers left empty."""
    sources = {path: path.read_text() for path in sorted(root.rglob("*.[ch]"))}
    unit = '#define PRId64 "d"\n#define PRIu64 "u"\n#define VERSION "0"\n'
    for path, text in sources.items():
        if path.suffix == ".c":
            unit += f'#include "{path.relative_to(root)}"\n'
            unit += "".join(f"#undef {name}\n" for name in re.findall(r"#define (\w+)", text))
    with tempfile.TemporaryDirectory() as empty:
        for header in set(re.findall(r"#include <(.+?)>", "".join(sources.values()))):
            Path(empty, header).parent.mkdir(parents=True, exist_ok=True)
            Path(empty, header).touch()
        return subprocess.run(["cc", "-E", "-w", "-nostdinc", "-I", empty, "-I", ".", "-"],
                              input=unit, cwd=root, stdout=subprocess.PIPE, text=True,
                              check=True).stdout


def parse(code: str) -> Group:
    stack = [Group("", [[]])]
    file, line = "", 0
    for match in TOKEN.finditer(code):
        token, nodes = match[0], stack[-1].items[-1]
        if match[1]:
            file, line = match[2].removeprefix("./"), int(match[1]) - 1
        elif token == "\n":
            line += 1
        elif token[0] == '"' and nodes and isinstance(nodes[-1], Literal):
            nodes[-1].text += unquote(token)
        elif token[0] == '"':
            nodes.append(Literal(unquote(token), f"{file}:{line}"))
        elif token in "([{":
            stack.append(Group(token, [[]]))
            nodes.append(stack[-1])
        elif token in ")]}":
            stack.pop()
        elif token == ",":
            stack[-1].items.append([])
        else:
            nodes.append(token)
    return stack[0]


def branches(nodes: list[Node]) -> list[list[Node]]:
    """The values of `a ? x : b ? y : z`, or the expression itself."""
    if "?" not in nodes:
        return [nodes]
    found: list[list[Node]] = [[]]
    for node in nodes:
        if node == ":":
            found.append([])
        elif node == "?":
            found[-1].clear()
        else:
            found[-1].append(node)
    return found


def literal_of(nodes: list[Node]) -> Union[Literal, None]:
    return nodes[0] if len(nodes) == 1 and isinstance(nodes[0], Literal) else None


def choices(argument: list[Node]) -> list[str]:
    literals = [literal_of(branch) for branch in branches(argument)]
    texts = {literal.text if literal else HOLE for literal in literals}
    if argument[:1] == ["plural"] or texts in ({"", "s"}, {"", "es"}):
        return [PLURAL]
    return sorted(texts)


def sentences(template: str, arguments: list[list[Node]]) -> Iterator[str]:
    """Arguments that test the same condition choose together."""
    pieces: list[Union[str, list[Node]]] = []
    unused = iter(arguments)
    for index, piece in enumerate(CONVERSION.split(template)):
        if index % 2 == 0 or piece == "%%":
            pieces.append(piece if index % 2 == 0 else "%")
            continue
        if "*" in piece:
            next(unused, [])
        argument: list[Node] = next(unused, [])
        is_choice = piece == "%s" and choices(argument) not in ([HOLE], [PLURAL])
        pieces.append(argument if is_choice else choices(argument)[0] if piece == "%s" else HOLE)

    def condition(argument: list[Node]) -> str:
        tested = argument[:argument.index("?")] if argument.count("?") == 1 else argument
        return repr(tested)

    counts = {condition(piece): len(branches(piece)) for piece in pieces if isinstance(piece, list)}
    for picks in itertools.product(*map(range, counts.values())):
        picked = dict(zip(counts, picks))
        yield "".join(piece if isinstance(piece, str)
                      else choices(branches(piece)[picked[condition(piece)]])[0]
                      for piece in pieces)


def has_words(text: str) -> bool:
    plain = text.replace(PLURAL, "")
    return bool(WORDS.search(plain) or re.search(r"\{\} [a-z]{2,}|[A-Za-z][a-z]+ \{\}", plain))


class Finder:
    def __init__(self, root: Path):
        headers = "".join(path.read_text() for path in root.rglob("*.h"))
        declared = {name: int(at) - 1 for name, at in DECLARATION.findall(headers)}
        self.messages = {**declared, **MESSAGES}
        self.texts: list[Text] = []

    def add(self, template: str, place: str, is_needed: bool) -> None:
        is_needed = is_needed and not LEFT_OUT.match(place) and not NOT_PROSE.search(template)
        for line in template.split("\n"):
            self.texts.append(Text(line, place, is_needed and bool(re.search("[a-z]{2}", line))))

    def visit_format(self, name: str, call: Group, is_shown: bool) -> None:
        at = self.messages.get(name, FORMATTERS.get(name, 0))
        for branch in branches(call.items[at] if at < len(call.items) else []):
            literal = literal_of(branch)
            if not literal:
                self.visit_nodes(branch, is_shown)
                continue
            for sentence in sentences(literal.text, call.items[at + 1:]):
                self.add(sentence, literal.place,
                         is_shown and (name in self.messages or has_words(sentence)))
        for argument in call.items[:at] + call.items[at + 1:]:
            for branch in branches(argument):
                self.visit_nodes(branch, is_shown and not literal_of(branch))

    def visit_declaration(self, members: dict[str, list[Node]], is_shown: bool) -> None:
        """The summary and help of an operation are shown only if it has a route."""
        for name, value in members.items():
            literal = literal_of(value)
            if literal and name == "summary":
                self.add(literal.text, literal.place, is_shown and "route" in members)
            else:
                self.visit_nodes(value, is_shown and "route" in members and name == "parameters")

    def visit_group(self, group: Group, name: str, is_shown: bool) -> None:
        members = {str(item[1]): item[3:] for item in group.items if item[:1] == ["."]}
        if group.bracket == "(" and NOT_SHOWN.fullmatch(name):
            is_shown = False
        if group.bracket == "(" and (name in self.messages or name in FORMATTERS):
            self.visit_format(name, group, is_shown)
        elif "command" in members and "handle" in members:
            self.visit_declaration(members, is_shown)
        else:
            is_local = "is_local" in members
            for item in group.items:
                self.visit_nodes(item, is_shown and not is_local)

    def visit_nodes(self, nodes: list[Node], is_shown: bool) -> None:
        for before, node in zip(["", *nodes], nodes):
            if isinstance(node, Group):
                self.visit_group(node, before if isinstance(before, str) else "", is_shown)
            elif isinstance(node, Literal):
                self.add(node.text, node.place, is_shown and has_words(node.text))


def find_texts(root: Path) -> list[Text]:
    finder = Finder(root)
    finder.visit_group(parse(preprocess(root)), "", True)
    return finder.texts
