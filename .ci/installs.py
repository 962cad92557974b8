"""Install the built wheel and the last commit's git URL into clean environments, and use them there."""

import json
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Nothing may lead back to the checkout, or to the user's own ledger and models.
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if name not in {"PYTHONPATH", "BEANCOUNT_FILE"} and not name.startswith("BEANPROOF_M")
}
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
HOOK = """\
from beanproof import BeanproofError
from beanproof.integrations.beangulp import CompletePostings
try:
    CompletePostings()
except BeanproofError as error:
    print(error)
"""


def expect(holds, claim):
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"ok: {claim}", flush=True)


def run(*words, folder, status=0):
    words = list(map(str, words))
    done = subprocess.run(
        words, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    if done.returncode != status:
        sys.exit(f"FAILED: {' '.join(words)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done


class Installation:
    """An environment that begins empty, in a folder with a copy of the example ledger."""

    def __init__(self, folder, *requirements):
        self.folder = folder
        venv.create(folder / "env", symlinks=os.name != "nt")
        self.scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(folder / "env")}))
        self.python = shutil.which("python", path=self.scripts)
        shutil.copy(ROOT / "examples" / "household.beancount", folder / "books.beancount")
        self.install(*requirements)

    def pip(self, *words):
        return run(sys.executable, "-m", "pip", "--python", self.python, *words, folder=self.folder).stdout

    def install(self, *requirements):
        # Most of the modules are never imported, so compiling them all would double the time.
        self.pip("install", "--no-compile", *requirements)

    def beanproof(self, line, *more, status=0):
        return run(self.scripts / "beanproof", *line.split(), *more, folder=self.folder, status=status)


def build(folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, folder=folder)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    tracked = set(run("git", "ls-files", folder=ROOT / "src").stdout.splitlines())
    needed = tracked | {"beanproof/py.typed", "beanproof/reading/data/reader.npz"}
    expect(needed <= packed, f"the wheel has all {len(needed)} files; missing: {sorted(needed - packed)}")
    return wheel


def adds(installation, source):
    note = "31.80 at Aldi on the Visa last night"
    answer = installation.beanproof("add -f books.beancount --today 2026-03-18 --yes --json", note).stdout
    books = (installation.folder / "books.beancount").read_text(encoding="utf-8")
    expect(json.loads(answer)["written"] and "-31.80 USD" in books, f"add writes an entry, from {source}")


def has_no_extras(core):
    def names(requirements):
        return {re.match(r"[\w.-]+", text)[0].lower().replace("_", "-") for text in requirements}

    optional = names(one for extra in PROJECT["optional-dependencies"].values() for one in extra)
    strays = names(core.pip("list", "--format=freeze").split()) & optional - {"beanproof"}
    expect(not strays, f"a core install has none of the extras' dependencies; found: {sorted(strays)}")


def gives_hints(core, url):
    hints = {
        extra: core.beanproof(line, status=2).stderr
        for extra, line in {
            "mcp": "mcp -f books.beancount",
            "local": "add lunch -f books.beancount --model local/model.gguf",
            "bench": f"bench run --model vllm/scripted --base-url {url} --out run",
        }.items()
    }
    hints["beangulp"] = run(core.python, "-c", HOOK, folder=core.folder).stdout
    for extra, hint in hints.items():
        expect(hint.count("\n") == 1 and f"beanproof[{extra}]" in hint, f"without {extra}: {hint.strip()}")


def runs_benchmark(installation, url):
    scope = "--company SAP --ratio cash --pairs 2"
    installation.beanproof(f"bench run --model vllm/scripted --base-url {url} {scope} --out run")
    rows = map(json.loads, installation.beanproof("bench export run").stdout.splitlines())
    classes = [row["transaction_class"] for row in rows]
    expect(classes == ["correct-compiles"] * 2, f"a slice of the benchmark is graded: {classes}")


def oldest():
    """Each dependency at its lower bound. Those releases have no wheels for the later Pythons."""
    if sys.version_info >= (3, 12):
        return []
    return [re.sub(r">=([\d.]+),.*", r"==\1", requirement) for requirement in PROJECT["dependencies"]]


def main():
    serving = runpy.run_path(str(ROOT / "tests" / "bench" / "scripted_server.py"))["serving"]
    with tempfile.TemporaryDirectory() as scratch, serving() as server:
        folder = Path(scratch)
        wheel = build(folder)
        core = Installation(folder / "wheel", wheel)
        adds(core, "the wheel")
        has_no_extras(core)
        gives_hints(core, server.url)
        core.install(f"{wheel}[bench]")
        runs_benchmark(core, server.url)
        old = Installation(folder / "git", f"git+{ROOT.as_uri()}", *oldest())
        adds(old, f"a git URL, with {len(oldest())} dependencies at their lower bounds")


if __name__ == "__main__":
    main()
