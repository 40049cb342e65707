.data
factor: .word 3
