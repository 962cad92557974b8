"""Run `add` and a slice of `bench run` against real model servers: python benchmarks/servers.py [NAME...]

Each server is installed from conda-forge with micromamba, once, and started on a free port of this machine.
The model is too small to be right. What is checked is that each request gets its reply.
"""

import argparse
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import httpx2

from beanproof.bench.runs import Run
from beanproof.models.chat import ChatFailed, Meter, Request
from beanproof.models.chat_connection import connect
from beanproof.models.chat_settings import settings_for
from beanproof.models.local_files import model_file

ROOT = Path(__file__).resolve().parents[1]
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
THREADS = os.environ.get("BEANPROOF_THREADS", "2")
CONTEXT = 2048
COUNTING = Request(
    (("user", "Repeat: one two three four five six. one two three four five six. one two three"),),
    max_tokens=12,
)


def expect(holds, claim):
    if not holds:
        sys.exit(f"FAILED: {claim}")
    print(f"  ok: {claim}", flush=True)


def run(*words, statuses=(0,)):
    done = subprocess.run(
        list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    if done.returncode not in statuses:
        sys.exit(f"FAILED: {' '.join(done.args)} exited with {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def install(folder, *packages):
    """Return the folder of a server's programs. The first package is the server."""
    name, version, *_ = packages[0].split("=")
    prefix = folder / f"{name}-{version}"
    if not (prefix / "installed").exists():
        if not shutil.which("micromamba"):
            sys.exit(f"micromamba is needed to install {name}, and is not on the PATH. Install it first.")
        channel = "--override-channels", "--channel", "conda-forge"
        run("micromamba", "create", "--yes", "--prefix", prefix, *channel, *packages)
        (prefix / "installed").touch()
    print(name, version, flush=True)
    return prefix / "bin"


@contextmanager
def started(url, *words, **environment):
    """Run a server for as long as the block lasts."""
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(list(map(str, words)), env=os.environ | environment, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + 120
            while not is_ready(url):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    sys.exit(f"FAILED: {words[0]} did not start\n{log.read().decode(errors='replace')}")
                time.sleep(0.2)
            yield
        finally:
            server.terminate()
            server.wait()


def is_ready(url):
    with suppress(httpx2.TransportError):
        return httpx2.get(f"{url}/models", trust_env=False).is_success


def ask(name, url, request, meter=None):
    return connect(settings_for(name, url)).ask(request, meter or Meter())


def ollama(folder, port, url, scratch):
    program = install(folder, "ollama=0.24.0=cpu*") / "ollama"
    os.environ["OLLAMA_HOST"] = f"127.0.0.1:{port}"
    own = {"HOME": str(scratch), "OLLAMA_MODELS": str(scratch / "models"), "OLLAMA_NO_CLOUD": "1"}
    with started(url, program, "serve", **own):
        for name, source, context in ("smol", model_file(MODEL), CONTEXT), ("narrow", "smol", 256):
            recipe = f'FROM "{source}"\nPARAMETER num_thread {THREADS}\nPARAMETER num_ctx {context}\n'
            (scratch / "Modelfile").write_text(recipe, encoding="utf-8")
            run(program, "create", name, "--file", scratch / "Modelfile")
        use("ollama/smol", url, scratch)
        expect(ask("ollama/smol", url, COUNTING).logprobs, "logprobs are read")
        chat = ("user", "word " * 220), ("assistant", "Yes."), ("user", "other " * 40)
        try:
            outcome = ask("ollama/narrow", url, Request(chat, max_tokens=1)).text
        except ChatFailed as error:
            outcome = str(error)
        expect("Ollama cut the chat" in outcome, f"a chat that is cut in silence is a failure: {outcome}")


def llamacpp(folder, port, url, scratch):
    program = install(folder, "llama.cpp=9222=cpu*") / "llama-server"
    words = program, "--model", model_file(MODEL), "--host", "127.0.0.1", "--port", port
    words += "--threads", THREADS, "--ctx-size", CONTEXT, "--parallel", 1
    with started(url, *words):
        use("llamacpp/smol", url, scratch)
        expect(ask("llamacpp/smol", url, COUNTING).logprobs, "logprobs are read")
    drafting = "--spec-type ngram-simple --spec-ngram-simple-size-n 3 --spec-ngram-simple-size-m 6"
    with started(url, *words, *drafting.split()):
        reply = ask("llamacpp/smol", url, COUNTING)
        expect(reply.text and not reply.logprobs, "the logprobs of speculative decoding are discarded")


def llama_cpp_python(folder, port, url, scratch):
    python = install(folder, "llama-cpp-python=0.3.16", "llama.cpp=*=cpu*") / "python"
    words = python, "-I", "-m", "llama_cpp.server", "--model", model_file(MODEL), "--host", "127.0.0.1"
    with started(
        url, *words, "--port", port, "--n_threads", THREADS, "--n_threads_batch", THREADS, "--n_ctx", CONTEXT
    ):
        use("llama-cpp-python/smol", url, scratch)
        expect(ask("llama-cpp-python/smol", url, COUNTING).logprobs, "logprobs are read")
        meter = Meter()
        ask("llama-cpp-python/smol", url, replace(COUNTING, schema={"type": "object"}), meter)
        expect(meter.requests == 2, "the schema that it refuses is dropped")


def use(name, url, scratch):
    """Add a note and run one keyed case, as a user would, with the server named in the configuration."""
    settings = f'[model."{name}"]\nbase_url = "{url}"\nmax_tokens = 96\nprompt_tokens = 700\ntimeout = 600\n'
    (scratch / "config.toml").write_text(settings, encoding="utf-8")
    ledger = shutil.copy(ROOT / "examples" / "household.beancount", scratch)
    beanproof = sys.executable, "-m", "beanproof"
    options = "-f", ledger, "--today", "2026-03-18", "--model", name, "--yes", "--json"
    verdict = json.loads(run(*beanproof, "add", "31.80 at Aldi on the Visa", *options, statuses=(0, 3)))
    (step,) = verdict["way"]
    codes = [finding["code"] for finding in verdict["findings"]]
    expect(step["output_tokens"] and "model-failed" not in codes, f"add: {step}, {', '.join(codes)}")
    scope = "--track keyed --company SAP --pairs 1 --max-tokens 32"
    run(*beanproof, "bench", "run", "--model", name, *scope.split(), "--out", scratch / "run")
    ((turn,),) = (chat.turns for chat in Run.open(scratch / "run").chats())
    expect(
        turn.reply and turn.output_tokens,
        f"bench run: {turn.input_tokens} tokens read, {turn.output_tokens} written",
    )


SERVERS = {"ollama": ollama, "llamacpp": llamacpp, "llama-cpp-python": llama_cpp_python}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"{', '.join(SERVERS)}; by default all")
    parser.add_argument(
        "--folder", type=Path, default=ROOT / "build" / "servers", help="where they are installed"
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(SERVERS):
        parser.error(f"{unknown.pop()} is none of {', '.join(SERVERS)}")
    # The user's own addresses would outrank the configuration that is written here.
    for variable in [variable for variable in os.environ if variable.endswith("_BASE_URL")]:
        del os.environ[variable]
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    for name in arguments.names or SERVERS:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["BEANPROOF_CONFIG"] = str(Path(scratch, "config.toml"))
            start = time.monotonic()
            SERVERS[name](arguments.folder.resolve(), port, f"http://127.0.0.1:{port}/v1", Path(scratch))
            print(f"  {time.monotonic() - start:.0f} seconds", flush=True)


if __name__ == "__main__":
    main()
