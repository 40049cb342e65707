package install

import (
	"crypto/sha256"
	_ "embed"
	"encoding/json"
	"fmt"
	"strings"

	"asmbook/kernel"
	"asmbook/kernel/highlight"
	"asmbook/kernel/target"
	"asmbook/kernel/workspace"
)

//go:embed extension.js
var extensionScript string

// language is the script's type Language.
type language struct {
	Name      string            `json:"name"`
	Title     string            `json:"title"`
	MediaType string            `json:"mime"`
	Comment   string            `json:"comment"`
	Grammar   highlight.Grammar `json:"grammar"`
}

// extension returns a prebuilt JupyterLab extension, which Notebook loads too.
func extension() []File {
	var languages []language
	for _, t := range target.All() {
		info := kernel.LanguageOf(t)
		grammar := highlight.New(t.Language(), workspace.CommandNames())
		languages = append(languages, language{info.Name, kernel.SpecOf(t).DisplayName, info.MediaType, t.Comment, grammar})
	}
	data, _ := json.Marshal(languages) // our own types, which JSON can hold
	script := []byte(strings.Replace(extensionScript, "[/* languages */]", string(data), 1))
	// Browsers are told to keep an extension's scripts for ever, so the address must change with the content.
	const entry = "static/remoteEntry.js"
	load := fmt.Sprintf("%s?v=%.8x", entry, sha256.Sum256(script))
	return []File{
		{extensionDir + "/" + entry, script, 0o666},
		jsonFile(extensionDir+"/package.json", map[string]any{
			"name": "asmbook", "version": "1.0.0", "description": "Highlights ARM and MIPS assembly in asmbook's cells.",
			"jupyterlab": map[string]any{"extension": true, "_build": map[string]string{"load": load, "extension": "./extension"}},
		}),
	}
}
