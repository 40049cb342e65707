"""Runs each case of a JSON job on Unicorn, and prints the states that they end in."""

import base64
import json
import sys
import zlib
from typing import Any

import unicorn
from unicorn import arm_const as arm

CORE = [getattr(arm, f"UC_ARM_REG_R{n}") for n in range(15)]
DOUBLES = [getattr(arm, f"UC_ARM_REG_D{n}") for n in range(32)]
USER_MODE = 0x10
THUMB = 0x20
APSR = 0xF80F0000


def processor(job: dict[str, Any]) -> unicorn.Uc:
    cpu = unicorn.Uc(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_ARM)
    cpu.ctl_set_cpu_model(arm.UC_CPU_ARM_CORTEX_A15)
    cpu.reg_write(arm.UC_ARM_REG_C1_C0_2, 0xF00000)
    cpu.reg_write(arm.UC_ARM_REG_FPEXC, 1 << 30)
    for address, image in ((job["CodeAddress"], job["Code"]), (job["DataAddress"], job["Data"])):
        contents = base64.b64decode(image)
        cpu.mem_map(address, len(contents))
        cpu.mem_write(address, contents)
    return cpu


def step(cpu: unicorn.Uc, case: dict[str, Any], address: int, data: bytes) -> dict[str, Any]:
    before = case["Before"]
    doubles = DOUBLES if before["Doubles"] else []
    cpu.reg_write(arm.UC_ARM_REG_CPSR, before["APSR"] | USER_MODE)
    cpu.reg_write(arm.UC_ARM_REG_FPSCR, before["FPSCR"])
    for register, value in zip(CORE + doubles, before["Core"] + (before["Doubles"] or [])):
        cpu.reg_write(register, value)
    try:
        cpu.emu_start(before["PC"], case["End"], count=case["Count"])
    except unicorn.UcError as error:
        if error.errno != unicorn.UC_ERR_FETCH_UNMAPPED:
            return {"Fault": True}
    cpsr = cpu.reg_read(arm.UC_ARM_REG_CPSR)
    memory = cpu.mem_read(address, len(data))
    if memory != data:
        cpu.mem_write(address, data)
    return {
        "Core": [cpu.reg_read(register) for register in CORE],
        "Doubles": [cpu.reg_read(register) for register in doubles] or None,
        "PC": cpu.reg_read(arm.UC_ARM_REG_PC) | bool(cpsr & THUMB),
        "APSR": cpsr & APSR,
        "FPSCR": cpu.reg_read(arm.UC_ARM_REG_FPSCR),
        "Memory": zlib.crc32(memory),
    }


def main() -> None:
    job = json.load(sys.stdin)
    cpu, data = processor(job), base64.b64decode(job["Data"])
    json.dump([step(cpu, case, job["DataAddress"], data) for case in job["Cases"]], sys.stdout)


main()
