"""The check of the message catalogue finds each kind of fault, in a tree of one small file."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[3] / ".ci/check_messages.py"
SOURCE = r'''
#define fail(error, ...) g_set_error(error, 0, 0, __VA_ARGS__)
#define ADVICE "see `racks list`"
void f(void) {
    fail(error, "rack \"%s\" %s full; " ADVICE, name, is_new ? "is now" : "was");
    log_line("only a log has this line");
}
'''
NOW = ("rack.now_full", r'rack \"{rack}\" is now full; see `racks list`', "机架“{rack}”已满")
WAS = ("rack.was_full", r'rack \"{rack}\" was full; see `racks list`', "机架“{rack}”此前已满")


@pytest.mark.parametrize("entries, complaint", [
    ([NOW, WAS], ""),
    ([NOW], r'msgid "rack \"{}\" was full; see `racks list`"'),
    ([NOW, (*WAS[:2], "")], "it has no Chinese"),
    ([NOW, (*WAS[:2], "机架“{name}”此前已满")], "the Chinese must have the arguments rack"),
    ([NOW, WAS, ("rack.gone", "the rack is gone", "机架已移除")], "the source no longer has"),
    ([NOW, WAS, WAS], "the same text is at"),
    ([NOW, ("", *WAS[1:])], "give it a code"),
])
def test_the_check(tmp_path, entries, complaint):
    (tmp_path / "model/messages").mkdir(parents=True)
    (tmp_path / "model/rack.c").write_text(SOURCE)
    (tmp_path / "model/messages/model.po").write_text(
        "".join('msgctxt "{}"\nmsgid "{}"\nmsgstr "{}"\n\n'.format(*entry) for entry in entries))
    done = subprocess.run([sys.executable, "-B", CHECK, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1 if complaint else 0, "")
    assert complaint in done.stdout
