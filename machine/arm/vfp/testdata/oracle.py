"""Runs one A32 floating-point instruction on many operands, in Unicorn.

Reads JSON: a list of {"Word": instruction, "States": base64}. A state is four
little-endian 64-bit words: D0, D1, D2 and the FPSCR. Writes the list of the
states that result.
"""

import base64
import json
import struct
import sys

import unicorn
from unicorn import arm_const as arm

CODE, DATA = 0x1000, 0x100000


def run(word: int, states: bytes) -> bytes:
    loop = [
        0xEC900B06,  # vldm r0, {d0-d2}
        0xE5902018,  # ldr  r2, [r0, #24]
        0xEEE12A10,  # vmsr fpscr, r2
        word,
        0xEEF12A10,  # vmrs r2, fpscr
        0xE5802018,  # str  r2, [r0, #24]
        0xEC800B06,  # vstm r0, {d0-d2}
        0xE2800020,  # add  r0, r0, #32
        0xE2511001,  # subs r1, r1, #1
        0x1AFFFFF5,  # bne  to the first instruction
    ]
    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
    cpu.mem_map(CODE, 0x1000)
    cpu.mem_map(DATA, len(states) // 0x1000 * 0x1000 + 0x1000)
    cpu.mem_write(CODE, struct.pack(f"<{len(loop)}I", *loop))
    cpu.mem_write(DATA, states)
    cpu.reg_write(arm.UC_ARM_REG_C1_C0_2, 0xF << 20)
    cpu.reg_write(arm.UC_ARM_REG_FPEXC, 1 << 30)
    cpu.reg_write(arm.UC_ARM_REG_R0, DATA)
    cpu.reg_write(arm.UC_ARM_REG_R1, len(states) // 32)
    cpu.emu_start(CODE, CODE + 4 * len(loop))
    return bytes(cpu.mem_read(DATA, len(states)))


jobs = json.load(sys.stdin)
results = [run(job["Word"], base64.b64decode(job["States"])) for job in jobs]
json.dump([base64.b64encode(states).decode() for states in results], sys.stdout)
