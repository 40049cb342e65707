package ipynb

import (
	"encoding/json"
	"maps"
	"strings"
	"unicode/utf8"

	"asmbook/internal/atomicfile"
)

// WriteFile writes the notebook atomically.
func (n *Notebook) WriteFile(path string) error {
	data, err := n.Bytes()
	if err != nil {
		return err
	}
	return atomicfile.Write(path, data, 0o666)
}

// Bytes returns the notebook in nbformat's own layout, so that saving it in
// Jupyter changes nothing.
func (n *Notebook) Bytes() ([]byte, error) {
	file := Object{"nbformat": 4, "nbformat_minor": 5}
	maps.Copy(file, n.other)
	cells := make([]any, len(n.Cells))
	for i, cell := range n.Cells {
		cells[i] = cell.fields()
	}
	file["cells"], file["metadata"] = cells, orEmpty(n.Metadata)
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(file)
	// Go always escapes these two separators, and Python does not.
	return []byte(strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029").Replace(text.String())), err
}

func (c *Cell) fields() Object {
	fields := orEmpty(maps.Clone(c.other))
	fields["cell_type"], fields["metadata"], fields["source"] = c.Type, orEmpty(c.Metadata), splitLines(c.Source)
	if c.ID != "" {
		fields["id"] = c.ID
	}
	if attachments := maps.Clone(Lookup[Object](fields, "attachments")); attachments != nil {
		for name, bundle := range attachments {
			attachments[name] = splitBundle(bundle)
		}
		fields["attachments"] = attachments
	}
	if c.Type == Code {
		c.addOutputs(fields)
	}
	return fields
}

func (c *Cell) addOutputs(fields Object) {
	outputs := make([]Output, len(c.Outputs))
	for i, output := range c.Outputs {
		outputs[i] = maps.Clone(output)
		if text, ok := output["text"].(string); ok {
			outputs[i]["text"] = splitLines(text)
		}
		if data, ok := output["data"]; ok {
			outputs[i]["data"] = splitBundle(data)
		}
	}
	fields["outputs"], fields["execution_count"] = outputs, nil
	if c.Count > 0 {
		fields["execution_count"] = c.Count
	}
}

func splitBundle(value any) any {
	bundle, ok := value.(Object)
	if !ok {
		return value
	}
	bundle = maps.Clone(bundle)
	for mediaType, data := range bundle {
		inLines := strings.HasPrefix(mediaType, "text/") || mediaType == "image/svg+xml" || mediaType == "application/javascript"
		if text, ok := data.(string); ok && inLines {
			bundle[mediaType] = splitLines(text)
		}
	}
	return bundle
}

// splitLines is Python's str.splitlines, keeping the ends.
func splitLines(text string) []string {
	lines, start := []string{}, 0
	for i, r := range text {
		if strings.ContainsRune("\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029", r) && !strings.HasPrefix(text[i:], "\r\n") {
			end := i + utf8.RuneLen(r)
			lines, start = append(lines, text[start:end]), end
		}
	}
	if start < len(text) {
		lines = append(lines, text[start:])
	}
	return lines
}
