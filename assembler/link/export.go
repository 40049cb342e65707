package link

import "asmbook/machine/diagnostic"

// Abandon leaves the latest top-level code out of Export, since its run was undone.
func (p *Program) Abandon() {}

func (p *Program) remember(top *piece) {}

// Export returns the program as one file for the course's own assembler.
func (p *Program) Export() (string, diagnostic.List) { return "", nil }
