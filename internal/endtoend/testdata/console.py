"""Types at jupyter console, in a terminal. pexpect fails if an answer does not come."""

import sys

import pexpect

console = pexpect.spawn(
    sys.executable,
    ["-m", "jupyter_console", "--kernel", "asmbook-mips", "--simple-prompt", "--no-confirm-exit"],
    encoding="utf-8",
    timeout=120,
    logfile=sys.stdout,
)
console.expect_exact("In [1]:")
console.sendline("li $v0, 5")
console.expect_exact("0x00000005")
console.expect_exact("In [2]:")
console.sendline("syscall")
console.sendline("255")
console.expect_exact("0x000000FF")
console.expect_exact("In [3]:")
console.sendeof()
console.expect(pexpect.EOF)
