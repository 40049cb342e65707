package ipynb

import (
	"bytes"
	"cmp"
	_ "embed"
	"html"
	"html/template"
	"net/url"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"asmbook/kernel/highlight"
	"asmbook/kernel/workspace"
)

//go:embed page.html
var pageTemplate string

// HTML returns the notebook as one page that needs no other file and runs no
// script. The page trusts only outputs made by Execute; other markup is sanitised.
func (n *Notebook) HTML() ([]byte, error) {
	e := exporter{
		policy: sanitiser(),
		markdown: goldmark.New(goldmark.WithExtensions(extension.GFM),
			goldmark.WithParserOptions(parser.WithAutoHeadingID()), goldmark.WithRendererOptions(markup.WithUnsafe())),
	}
	if t, ok := n.Target(); ok {
		e.lexer = highlight.New(t.Language(), workspace.CommandNames()).Lexer()
	}
	page, err := template.New("page").Funcs(template.FuncMap{"prose": e.prose, "code": e.code, "rich": e.rich}).Parse(pageTemplate)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	err = page.Execute(&out, Object{"Title": cmp.Or(n.title(), "Notebook"), "Cells": n.Cells})
	return out.Bytes(), err
}

// title is the first heading.
func (n *Notebook) title() string {
	for _, cell := range n.Cells {
		if first, _, _ := strings.Cut(cell.Source, "\n"); cell.Type == Markdown && strings.HasPrefix(first, "#") {
			return strings.TrimSpace(strings.TrimLeft(first, "#"))
		}
	}
	return ""
}

func sanitiser() *bluemonday.Policy {
	policy := bluemonday.UGCPolicy()
	policy.AllowDataURIImages()
	policy.RequireNoFollowOnLinks(false)
	policy.AllowElements("kbd")
	policy.AllowStyles("text-align", "color", "background-color", "font-family", "font-weight").Globally()
	return policy
}

type exporter struct {
	policy   *bluemonday.Policy
	markdown goldmark.Markdown
	lexer    *highlight.Lexer // nil if the notebook is not ours
}

func (e exporter) prose(cell *Cell) (template.HTML, error) {
	source := []byte(cell.Source)
	document := e.markdown.Parser().Parse(text.NewReader(source))
	err := ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if image, ok := node.(*ast.Image); ok && entering {
			image.Destination = []byte(cell.resolve(string(image.Destination)))
		}
		return ast.WalkContinue, nil
	})
	var out bytes.Buffer
	err = cmp.Or(err, e.markdown.Renderer().Render(&out, source, document))
	return template.HTML(e.policy.SanitizeBytes(out.Bytes())), err
}

// resolve turns the address of one of the cell's attachments into its data.
func (c *Cell) resolve(address string) string {
	name, attached := strings.CutPrefix(address, "attachment:")
	if unescaped, err := url.PathUnescape(name); err == nil {
		name = unescaped
	}
	for _, mediaType := range []string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/svg+xml"} {
		if data := Lookup[string](c.other, "attachments", name, mediaType); attached && data != "" {
			return "data:" + mediaType + ";base64," + strings.Join(strings.Fields(data), "")
		}
	}
	return address
}

func (e exporter) code(source string) template.HTML {
	if e.lexer == nil {
		return template.HTML(html.EscapeString(source))
	}
	var out strings.Builder
	for kind, token := range e.lexer.Tokens(source) {
		if token = html.EscapeString(token); kind != highlight.Plain {
			token = `<span class="` + string(kind) + `">` + token + `</span>`
		}
		out.WriteString(token)
	}
	return template.HTML(out.String())
}

func (e exporter) rich(cell *Cell, output Output) template.HTML {
	if cell.fresh {
		return template.HTML(output.Data("text/html"))
	}
	return template.HTML(e.policy.Sanitize(output.Data("text/html")))
}
