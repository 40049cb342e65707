package ipynb

import (
	"maps"
	"net/url"
	"strings"
)

// DropUnusedAttachments removes the pictures that the cell's source no longer shows.
func (c *Cell) DropUnusedAttachments() {
	maps.DeleteFunc(Lookup[Object](c.other, "attachments"), func(name string, _ any) bool {
		return !strings.Contains(c.Source, "attachment:"+name) && !strings.Contains(c.Source, "attachment:"+url.PathEscape(name))
	})
}
