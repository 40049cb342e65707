"""Runs one instruction for each case of a JSON job on Unicorn, and prints the states that they end in."""

import base64
import json
import struct
import sys
from typing import Any

import unicorn
from unicorn import mips_const as mips

STATE = 0x2000
CODE = 0x400000
GENERAL = [getattr(mips, f"UC_MIPS_REG_{n}") for n in range(32)]
STOP = 0x0000000C  # syscall
SYSCALL_EXCEPTION = 17


def words(*values: int) -> bytes:
    return struct.pack(f"<{len(values)}I", *values)


def transfer(opcode: int, register: int, slot: int) -> int:
    return opcode << 26 | register << 16 | STATE + 4 * slot


# Unicorn does not expose the floating-point unit, so code moves it, hi and lo to and from memory.
LOAD = words(
    *(transfer(0x31, n, n) for n in range(32)),
    *(word for slot, move in ((32, 0x00200011), (33, 0x00200013), (34, 0x44C1F800)) for word in (transfer(0x23, 1, slot), move)),
    STOP,
)
SAVE = words(
    *(transfer(0x39, n, n) for n in range(32)),
    *(word for slot, move in ((32, 0x00000810), (33, 0x00000812), (34, 0x4441F800)) for word in (move, transfer(0x2B, 1, slot))),
    STOP,
)


class Processor:
    def __init__(self, job: dict[str, Any]) -> None:
        self.cpu = unicorn.Uc(unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_LITTLE_ENDIAN)
        self.data_address: int = job["DataAddress"]
        self.data = base64.b64decode(job["Data"])
        self.exception = 0
        self.cpu.mem_map(0, 0x4000)
        self.cpu.mem_map(CODE, 1 << 20)
        self.cpu.mem_map(self.data_address, 1 << 20)
        self.cpu.mem_write(0x100, LOAD)
        self.cpu.mem_write(0x400, SAVE)
        self.cpu.hook_add(unicorn.UC_HOOK_INTR, self.interrupted)

    def interrupted(self, cpu: unicorn.Uc, number: int, _: object) -> None:
        self.exception = number
        cpu.emu_stop()

    def step(self, case: dict[str, Any]) -> dict[str, Any]:
        cpu, address = self.cpu, case["Address"]
        cpu.mem_write(self.data_address, self.data)
        cpu.mem_write(STATE, words(*case["Before"]["Other"]))
        cpu.emu_start(0x100, 0)
        for register, value in list(zip(GENERAL, case["Before"]["General"]))[1:]:
            cpu.reg_write(register, value)
        cpu.emu_start(address, 0)
        faulted = self.exception != SYSCALL_EXCEPTION
        general = [cpu.reg_read(register) for register in GENERAL]
        cpu.emu_start(0x400, 0)
        return {
            "General": general,
            "Other": struct.unpack("<35I", cpu.mem_read(STATE, 4 * 35)),
            "Data": base64.b64encode(cpu.mem_read(self.data_address, len(self.data))).decode(),
            "Faulted": faulted,
        }


def main() -> None:
    job = json.load(sys.stdin)
    processor = Processor(job)
    for case in job["Cases"]:
        processor.cpu.mem_write(case["Address"], words(*case["Code"], STOP))
    json.dump([processor.step(case) for case in job["Cases"]], sys.stdout)


main()
