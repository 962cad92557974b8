"""What can be told without installing. `.ci/installs.py` tries real installations."""

import ast
import sys
import tomllib
from pathlib import Path

import pytest

from beanproof.cli import main

ROOT = Path(__file__).parents[1]
UNIX_MODULES = {"fcntl", "termios", "tty", "pty", "pwd", "grp", "resource", "readline", "curses", "syslog"}
UNIX_NAMES = {
    *("fork", "getuid", "geteuid", "getgid", "chown", "fchown", "fchmod", "mkfifo", "uname", "killpg"),
    *("setsid", "fdatasync", "pread", "pwrite", "lockf", "sysconf", "statvfs", "sched_getaffinity"),
    *("getloadavg", "O_NOFOLLOW", "O_DIRECTORY", "O_NONBLOCK", "O_CLOEXEC"),
    *("alarm", "setitimer", "SIGALRM", "SIGHUP", "SIGKILL", "SIGPIPE", "SIGQUIT", "SIGUSR1", "SIGWINCH"),
}


def test_all_means_every_extra_of_the_product():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    assert extras["all"] == [f"beanproof[{','.join(sorted(extras.keys() - {'all', 'dev', 'training'}))}]"]


def run_on_windows(node):
    """A tree's nodes, less those under `if sys.platform != "win32"`."""
    yield node
    is_skipped = isinstance(node, ast.If) and ast.unparse(node.test) == "sys.platform != 'win32'"
    for child in node.orelse if is_skipped else ast.iter_child_nodes(node):
        yield from run_on_windows(child)


def test_what_only_unix_has_is_asked_for_before_it_is_used():
    unguarded = []
    for path in (ROOT / "src").rglob("*.py"):
        text = path.read_text(encoding="utf-8")
        for node in run_on_windows(ast.parse(text)):
            match node:
                case ast.Import(names):
                    used = {alias.name for alias in names} & UNIX_MODULES
                case ast.ImportFrom("os" | "signal", names):
                    used = {alias.name for alias in names} & UNIX_NAMES
                case ast.ImportFrom(module):
                    used = {module} & UNIX_MODULES
                case ast.Attribute(ast.Name("os" | "signal" as module), name):
                    used = {name} & UNIX_NAMES if f'hasattr({module}, "{name}")' not in text else set()
                case _:
                    continue
            unguarded += [f"{path.name}: {name}" for name in used]
    assert not unguarded


@pytest.mark.parametrize(
    ("extra", "module", "words"),
    [
        ("mcp", "mcp", "mcp"),
        ("local", "xllamacpp", "add lunch --model local/m.gguf"),
        ("bench", "inspect_ai", "bench run --model vllm/m --base-url {url} --out run"),
    ],
)
def test_a_missing_extra_gives_a_one_line_hint(household, monkeypatch, capsys, extra, module, words):
    from tests.bench.scripted_server import serving

    monkeypatch.chdir(household.parent)
    monkeypatch.setenv("BEANCOUNT_FILE", str(household))
    monkeypatch.setitem(sys.modules, module, None)
    with serving() as server, pytest.raises(SystemExit) as stopped:
        monkeypatch.setattr(sys, "argv", ["beanproof", *words.format(url=server.url).split()])
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert stopped.value.code == 2 and line.endswith(f"pip install 'beanproof[{extra}]'")
