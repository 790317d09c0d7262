"""The guides work as written, and every command, flag, message and page in the manual exists.

The `sh` blocks of a guide run in order, in one shell, in a folder that has the source tree's
`build` and `examples`, with the date set to 2 April 2026. A `text` block straight after one is what
it must print. A command that is meant to fail ends with the comment `# exit status N`. Two
comments, which a reader does not see, can stand on the line before a block:

    <!-- test: skip -->     the block needs root, a cluster or another machine
    <!-- test: serve -->    the block starts a server; the test starts its own, and sets $url

After a change of wording, this rewrites the outputs that differ from a real run:

    GPUMETER_REWRITE_MANUAL=1 /usr/bin/python3 -m pytest tests/e2e/project/test_manual.py

Read the difference before you commit it, because the prose explains those numbers.

A block quote (`> ...`) is a message of one of the programs, with the parts that vary in *italics*.
Its other words must be in one string of the source.
"""

import os
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import cache

import pytest

from product import BUILD, ENVIRONMENT, ROOT, sqlite_only

pytestmark = sqlite_only

DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("README*.md"), *DOCS.glob("*.md")])
GUIDES = ["start", "slurm", "rental", "kubernetes", "gateway", "corrections", "dry-runs",
          "worked-example", "reports", "undo", "resources", "labels", "going-live"]
GENERATED = "commands.md", "settings.md"
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
STEP = re.compile(r"^(?:<!-- test: (?P<mark>\w+) -->\n)?```sh\n(?P<commands>.*?)^```\n"
                  r"(?:\n```text\n(?P<shown>.*?)^```\n)?", re.M | re.S)
SOURCE_PATH = re.compile(r"(?<![\w/.-])(?:src|tests|bench|examples|packaging|web)/[\w./-]*\w")
SEPARATOR = "--- end of block ---\n"

# The port is the one that this server itself has announced.
SERVE = r"""
exec {log}< <(exec gpumeter serve --listen 127.0.0.1:0 2>&1)
trap "kill $! && cat <&$log >/dev/null" EXIT
read -r -u $log greeting
[[ $greeting =~ http://127\.0\.0\.1:[0-9]+ ]]
url=${BASH_REMATCH[0]}
"""

TODAY = datetime.fromisoformat("2026-04-02T09:00:00+00:00")
FINGERPRINT = re.compile(r"\b[0-9a-f]{64}\b")

# These pages quote the flags of test programs.
FOR_DEVELOPERS = "architecture.md", "extending.md", "simulator.md", "testing.md"
FLAGS_OF_OTHER_PROGRAMS = {"--component", "--prefix", "--device", "--label", "--delimiter"}


def script_of(step):
    if step["mark"] == "serve":
        return SERVE
    assert not re.search(r"https?://|--listen", step["commands"]), "reach a server only by $url"
    return re.sub(r" +# exit status (\d)$", r" && exit 1 || test $? = \1", step["commands"],
                  flags=re.M)


def outputs_of(steps, folder):
    (folder / "build").symlink_to(BUILD)
    (folder / "examples").symlink_to(ROOT / "examples")
    script = "".join(f"{script_of(step)}printf -- '{SEPARATOR}'\n" for step in steps)
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script], cwd=folder, stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8", timeout=120,
        env=dict(ENVIRONMENT, HOME=folder, XDG_DATA_HOME=folder, TMPDIR=folder, no_proxy="*",
                 LD_PRELOAD=BUILD / "tests/libshifted_clock.so",
                 CLOCK_SHIFT_SECONDS=str(round(TODAY.timestamp() - time.time())),
                 ASAN_OPTIONS="exitcode=99:verify_asan_link_order=0"))
    *outputs, rest = done.stdout.split(SEPARATOR)
    assert len(outputs) == len(steps), f"{steps[len(outputs)]['commands']}failed with:\n{rest}"
    return outputs


def comparable(output):
    return [FINGERPRINT.sub("*", line).split() for line in output.splitlines()]


@pytest.mark.parametrize("guide", GUIDES)
def test_a_guide_shows_what_its_commands_print(guide, tmp_path):
    page = DOCS / f"{guide}.md"
    text = page.read_text()
    steps = [step for step in STEP.finditer(text) if step["mark"] != "skip"]
    assert sum(step["shown"] is not None for step in steps) == text.count("```text\n") > 0
    for step, printed in reversed(list(zip(steps, outputs_of(steps, tmp_path)))):
        if step["shown"] is None or comparable(step["shown"]) == comparable(printed):
            continue
        assert os.environ.get("GPUMETER_REWRITE_MANUAL"), (
            f"{step['commands']}\nprints:\n{printed}\nbut {page.name} shows:\n{step['shown']}\n"
            "If that is intended, run this test with GPUMETER_REWRITE_MANUAL=1.")
        text = text[:step.start("shown")] + printed + text[step.end("shown"):]
        page.write_text(text)


def code_in(page):
    """The lines of its shell blocks, and its inline code."""
    text = page.read_text()
    lines = [line for language, block in FENCED.findall(text) if language == "sh"
             for line in block.replace("\\\n", " ").splitlines()]
    return lines, [" ".join(span.split()) for span in re.findall("`([^`]+)`", FENCED.sub("", text))]


def calls_in(code):
    """Each call of one of our programs, as the program, its command and its flags."""
    code = re.sub(r"""\s#.*|"[^"$]*"|'[^']*'""", "", code)
    start = r"(?:^|[|(] ?|&& |sudo (?:-u \S+ )?|-- |build/)"
    for program, rest in re.findall(start + r"(gpumeter(?:-agent)?) ([^|)<>&]*)", code):
        command = re.match(r"(?:--store \S+ )?((?:[a-z][a-z-]*(?: |$)){0,2})", rest)[1]
        yield program, tuple(command.split()), frozenset(re.findall(r"--[a-z][a-z-]*", rest))


@cache
def flags_of(program, command):
    """None if there is no such command."""
    done = subprocess.run([BUILD / program, *command, "--help"], capture_output=True, text=True,
                          env=ENVIRONMENT)
    is_listed = program == "gpumeter" or all(f"\n  {word} " in done.stdout for word in command)
    if done.returncode == 0 and is_listed:
        return {"--help", "--version", "--store", *re.findall(r"--[a-z][a-z-]*", done.stdout)}


def test_every_quoted_command_and_flag_exists():
    code = {page.name: code_in(page) for page in PAGES if page.name not in GENERATED}
    calls = {(name, *call) for name, (lines, spans) in code.items() for each in lines + spans
             for call in calls_in(each)}
    # Prose also quotes a command without the program's name, as in `invoices approve`.
    first_words = {command[0] for _, program, command, _ in calls
                   if program == "gpumeter" and command}
    calls |= {(name, *call) for name, (_, spans) in code.items() for span in spans
              if " " in span and span.split()[0] in first_words
              for call in calls_in(f"gpumeter {span}")}
    with ThreadPoolExecutor(2) as pool:
        helps = list(pool.map(lambda key: flags_of(*key), {call[1:3] for call in calls}))
    wrong = [(name, *command, *flags) for name, program, command, flags in calls
             if not flags | {"--help"} <= (flags_of(program, command) or set())]
    known = set().union(*filter(None, helps), FLAGS_OF_OTHER_PROGRAMS)
    wrong += [(name, span) for name, (_, spans) in code.items() if name not in FOR_DEVELOPERS
              for span in spans
              if (flag := re.match(r"--[a-z][a-z-]*", span)) and flag[0] not in known]
    assert len(calls) > 100 and not wrong, "\n".join(map(" ".join, sorted(wrong)))


def test_the_check_of_commands_can_fail():
    (program, command, flags), = calls_in("x=$(gpumeter invoices shred --now | cat --all)")
    assert (command, flags) == (("invoices", "shred"), {"--now"})
    assert flags_of(program, command) is None and flags_of("gpumeter-agent", ("shred",)) is None


@cache
def strings_in_the_source():
    """Neighbouring literals are joined, also across a format macro such as PRId64."""
    literal = r'"(?:[^"\\\n]|\\.)*"'
    tokens = re.compile(rf"/\*.*?\*/|'(?:[^'\\]|\\.)'|({literal}(?:[\s\\]*(?:{literal}|PRI\w+))*)",
                        re.S)
    return ["".join(piece[1:-1] for piece in re.findall(literal, run)).replace('\\"', '"')
            for file in (ROOT / "src").rglob("*.[ch]") for run in tokens.findall(file.read_text())]


def is_in_the_source(message):
    words = re.compile(".+".join(map(re.escape, re.split(r"\*[^*]+\*", message))), re.I)
    return any(map(words.search, strings_in_the_source()))


def test_every_quoted_message_is_in_the_source():
    quotes = [(page.name, " ".join(re.sub("^>", "", quote, flags=re.M).split()))
              for page in PAGES for quote in re.findall(r"(?:^> .*\n)+", page.read_text(), re.M)]
    stale = [f"{name}: {message}" for name, message in quotes if not is_in_the_source(message)]
    assert quotes and not stale, "\n".join(stale)


def test_the_check_of_messages_can_fail():
    assert not is_in_the_source("The invoice *INV-000001* was shredded")


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_in(page):
    prose = re.sub("`[^`]+`", "", FENCED.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    broken = [f"{page.name}: {target.name}#{anchor}"
              for page in PAGES for target, anchor in links_in(page)
              if not target.exists() or anchor and anchor not in anchors_of(target)]
    assert not broken, "\n".join(broken)


def test_every_quoted_path_exists():
    """The page on extending is left out, because it names files that the reader will create."""
    paths = {(page.name, path) for page in PAGES if page.name != "extending.md"
             for lines, spans in [code_in(page)] for code in lines + spans
             for path in SOURCE_PATH.findall(code)}
    missing = sorted(f"{name}: {path}" for name, path in paths if not (ROOT / path).exists())
    assert paths and not missing, "\n".join(missing)


def test_the_readme_lists_every_page():
    assert set(DOCS.glob("*.md")) <= {target for target, _ in links_in(ROOT / "README.md")}
