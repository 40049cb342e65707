# Every way to name an address, and data that aligns itself.
COUNT = 3
        .data
tag:    .byte 7
table:  .word 10, -20, 30
halves: .half -2, 515
same:   .word 9:4
text:   .asciiz "odd\tbytes\n"
choices: .word first, second
ratio:  .float 2.75
scale:  .double -10.5
        .text
main:   move $s0, $ra
        li   $t1, 4
        lw   $a0, table
        jal  show
        lw   $a0, table+8
        jal  show
        lw   $a0, table($t1)
        jal  show
        lw   $a0, same+4($t1)
        jal  show
        la   $t2, halves
        lh   $a0, ($t2)
        jal  show
        lhu  $a0, 0($t2)
        jal  show
        la   $t3, 2($t2)
        lbu  $a0, 1($t3)
        jal  show
        ulw  $a0, text+1
        jal  show
        li   $t4, 0x41424344
        usw  $t4, text+1
        la   $a0, text
        li   $v0, 4
        syscall
        ld   $a2, table
        add  $a0, $a2, $a3
        jal  show
        lw   $t5, choices($t1)
        jr   $t5
first:  li   $t1, 0
second: rol  $a0, $t4, 12
        ror  $a0, $a0, $t1
        jal  show
        l.s  $f0, ratio
        l.d  $f2, scale
        cvt.d.s $f4, $f0
        mul.d $f4, $f4, $f2
        cvt.w.d $f6, $f4
        mfc1 $a0, $f6
        abs  $a0, $a0
        jal  show
        li   $a0, COUNT
        jal  show
        jr   $s0

show:   li   $v0, 1
        syscall
        li   $a0, 10
        li   $v0, 11
        syscall
        jr   $ra
