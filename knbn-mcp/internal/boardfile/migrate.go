package boardfile

import (
	"example.invalid/agile-mcp.git/knbn-mcp/internal/board"
	"example.invalid/agile-mcp.git/knbn-mcp/internal/boardfile/splice"
)

// migrate turns the text of a 0.1 board into 0.2. Keys move with their
// comments, and a key that has no new place stays where it is.
func migrate(old string) (string, error) {
	doc, err := splice.Parse(old)
	if err != nil {
		return "", err
	}
	root := doc.Root
	if root.Get("configuration").Kind() == splice.Mapping {
		configuration := root.Open("configuration", splice.Mapping)
		for _, key := range []string{"name", "description", "columns", "labels"} {
			if root.Get(key) == nil {
				configuration.Move(key, root, key, "configuration")
			}
		}
		if isEmpty(configuration) {
			root.Set("configuration", nil)
		}
	}
	metadata := root.Open("metadata", splice.Mapping)
	metadata.Set("version", splice.String(board.Version))
	for _, move := range [][2]string{{"createdAt", "created"}, {"lastModified", "updated"}} {
		if metadata.Get(move[0]) != nil && root.Get("dates").Get(move[1]) == nil {
			metadata.Move(move[0], root.Open("dates", splice.Mapping), move[1], "")
		}
	}
	if dates := root.Get("dates"); dates.Get("saved") == nil && dates.Get("updated") != nil {
		root.Open("dates", splice.Mapping).Set("saved", text(dates.Get("updated").Text()))
	}

	tasks, err := readTasks(root.Get("tasks"))
	if err != nil {
		return "", err
	}
	undeclared := assemble(root, tasks).UndeclaredLabels()
	labels := openList(root, "labels", "columns")
	items := labels.Items()
	for _, name := range undeclared {
		item := splice.Empty(splice.Mapping)
		item.Add("name", splice.String(name))
		items = append(items, item)
	}
	labels.SetItems(items)
	return doc.Text()
}

func isEmpty(mapping *splice.Node) bool {
	for range mapping.Pairs() {
		return false
	}
	return true
}
