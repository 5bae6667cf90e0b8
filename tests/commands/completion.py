"""Presses Tab in each shell, on a terminal."""

import pexpect

SHELLS = {
    "bash --norc": "source {}/bash-completion/completions/clgauge",
    "zsh --no-rcs": "fpath+={}/zsh/vendor-completions; autoload compinit; compinit -u -D",
    "fish --no-config": "set fish_complete_path {}/fish/vendor_completions.d",
}
COMPLETED = {
    "rep": "report",
    "run memory.lat": "run memory.latency",
    "run --suite br": "run --suite brief",
    "run --sust": "run --sustain",
    "run -d opencl:": "run -d opencl:0",
    "report --with h2": "report --with h200",
    "report mi": "report mine.json",
}


def check_shells(share):
    for command, set_up in SHELLS.items():
        with pexpect.spawn(command, encoding="utf-8", timeout=60, dimensions=(24, 300)) as shell:
            shell.setecho(False)
            shell.sendline("export TERM=dumb; " + set_up.format(share))
            for typed, completed in COMPLETED.items():
                # Ctrl-A goes to the start of the line, which is then printed in capitals.
                shell.sendline(f"clgauge {typed}\t\x01echo \x05 end | tr a-z A-Z")
                shell.expect_exact(f"CLGAUGE {completed.upper()} END")
