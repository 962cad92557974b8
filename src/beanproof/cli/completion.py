"""`--show-completion` and `--install-completion`."""

import os
from functools import partial
from pathlib import Path

import click

_SHELLS = "bash", "zsh", "fish", "powershell"
_START_FILES = {"bash": "~/.bashrc", "zsh": "~/.zshrc"}


def _show(context: click.Context, _: click.Parameter, asked: str | None) -> None:
    """Print the script that completes verbs and flags."""
    if asked is not None and not context.resilient_parsing:
        print(_script(context, _shell(asked)))
        context.exit()


def _install(context: click.Context, _: click.Parameter, asked: str | None) -> None:
    """Save the script, and have the shell read it at each start."""
    if asked is None or context.resilient_parsing:
        return
    from platformdirs import user_data_path

    shell = _shell(asked)
    if shell == "powershell":
        raise click.UsageError("Add the output of `beanproof --show-completion powershell` to your $PROFILE.")
    if shell == "fish":
        folder = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config", "fish", "completions").expanduser()
    else:
        folder = user_data_path("beanproof")
    folder.mkdir(parents=True, exist_ok=True)
    script = folder / f"beanproof.{shell}"
    script.write_text(f"{_script(context, shell)}\n", "utf-8")
    if shell in _START_FILES:
        _read_at_start(script, shell)
    print(f"Completion for {shell} is in {script}. It works in the next terminal that you open.")
    context.exit()


def _read_at_start(script: Path, shell: str) -> None:
    from shlex import quote

    start, line = Path(_START_FILES[shell]).expanduser(), f"source {quote(str(script))}\n"
    if shell == "zsh":
        line = f"whence compdef >/dev/null || {{ autoload -Uz compinit && compinit; }}; {line}"
    with start.open("ab+") as file:
        file.seek(0)
        if os.fsencode(line) not in file.read():
            file.write(os.fsencode(f"\n{line}"))


def _shell(asked: str) -> str:
    shell = asked or Path(os.environ.get("SHELL", "")).stem
    if shell not in _SHELLS:
        raise click.UsageError(f"Name your shell after the flag: {', '.join(_SHELLS)}.")
    return shell


def _script(context: click.Context, shell: str) -> str:
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer is not None
    return completer(context.command, {}, "beanproof", "_BEANPROOF_COMPLETE").source()


_option = partial(
    click.option, is_flag=False, flag_value="", metavar="[SHELL]", is_eager=True, expose_value=False
)
install_option = _option("--install-completion", callback=_install, help="Set up completion for your shell.")
show_option = _option("--show-completion", callback=_show, help="Print the script for that.")
