package install

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// UserDir returns the user's Jupyter data folder, by the rules of jupyter_core.
func UserDir() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	platform := !slices.Contains([]string{"", "0", "0.0", "n", "no", "off", "false"}, strings.ToLower(os.Getenv("JUPYTER_PLATFORM_DIRS")))
	switch {
	case runtime.GOOS == "darwin" && platform:
		return filepath.Join(home, "Library", "Application Support", "jupyter"), err
	case runtime.GOOS == "darwin":
		return filepath.Join(home, "Library", "Jupyter"), err
	case runtime.GOOS == "windows" && platform:
		return filepath.Join(os.Getenv("LOCALAPPDATA"), "jupyter"), nil
	case runtime.GOOS == "windows":
		return filepath.Join(os.Getenv("APPDATA"), "jupyter"), nil
	case os.Getenv("XDG_DATA_HOME") != "":
		return filepath.Join(os.Getenv("XDG_DATA_HOME"), "jupyter"), nil
	}
	return filepath.Join(home, ".local", "share", "jupyter"), err
}

// PrefixDir returns the Jupyter data folder of an environment.
func PrefixDir(prefix string) string { return filepath.Join(prefix, "share", "jupyter") }

// SysPrefixDir returns the Jupyter data folder of the Python on PATH.
func SysPrefixDir(ctx context.Context) (string, error) {
	// An environment on Windows has no python3, which would find another Python.
	for _, python := range []string{"python", "python3"} {
		const script = "import sys; sys.stdout.buffer.write(sys.prefix.encode())"
		if prefix, err := exec.CommandContext(ctx, python, "-c", script).Output(); err == nil {
			return PrefixDir(string(prefix)), nil
		}
	}
	return "", errors.New("there is no Python on PATH: activate Jupyter's environment, or name it with --prefix")
}

// scriptsDir is where an environment keeps its programs.
func scriptsDir() string {
	if runtime.GOOS == "windows" {
		return "Scripts"
	}
	return "bin"
}
