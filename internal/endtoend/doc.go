// Package endtoend holds only tests. They build the real program, and use it as
// people do: from a shell, through Jupyter's clients, and in a browser.
package endtoend
