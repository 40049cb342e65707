# The towers of Hanoi, with each move kept in a list on the heap and printed last first.
        .text
main:   move $s7, $ra
        li   $s0, 0
        li   $a0, 4
        li   $a1, 'A'
        li   $a2, 'C'
        jal  hanoi
print:  lb   $a0, 4($s0)
        li   $v0, 11
        syscall
        lb   $a0, 5($s0)
        syscall
        li   $a0, 10
        syscall
        lw   $s0, ($s0)
        bnez $s0, print
        jr   $s7

hanoi:  blez $a0, out
        subu $sp, $sp, 16
        sw   $ra, 12($sp)
        addi $a0, -1
        sw   $a0, 8($sp)
        sw   $a2, 4($sp)
        add  $t0, $a1, $a2
        li   $a2, 198           # the three pegs' letters add up to this
        sub  $a2, $a2, $t0
        sb   $a2, 0($sp)
        sb   $a1, 1($sp)
        jal  hanoi
        li   $a0, 8
        li   $v0, 9
        syscall
        sw   $s0, ($v0)
        move $s0, $v0
        lb   $t0, 1($sp)
        lw   $a2, 4($sp)
        sb   $t0, 4($s0)
        sb   $a2, 5($s0)
        lw   $a0, 8($sp)
        lb   $a1, 0($sp)
        jal  hanoi
        lw   $ra, 12($sp)
        addu $sp, $sp, 16
out:    jr   $ra
