"""Jupyter's own test suite for kernels, which checks every message against the protocol's schemas."""

import unittest

import jupyter_kernel_test


class ARM(jupyter_kernel_test.KernelTests):
    kernel_name = language_name = "asmbook-cortex-m"
    file_extension = ".s"
    code_generate_error = "MOVV R0, #1"
    code_display_data = [{"code": "MOV R0, #1", "mime": "text/html"}]
    code_inspect_sample = "ADC"
    completion_samples = [{"text": "%symb", "matches": {"%symbols"}}]
    complete_code_samples = ["MOV R0, #1", "%regs"]
    incomplete_code_samples = ["twice:"]


class MIPS(jupyter_kernel_test.KernelTests):
    kernel_name = language_name = "asmbook-mips"
    code_hello_world = '.data\nhi: .asciiz "hello, world"\n.text\nla $a0, hi\nli $v0, 4\nsyscall'


class Welcome(jupyter_kernel_test.IopubWelcomeTests):
    kernel_name = "asmbook-arm"
    support_iopub_welcome = True


if __name__ == "__main__":
    unittest.main()
